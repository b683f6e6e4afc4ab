"""Packs a built program as a wheel and as a plain archive. The same program and commit give the same bytes."""

import base64
import gzip
import hashlib
import io
import tarfile
import time
import zipfile
from pathlib import Path

from tools.release.project import CHECKSUMS, ROOT, checked_out_commit, commit_file, git, setting, version
from tools.release.targets import TARGETS, Target

NOTICES = "THIRD-PARTY-NOTICES.txt"

Files = dict[str, bytes]


def commit_time() -> int:
    """The files' time. The cache tells two builds apart by it, so it must not be a constant."""
    return int(git("log", "-1", "--format=%ct") or time.time())


def mode_of(name: str) -> int:
    return 0o755 if name.rpartition("/")[2] in ("pipelint", "pipelint.exe") else 0o644


def write_zip(path: Path, files: Files) -> None:
    when = time.gmtime(commit_time())[:6]
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, when)
            entry.external_attr = (0o100000 | mode_of(name)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, files: Files) -> None:
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(data), mode_of(name), commit_time()
            archive.addfile(entry, io.BytesIO(data))


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def wheel_files(target: Target, program: bytes, notices: str) -> Files:
    summary = setting("pyproject.toml", r'^description = "(.*)"')
    metadata = (
        f"Metadata-Version: 2.4\nName: pipelint\nVersion: {version()}\nSummary: {summary}\n"
        f"License-File: {NOTICES}\nDescription-Content-Type: text/markdown\n\n"
    )
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in target.wheel_tags)
    info = f"pipelint-{version()}.dist-info"
    files = {
        f"pipelint-{version()}.data/scripts/{target.program}": program,
        f"{info}/licenses/{NOTICES}": notices.encode(),
        f"{info}/METADATA": metadata.encode() + (ROOT / "README.md").read_bytes(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: pipelint\nRoot-Is-Purelib: false\n{tags}".encode(),
    }
    record = "".join(record_line(name, data) for name, data in files.items()) + f"{info}/RECORD,,\n"
    return files | {f"{info}/RECORD": record.encode()}


def write_packages(target: Target, program: bytes, notices: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    wheel, archive = folder / target.wheel_name(version()), folder / target.archive_name(version())
    write_zip(wheel, wheel_files(target, program, notices))
    write = write_zip if archive.suffix == ".zip" else write_tar
    write(archive, {target.program: program, NOTICES: notices.encode()})
    return [wheel, archive]


def write_checksums(folder: Path) -> None:
    (folder / commit_file()).write_text(f"{checked_out_commit() or 'an edited checkout'}\n")
    names = [commit_file()]
    for target in TARGETS.values():
        names += [target.wheel_name(version()), target.archive_name(version()), *target.extension_names(version())]
    files = [folder / name for name in sorted(names) if (folder / name).exists()]
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in files)
    (folder / CHECKSUMS).write_text("".join(lines))
