"""Fetches the libraries' sources through apt and npm, each pinned by its checksum.

They are the versions of Debian 12, which a native build is tested with.
"""

import hashlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Library:
    name: str
    package: str
    checksum: str
    licence: str = "LICENSE"
    kind: Literal["source", "binary", "npm"] = "source"  # the first two are Debian's
    folder: str = "*/"  # of the unpacked package


LIBRARIES = (
    Library("cli11", "cli11", "8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d"),
    Library("fmt", "fmtlib", "84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583", "LICENSE.rst"),
    Library("mimalloc", "mimalloc", "cbc9d207ff105ad1f0cb739c378076143a6452b8d0624309cea0abfb040e972b"),
    Library(
        "nlohmann-json",
        "nlohmann-json3",
        "d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273",
        "LICENSE.MIT",
    ),
    # Debian's source is the same, but lacks the generated Unicode tables.
    Library(
        "re2",
        "re2@1.17.7",
        "eb496712b449088a26eca12c1a189eaed0ab4bbf2ae87641f2ac9c34fc7093a8",
        kind="npm",
        folder="package/vendor",
    ),
    # Its headers are all of it.
    Library(
        "tomlplusplus",
        "libtomlplusplus-dev:amd64",
        "2779cce0001466dcf60eb6262ff68a888d49f9e30aee80c499d1d4f6f9f6e12e",
        "share/doc/libtomlplusplus-dev/copyright",
        kind="binary",
    ),
    Library("xxhash", "xxhash", "3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c"),
    Library("yaml-cpp", "yaml-cpp", "dc63708605404e0b963e0ca3a9619d1c8270eda2839603e6fa0384e5e51e5312"),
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
    downloads = {
        "source": [*apt, "source", "--download-only", "--tar-only"],
        "binary": [*apt, "download"],
        "npm": ["npm", "pack", "--prefer-offline", "--ignore-scripts"],
    }
    scratch.mkdir()
    run(*downloads[library.kind], library.package, cwd=scratch)
    [archive] = scratch.glob("*.orig.tar.*z" if library.kind == "source" else "*")
    actual = hashlib.sha256(archive.read_bytes()).hexdigest()
    if actual != library.checksum:
        raise SystemExit(f"{archive.name} has the checksum {actual}, not the pinned {library.checksum}")
    if library.kind == "binary":
        run("dpkg-deb", "--extract", archive, scratch)
    else:
        run("tar", "-xf", archive, cwd=scratch)
    [unpacked] = filter(Path.is_dir, scratch.glob(library.folder))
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
