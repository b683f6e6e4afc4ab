"""Finds the release that was built from this checkout, and fetches its wheel, verified by checksum.

As a program it puts pipelint into a folder, and exits with 3 if there is no such release. It runs on users'
machines, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import hashlib
import http.client
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path

from tools.release.project import CHECKSUMS, checked_out_commit, commit_file, git, version
from tools.release.targets import TARGETS, Target

NO_RELEASE = 3
PATIENCE = 20  # seconds without an answer


class NoRelease(Exception):
    """Why pipelint has to be compiled."""


def this_machine() -> Target:
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    processor = {"amd64": "x86_64", "aarch64": "arm64"}.get(platform.machine().lower(), platform.machine().lower())
    if f"{system}-{processor}" not in TARGETS:
        raise NoRelease(f"none is built for {system} on {processor}")
    return TARGETS[f"{system}-{processor}"]


def release_url(repository: str) -> str:
    """Where GitHub keeps a release's files, given a repository's address in any of git's forms."""
    web = re.fullmatch(r"https://(?:[^/]*@)?([^/]+)/(.+?)(?:\.git)?/?", repository)
    ssh = re.fullmatch(r"(?:ssh://)?[^/@:]+@([^/:]+)(?::\d+/|[:/])(.+?)(?:\.git)?/?", repository)
    match = web or ssh
    if not match:
        raise NoRelease("the checkout does not come from a code host, and PIPELINT_RELEASE_URL is not set")
    return f"https://{match[1]}/{match[2]}/releases/download/v{version()}"


def download(url: str) -> bytes:
    # curl knows the system's certificates, which python.org's Python for macOS does not.
    curl = shutil.which("curl")
    if curl:
        patience = ["--connect-timeout", str(PATIENCE), "--speed-time", str(PATIENCE)]
        command = [curl, "--fail", "--silent", "--show-error", "--location", "--globoff", *patience, "--url", url]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode != 0:
            raise NoRelease(f"{url} cannot be fetched: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
    try:
        with urllib.request.urlopen(url, timeout=PATIENCE) as answer:
            return bytes(answer.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise NoRelease(f"{url} cannot be fetched: {error}") from error


def verified(data: bytes, checksum: str, url: str) -> bytes:
    """A wrong file is never a reason to compile instead: someone must look at it."""
    actual = hashlib.sha256(data).hexdigest()
    if actual != checksum.lower():
        raise SystemExit(f"pipelint: {url} has the checksum {actual}, not {checksum}")
    return data


@dataclass(frozen=True)
class Release:
    url: str
    checksums: dict[str, str]  # by file name

    def fetch(self, name: str) -> bytes:
        if name not in self.checksums:
            raise NoRelease(f"{self.url} has no {name}")
        return verified(download(f"{self.url}/{name}"), self.checksums[name], f"{self.url}/{name}")


def find_release() -> Release:
    """GitHub gives an action its files without git, so the action names its repository and ref in variables."""
    setting = os.environ.get
    if setting("PIPELINT_COMPILE"):
        raise NoRelease("PIPELINT_COMPILE is set")
    repository = setting("PIPELINT_ACTION_REPOSITORY") or git("config", "remote.origin.url")
    url = (setting("PIPELINT_RELEASE_URL") or release_url(repository)).rstrip("/")
    listing = download(f"{url}/{CHECKSUMS}")
    if pinned := setting("PIPELINT_RELEASE_SHA256"):
        verified(listing, pinned, f"{url}/{CHECKSUMS}")
    lines = re.findall(r"^([0-9a-f]{64}) [ *](\S+)", listing.decode(errors="replace"), re.MULTILINE)
    release = Release(url, {name: checksum for checksum, name in lines})
    built_from = release.fetch(commit_file()).decode().strip()
    if (setting("PIPELINT_ACTION_REF") or checked_out_commit()) not in (built_from, f"v{version()}"):
        raise NoRelease(f"release {version()} was built from {built_from}, and this checkout differs from it")
    return release


def fetch_wheel() -> tuple[str, bytes] | None:
    """The name and bytes of this machine's wheel. Says why, if there is none."""
    try:
        name = this_machine().wheel_name(version())
        wheel = find_release().fetch(name)
    except NoRelease as reason:
        print(f"pipelint: no built release is used, since {reason}", file=sys.stderr, flush=True)
        return None
    print(f"pipelint: fetched {name}, and verified its checksum", file=sys.stderr, flush=True)
    return name, wheel


def main() -> int:
    wheel = fetch_wheel()
    if not wheel:
        return NO_RELEASE
    program = Path(sys.argv[1]) / this_machine().program
    program.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(wheel[1])) as archive:
        program.write_bytes(archive.read(f"pipelint-{version()}.data/scripts/{program.name}"))
    program.chmod(0o755)
    return 0


if __name__ == "__main__":
    sys.exit(main())
