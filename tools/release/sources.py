"""Fetches the libraries' sources from Debian 12, each pinned by its checksum.

They are the versions that a native build is tested with. apt fetches them, from the mirror that the machine uses.
"""

import hashlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Library:
    name: str
    package: str  # a source package, or a binary one with its architecture
    checksum: str
    licence: str


LIBRARIES = (
    Library("cli11", "cli11", "8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d", "LICENSE"),
    Library("fmt", "fmtlib", "84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583", "LICENSE.rst"),
    Library("mimalloc", "mimalloc", "cbc9d207ff105ad1f0cb739c378076143a6452b8d0624309cea0abfb040e972b", "LICENSE"),
    Library("nlohmann-json", "nlohmann-json3", "d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273", "LICENSE.MIT"),
    Library("re2", "re2", "3bc61251da3b0b97be40a8a127818c517c62516e4eda11fc901d29496663df54", "LICENSE"),
    # Its headers are all of it.
    Library("tomlplusplus", "libtomlplusplus-dev:amd64", "2779cce0001466dcf60eb6262ff68a888d49f9e30aee80c499d1d4f6f9f6e12e", "share/doc/libtomlplusplus-dev/copyright"),
    Library("xxhash", "xxhash", "3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c", "LICENSE"),
    Library("yaml-cpp", "yaml-cpp", "dc63708605404e0b963e0ca3a9619d1c8270eda2839603e6fa0384e5e51e5312", "LICENSE"),
)


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def private_apt(folder: Path) -> list[str]:
    """An apt-get that knows Debian 12's sources, and leaves the machine's own lists alone."""
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise SystemExit("apt knows no Debian mirror; this needs Debian, after `apt-get update`")
    origin = f"[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirrors[0]} bookworm main"
    (folder / "sources.list").write_text(f"deb {origin}\ndeb-src {origin}\n")
    (folder / "lists/partial").mkdir(parents=True)
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
        "APT::Architectures": "amd64",
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    return apt


def fetch(library: Library, apt: list[str], scratch: Path, destination: Path) -> None:
    is_binary = ":" in library.package
    scratch.mkdir()
    verb = ["download"] if is_binary else ["source", "--download-only", "--tar-only"]
    run(*apt, *verb, library.package, cwd=scratch)
    [archive] = scratch.glob("*.deb" if is_binary else "*.orig.tar.*z")
    actual = hashlib.sha256(archive.read_bytes()).hexdigest()
    if actual != library.checksum:
        raise SystemExit(f"{archive.name} has the checksum {actual}, not the pinned {library.checksum}")
    run(*(["dpkg-deb", "--extract", str(archive), "."] if is_binary else ["tar", "-xf", str(archive)]), cwd=scratch)
    [unpacked] = filter(Path.is_dir, scratch.iterdir())
    shutil.rmtree(destination, ignore_errors=True)
    shutil.move(unpacked, destination)
    (destination / library.checksum).touch()


def fetch_missing(folder: Path) -> None:
    missing = [library for library in LIBRARIES if not (folder / library.name / library.checksum).exists()]
    if not missing:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        apt = private_apt(Path(scratch))
        for library in missing:
            print(f"Fetching {library.name}", flush=True)
            fetch(library, apt, Path(scratch) / library.name, folder / library.name)
