"""Seeds slips into the macro calls of real dbt projects, and counts how many the Jinja rules report.

python -m tools.conformance.macro_slips [--pipelint PROGRAM] [--seed N] [--count N] CHECKOUT...

In a copy, each of some models gets one slip in a call of the repository's own macros: two letters of the name change
places, or a keyword is added that no macro takes. A model that dbt would skip counts too, so the share is a floor.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools.conformance.cases import ROOT

MACRO = re.compile(r"\{%-?\s*macro\s+(\w{4,})\s*\((.*?)endmacro", re.S)
CALL = re.compile(r"\{\{-?\s*(\w+)\(\s*\)?")


def slip_in(text: str, macros: set[str], chance: random.Random) -> tuple[str, str] | None:
    """The text with one slip, and the rule that should report it."""
    without_comments = re.sub(r"\{#.*?#\}", lambda comment: " " * len(comment[0]), text, flags=re.S)
    calls = [call for call in CALL.finditer(without_comments) if call[1] in macros]
    if not calls:
        return None
    call = chance.choice(calls)
    name = call[1]
    if call[0].endswith(")") and chance.random() < 0.5:
        return text[: call.end() - 1] + "slip=1" + text[call.end() - 1 :], "dbt/invalid-macro-call"
    at = chance.choice([at for at in range(len(name) - 1) if name[at] != name[at + 1]])
    misspelt = name[:at] + name[at + 1] + name[at] + name[at + 2 :]
    if misspelt in macros or not misspelt.isidentifier():
        return None
    return text[: call.start(1)] + misspelt + text[call.end(1) :], "dbt/unknown-macro"


def seed_slips(folder: Path, count: int, chance: random.Random) -> dict[str, str]:
    texts = {path: path.read_text(errors="replace") for path in sorted(folder.rglob("*.sql")) if path.is_file()}
    macros = {name for text in texts.values() for name, body in MACRO.findall(text) if "kwargs" not in body}
    models = [path for path in texts if "models" in path.parts and not MACRO.search(texts[path])]
    chance.shuffle(models)
    expected: dict[str, str] = {}
    for path in models:
        if len(expected) < count and (slip := slip_in(texts[path], macros, chance)):
            path.write_text(slip[0])
            expected[str(path.relative_to(folder))] = slip[1]
    return expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pipelint", type=Path, default=ROOT / "build/pipelint")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("checkouts", type=Path, nargs="+")
    arguments = parser.parse_args()
    for checkout in arguments.checkouts:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(checkout, Path(scratch, "copy"), True, shutil.ignore_patterns(".git"))
            expected = seed_slips(copy, arguments.count, random.Random(arguments.seed))
            command = [arguments.pipelint.absolute(), "check", "--no-cache", "--format", "json"]
            rules = "dbt/unknown-macro,dbt/invalid-macro-call"
            output = subprocess.run([*command, "--select", rules], cwd=copy, capture_output=True, check=False).stdout
        found = {(finding["path"], finding["rule"]) for finding in json.loads(output)["findings"]}
        missed = sorted(set(expected.items()) - found)
        print(f"{checkout.name}: {len(expected) - len(missed)} of {len(expected)}")
        for path, rule in missed:
            print(f"  missed {rule} in {path}")


if __name__ == "__main__":
    main()
