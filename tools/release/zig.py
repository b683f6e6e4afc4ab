"""Makes the compilers for a target out of zig, which brings Clang, the linkers and each system's C library."""

import importlib.metadata
import shlex
from pathlib import Path

from tools.release.targets import Target

# zig compiles its C++ library anew for each -O and -s that it links with, so CMake's probes get the program's too.
FLAGS = ["-O2", "-s", "-fno-sanitize=undefined"]
FLAGS += ["-fsigned-char", "-ffp-contract=off"]  # arm64 then computes as x86-64 does

# Every Mac has this library, but zig has a stub to link against only for libSystem.
ICONV_STUB = """--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
current-version: 7
compatibility-version: 7
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
"""


def home() -> Path:
    return Path(str(importlib.metadata.distribution("ziglang").locate_file("ziglang")))


def compiler(language: str, target: Target) -> list[str]:
    return [str(home() / "zig"), language, "-target", target.triple, *FLAGS]


def write_tools(target: Target, folder: Path) -> None:
    """CMake and ccache want each tool to be one program. ccache tells them apart by their text."""
    folder.mkdir(parents=True, exist_ok=True)
    commands = {language: compiler(language, target) for language in ("cc", "c++")}
    commands |= {tool: [str(home() / "zig"), tool] for tool in ("ar", "ranlib")}
    version = importlib.metadata.version("ziglang")
    for name, words in commands.items():
        (folder / name).write_text(f'#!/bin/sh\n# zig {version}\nexec {shlex.join(words)} "$@"\n')
        (folder / name).chmod(0o755)
    if target.system == "Darwin":
        (folder / "libiconv.tbd").write_text(ICONV_STUB)
