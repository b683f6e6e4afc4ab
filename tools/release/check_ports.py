"""Compiles src/platform for every target, with warnings as errors. It links nothing, so it takes seconds."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.release import zig
from tools.release.project import ROOT
from tools.release.targets import TARGETS, Target

FLAGS = ["-std=c++20", "-O0", "-Wall", "-Wextra", "-Wpedantic", "-Wno-missing-field-initializers", "-Werror"]


def compiles(target: Target) -> bool:
    platform = ROOT / "src/platform"
    own = platform / ("windows" if target.system == "Windows" else "posix")
    sources = sorted([*platform.glob("*.cpp"), *own.glob("*.cpp")])
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / "platform.cpp"
        joined.write_text("".join(f'#include "{source}"\n' for source in sources))
        command = [*zig.compiler("c++", target), *FLAGS, f"-I{ROOT / 'src'}", "-c", str(joined), "-o", "platform.o"]
        succeeded = subprocess.run(command, cwd=folder, check=False).returncode == 0
    print(f"{target.name}: {len(sources)} files {'compile' if succeeded else 'DO NOT compile'}", flush=True)
    return succeeded


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        sys.exit(0 if all(list(pool.map(compiles, TARGETS.values()))) else 1)
