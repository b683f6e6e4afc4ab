"""Runs every case through a program for another system, and compares its answers with the Linux build's.

    python3 -m tools.conformance.ports --record answers.json build/pipelint
    python3 -m tools.conformance.ports --compare answers.json wine pipelint.exe

`make test` holds the Linux build to what each case expects, so a program that answers alike passes them too.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.conformance.cases import FILE_MARKER, ROOT

Files = dict[str, str]
Answer = dict[str, object]
GIT = ["git", "-c", "user.name=case", "-c", "user.email=case@example.invalid", "-c", "core.autocrlf=false"]


def write(folder: Path, files: Files, line_end: str) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            text.replace("\r\n", "\n").replace("\n", line_end).encode() if line_end else text.encode()
        )


def commit(folder: Path, files: Files, line_end: str) -> None:
    def git(*arguments: str) -> None:
        subprocess.run([*GIT, *arguments], cwd=folder, check=True, capture_output=True)

    git("init")
    git("rm", "-r", "--ignore-unmatch", ".")
    write(folder, files, line_end)
    git("add", "--all", "--force")
    git("commit", "--allow-empty", "--no-verify", "--message", "case")


def answer(case: Path, program: list[str], line_end: str) -> Answer:
    header, *parts = FILE_MARKER.split(case.read_bytes().decode())
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    def values(key: str) -> list[str]:
        return [line.removeprefix(key).strip() for line in header.splitlines() if line.startswith(key)]

    def marked(prefix: str) -> Files:
        return {name.removeprefix(prefix): text for name, text in sections.items() if name.startswith(prefix)}

    files = {name: text for name, text in sections.items() if not name.startswith(("base:", "fixed:"))}
    check = [*program, "check", "--format", "json", *shlex.split(" ".join(values("args:")))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "case"
        folder.mkdir()
        if marked("base:") or values("added:"):
            kept = {name: text for name, text in files.items() if name not in values("added:")}
            commit(folder, kept | marked("base:"), line_end)
            commit(folder, files, line_end)
            check += ["--base", "HEAD~1"]
        else:
            write(folder, files, line_end)
        done = subprocess.run(check, cwd=folder, capture_output=True, timeout=600, check=False)
        result: Answer = {"status": done.returncode, "output": done.stdout.decode()}
        if done.returncode not in (0, 1) or not done.stdout:
            result["errors"] = done.stderr.decode(errors="replace")
        if marked("fixed:"):
            subprocess.run([*check, "--fix"], cwd=folder, capture_output=True, timeout=600, check=False)
            present = (name for name in marked("fixed:") if (folder / name).exists())
            result["fixed"] = {name: (folder / name).read_bytes().decode().replace("\r\n", "\n") for name in present}
        return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--record", type=Path, metavar="FILE")
    mode.add_argument("--compare", type=Path, metavar="FILE")
    parser.add_argument("--crlf", action="store_true", help="end lines as a checkout on Windows does")
    parser.add_argument("--cases", type=Path, default=ROOT / "fixtures/cases", metavar="FOLDER")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("program", nargs="+", help="with its emulator before it, if it needs one")
    options = parser.parse_args()
    program = [*options.program[:-1], str(Path(options.program[-1]).absolute())]
    cases = {f"{path.parent.name}/{path.stem}": path for path in sorted(options.cases.rglob("*.txtar"))}
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda case: answer(case, program, "\r\n" if options.crlf else ""), cases.values())
        answers = dict(zip(cases, results, strict=True))
    if options.record:
        options.record.write_text(json.dumps(answers, indent=1))
        wrong = [name for name in answers if "errors" in answers[name]]
    else:
        expected = json.loads(options.compare.read_text())
        wrong = [name for name in answers if answers[name] != expected.get(name)]
    for name in wrong:
        print(f"{name}: {json.dumps(answers[name])}")
    print(f"{len(answers)} cases, {len(wrong)} {'failed' if options.record else 'answered otherwise'}")
    return 1 if wrong or not answers else 0


if __name__ == "__main__":
    sys.exit(main())
