"""`pipelint completions`, in the shells themselves."""

import shlex

import pytest
from harness import tool

BASH = """eval "$(pipelint completions bash)"
COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
_pipelint pipelint "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"
"""

# zsh completes only in its line editor, so one is run on a terminal of its own.
ZSH = """zmodload zsh/zpty; zpty shell zsh -f -i
zpty -w shell 'autoload compinit; compinit -u -D; eval "$(pipelint completions zsh)"; echo $((6 * 7))ready'
zpty -r shell seen '*42ready*'
zpty -w shell {line}$'\\t\\C-a''print -r -- $((6 * 7)): '$'\\C-e'' :$((6 * 7))'
zpty -r shell seen '*42: * :42*'; print -r -- "${{${{seen##*42: }}%% :42*}}"
"""


def completed(folder, shell, line):
    script = {
        "bash": BASH.format(words=line),
        "zsh": ZSH.format(line=shlex.quote(line)),
        "fish": f"pipelint completions fish | source; complete -C {shlex.quote(line)} | cut -f1",
    }[shell]
    return folder.run(tool(shell), "-c", script, env={"HOME": str(folder.path), "TERM": "xterm"}).stdout.split()[-1]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("pipelint che", "check"),
        ("pipelint check --tracked", "--tracked-only"),
        ("pipelint check --format sar", "sarif"),
        ("pipelint explain cdc/duplicate-s", "cdc/duplicate-slot"),
    ],
)
def test_a_word_is_completed(folder, shell, line, word):
    assert completed(folder, shell, line) == word
