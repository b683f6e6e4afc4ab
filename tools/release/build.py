"""Builds a wheel and an archive for each target, into dist/. `make wheels` runs this."""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

from tools.release import packages, sources, zig
from tools.release.binaries import faults_of
from tools.release.project import ROOT
from tools.release.targets import TARGETS, Target

WORK = ROOT / "build-release"
SOURCES = WORK / "sources"


def cmake(*arguments: str | Path) -> None:
    ccache = {"CCACHE_COMPILERCHECK": "content", "CCACHE_SLOPPINESS": "pch_defines,time_macros"}
    if subprocess.run(["cmake", *arguments], env=os.environ | ccache, check=False).returncode != 0:
        raise SystemExit("The build failed.")


def compile_program(target: Target, build_type: str, jobs: int) -> Path:
    """Gives the build folder."""
    folder = WORK / f"{target.name}-{build_type.lower()}"
    tools = WORK / "tools" / target.name
    zig.write_tools(target, tools)
    settings = {
        "CMAKE_TOOLCHAIN_FILE": ROOT / "tools/cmake/Zig.cmake",
        "CMAKE_SYSTEM_NAME": target.system,
        "CMAKE_SYSTEM_PROCESSOR": target.processor,
        "CMAKE_BUILD_TYPE": build_type,
        "CMAKE_C_FLAGS_DEBUG": "-O0",
        "CMAKE_CXX_FLAGS_DEBUG": "-O0",
        "CMAKE_C_COMPILER_LAUNCHER": shutil.which("ccache") or "",
        "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "",
        "PIPELINT_SOURCES": SOURCES,
        "ZIG_TOOLS": tools,
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    cmake("-S", ROOT, "-B", folder, "-G", "Ninja", "-Wno-dev", *definitions)
    cmake("--build", folder, "--parallel", str(jobs), "--", "-k", "0")
    return folder


def notices(target: Target, folder: Path) -> str:
    """The licences of all that the program holds."""
    files = {library.name: SOURCES / library.name / library.licence for library in sources.LIBRARIES}
    if target.system != "Linux":
        del files["mimalloc"]
    runtime = folder / "grammars/runtime/package"
    files |= {
        "tree-sitter": runtime / "LICENSE",
        "ICU, in tree-sitter": runtime / "vendor/tree-sitter/lib/src/unicode/LICENSE",
        "tree-sitter-python": folder / "grammars/python/package/LICENSE",
        "tree-sitter-hcl": folder / "grammars/hcl/package/LICENSE",
        "dagre": folder / "dagre/package/LICENSE",
        "zig's runtime": zig.home() / "LICENSE",
    }
    files |= {name: zig.home() / "lib" / name / "LICENSE.TXT" for name in ("libcxx", "libcxxabi", "libunwind")}
    if target.system == "Linux":
        files["musl"] = zig.home() / "lib/libc/musl/COPYRIGHT"
    if target.system == "Windows":
        files["mingw-w64"] = zig.home() / "lib/libc/mingw/COPYING"
    sections = (f"{'=' * 80}\n{name}\n{'=' * 80}\n\n{path.read_text().strip()}\n" for name, path in files.items())
    return "\n".join(["pipelint holds the following software, under these licences.\n", *sections])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"any of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--build-type", choices=["Release", "Debug"], default="Release")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"unknown target {min(unknown)}; the targets are {', '.join(TARGETS)}")
    sources.fetch_missing(SOURCES)
    for target in (TARGETS[name] for name in options.targets or TARGETS):
        folder = compile_program(target, options.build_type, options.jobs)
        program = (folder / target.program).read_bytes()
        if faults := faults_of(program, target):
            raise SystemExit(f"{folder / target.program}: {'; '.join(faults)}")
        for path in packages.write_packages(target, program, notices(target, folder), ROOT / "dist"):
            print(f"Wrote {path.relative_to(ROOT)}", flush=True)
    packages.write_checksums(ROOT / "dist")


if __name__ == "__main__":
    main()
