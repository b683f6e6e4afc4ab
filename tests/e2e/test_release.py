"""Packing a release, and fetching it in place of a build."""

import os
import shutil
import sys
import tarfile

import pytest
from harness import PIPELINT, ROOT, Repository


def evaluate(expression):
    imports = "from tools.release import binaries, prebuilt, targets"
    done = Repository(ROOT).run(sys.executable, "-c", f"{imports}\nprint({expression})")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_checksums_cover_every_file_and_the_archive_holds_the_program(release):
    done = Repository(release.files).run("sha256sum", "--check", "SHA256SUMS")
    assert done.stdout.count(": OK") == len(os.listdir(release.files)) - 1 == 3
    [path] = release.files.glob("*.tar.gz")
    with tarfile.open(path) as archive:
        assert {entry.name: entry.mode for entry in archive} == {"pipelint": 0o755, "THIRD-PARTY-NOTICES.txt": 0o644}


@pytest.mark.parametrize("has_curl", [True, False])
def test_the_release_of_this_commit_is_fetched(release, tmp_path, has_curl):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    done = release.fetch(**({} if has_curl else {"PATH": str(tmp_path)}))
    assert done.returncode == 0, done.stderr
    assert release.source.run("build/pipelint", "--version").stdout == f"pipelint {release.tag[1:]}\n"


def test_a_checkout_that_differs_from_the_release_is_to_be_compiled(release):
    release.source.write({"rules/dbt/own.cpp": ""})
    assert release.fetch().returncode == 3
    release.source.commit()
    done = release.fetch()
    assert done.returncode == 3 and "this checkout differs" in done.stderr


def test_without_a_release_or_this_machines_wheel_it_is_to_be_compiled(release):
    assert "does not come from a code host" in release.fetch(PIPELINT_RELEASE_URL="").stderr
    assert release.fetch(PIPELINT_RELEASE_URL=(release.files / "other").as_uri()).returncode == 3
    listing = release.files / "SHA256SUMS"
    listing.write_text(listing.read_text().replace("linux", "other"))
    assert release.fetch().returncode == 3


@pytest.mark.parametrize("pattern", ["*.whl", "*-commit.txt", "SHA256SUMS"])
def test_a_changed_file_stops_the_install(release, pattern):
    [path] = release.files.glob(pattern)
    path.write_bytes(path.read_bytes() + b"\n")
    done = release.fetch(PIPELINT_RELEASE_SHA256=release.pin)
    assert done.returncode == 1 and f"{path.name} has the checksum" in done.stderr
    assert not (release.source.path / "build").exists()


def test_the_releases_address_follows_from_the_remote():
    remotes = [
        "https://host.invalid/team/pipelint",
        "https://user:token@host.invalid/team/pipelint.git/",
        "git@host.invalid:team/pipelint.git",
        "ssh://git@host.invalid:2222/team/pipelint",
    ]
    addresses = evaluate(f"*{{prebuilt.release_url(remote).rpartition('/v')[0] for remote in {remotes}}}")
    assert addresses == "https://host.invalid/team/pipelint/releases/download"


def test_a_program_that_needs_this_machines_libraries_fits_no_target():
    program = f"open({str(PIPELINT)!r}, 'rb').read()"
    assert evaluate(f"binaries.faults_of({program}, prebuilt.this_machine())") == "['is not static']"
    assert evaluate(f"all(binaries.faults_of({program}, each) for each in targets.TARGETS.values())") == "True"
