"""Renames seeded columns through the language server, and holds that `check` then finds nothing new.

python -m tools.conformance.editor_renames [--renames 20] [--seed 1] [--pipelint build/pipelint] PROJECT

It edits the checkout, and puts each file back. Only a column that several SQL files name counts. Refusals are listed.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import unquote

from tools.bench.editor_latency import Server
from tools.conformance.cases import ROOT

Places = Counter[tuple[str, str, str]]


def findings_in(pipelint: Path, project: Path) -> Places:
    command = [str(pipelint), "check", "--no-cache", "--format", "json", "--fail-on", "never"]
    findings = json.loads(subprocess.run(command, cwd=project, capture_output=True, check=True).stdout)["findings"]
    return Counter((each["severity"], each["rule"], each["path"]) for each in findings)


def edited(text: str, edits: list[dict[str, Any]]) -> str:
    lines = [line.encode("utf-16-le") for line in re.split(r"(?<=\n)", text)]
    for edit in sorted(edits, key=lambda one: one["range"]["start"]["character"], reverse=True):
        start, end = edit["range"]["start"], edit["range"]["end"]
        line = lines[start["line"]]
        lines[start["line"]] = (
            line[: 2 * start["character"]] + edit["newText"].encode("utf-16-le") + line[2 * end["character"] :]
        )
    return b"".join(lines).decode("utf-16-le")


def findings_after(changes: dict[str, Any], pipelint: Path, project: Path) -> Places:
    paths = {uri: Path(unquote(uri.removeprefix("file://"))) for uri in changes}
    originals = {uri: path.read_bytes() for uri, path in paths.items()}
    try:
        for uri, path in paths.items():
            path.write_bytes(edited(originals[uri].decode(), changes[uri]).encode())
        return findings_in(pipelint, project)
    finally:
        for uri, path in paths.items():
            path.write_bytes(originals[uri])


def seeded_columns(server: Server, project: Path, seed: int) -> list[dict[str, Any]]:
    """Select items that end in their column's name."""
    columns = []
    for path in sorted(project.glob("models/**/*.sql")):
        lines = path.read_text(errors="replace").split("\n")
        for symbol in server.ask("textDocument/documentSymbol", {"textDocument": {"uri": path.as_uri()}})["result"]:
            end = symbol["location"]["range"]["end"]
            if lines[end["line"]][: end["character"]].endswith(symbol["name"]):
                columns.append(symbol)
    random.Random(seed).shuffle(columns)
    return columns


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--renames", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pipelint", type=Path, default=ROOT / "build/pipelint")
    arguments = parser.parse_args()
    pipelint, project = arguments.pipelint.resolve(), arguments.project.resolve()
    before = findings_in(pipelint, project)
    server = Server(pipelint, project)
    times, refused, harmful = [], 0, 0
    for column in seeded_columns(server, project, arguments.seed):
        place = {"textDocument": {"uri": column["location"]["uri"]}, "position": column["location"]["range"]["end"]}
        mentions = server.ask("textDocument/references", place | {"context": {"includeDeclaration": True}})["result"]
        if len({each["uri"] for each in mentions if each["uri"].endswith(".sql")}) < 2:
            continue
        start = time.perf_counter()
        answer = server.ask("textDocument/rename", place | {"newName": f"new_{column['name']}"})
        subject = f"{column['containerName']}.{column['name']}"
        if "error" in answer:
            refused += 1
            print(f"{subject}: {answer['error']['message']}")
            continue
        times.append(time.perf_counter() - start)
        if new := findings_after(answer["result"]["changes"], pipelint, project) - before:
            harmful += 1
            print(f"{subject}: new findings {sorted(new)}")
        if len(times) == arguments.renames:
            break
    server.process.communicate()
    print(
        f"{len(times)} renames, {harmful} with a new finding; {refused} refused; median {median(times) * 1000:.0f} ms"
    )
    return 1 if harmful or len(times) < arguments.renames else 0


if __name__ == "__main__":
    sys.exit(main())
