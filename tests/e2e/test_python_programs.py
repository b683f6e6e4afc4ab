"""What the interpreter's tests expect of fully known programs is what CPython prints."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[1] / "lang/python/programs/as_cpython.txt"
HARNESS = """
def describe(value):
    if isinstance(value, str):
        return "'" + value.replace("\\n", "\\\\n") + "'"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{describe(k)}: {describe(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(describe, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(describe, value)) + (",)" if len(value) == 1 else ")")
    return repr(value)

def show(*values):
    print(*map(describe, values))
"""


def programs():
    parts = re.split(r"^=== (.*)\n", PROGRAMS.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [pytest.param(body, id=name) for name, body in zip(parts[1::2], parts[2::2], strict=True)]


def run_with_cpython(body, folder):
    code = re.sub(r"^>>> .*\n", "", body, flags=re.MULTILINE)
    main, *others = re.split(r"^--- (.*)\n", code, flags=re.MULTILINE)
    files = {"main.py": "from harness import show\n" + main, "harness.py": HARNESS}
    files.update(zip(others[::2], others[1::2], strict=True))
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    command = [sys.executable, "-X", "utf8", folder / "main.py"]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.splitlines()


@pytest.mark.parametrize("body", programs())
def test_cpython_prints_the_expected_lines(body, tmp_path):
    assert run_with_cpython(body, tmp_path) == re.findall(r"^>>> (.*)", body, flags=re.MULTILINE)
