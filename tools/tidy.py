"""Run clang-tidy on all C++, or on the given files and folders, skipping what is known to be clean."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pipelint-tidy"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@functools.cache
def direct_includes(path: Path) -> list[Path]:
    names = INCLUDE.findall(path.read_text())
    candidates = (ROOT / folder / name for name in names for folder in ("src", ".", "tests"))
    return [candidate for candidate in candidates if candidate.is_file()]


def clean_marker(source: Path, tool_version: str) -> Path:
    """Name the file whose presence says that this source and its headers passed."""
    files = [source]
    for path in files:
        files += [header for header in direct_includes(path) if header not in files]
    digest = hashlib.sha256(tool_version.encode())
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for path in [*filter(Path.exists, settings), *files]:
        digest.update(str(path.relative_to(ROOT)).encode() + path.read_bytes())
    return CACHE / digest.hexdigest()


@functools.cache
def program_flags() -> list[str]:
    """The build compiles whole folders, so it lists no command for their files, and clang-tidy would guess one."""
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    [command] = [entry["command"] for entry in entries if entry["file"].endswith("src/cli/main.cpp")]
    words = shlex.split(command)
    return words[1 : words.index("-o")]


def batches_of(sources: list[Path]) -> list[list[Path]]:
    """Most of a file's time goes to its headers, so a folder of the program is checked as one, as it is compiled."""
    batches: dict[Path, list[Path]] = {}
    for source in sources:
        is_alone = source.is_relative_to(ROOT / "tests") or source.name == "main.cpp"
        batches.setdefault(source if is_alone else source.parent, []).append(source)
    return sorted(batches.values(), key=len, reverse=True)


def lint(tool: str, batch: list[Path], markers: dict[Path, Path]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=ROOT / "build") as joined:
        joined.writelines(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in batch)
        joined.flush()
        words = [joined.name, f"--config-file={ROOT / '.clang-tidy'}", "--", *program_flags()]
        if batch[0].is_relative_to(ROOT / "tests"):
            words = [str(batch[0]), "-p", "build"]
        command = [tool, "--quiet", "--extra-arg=-w", *words]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    for source in batch:
        markers[source].touch()
    return True


def main() -> int:
    places = [ROOT / name for name in sys.argv[1:] or ["src", "rules", "tests"]]
    sources = [path for place in places for path in (sorted(place.rglob("*.cpp")) if place.is_dir() else [place])]
    # They need Windows's headers. `make test-ports` compiles them, with warnings as errors.
    sources = [source for source in sources if source.parent != ROOT / "src/platform/windows"]
    tool = output_of(ROOT / "tools/llvm-tool.sh", "clang-tidy")
    version = output_of(tool, "--version").splitlines()[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    markers = {source: clean_marker(source, version) for source in sources}
    pending = [source for source in sources if not markers[source].exists()]
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        failures = list(pool.map(lambda batch: lint(tool, batch, markers), batches_of(pending))).count(False)
    print(f"clang-tidy: {len(sources)} files, {len(pending)} not cached, {failures} folders or tests with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
