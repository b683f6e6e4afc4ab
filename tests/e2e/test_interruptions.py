"""Long runs, closed pipes, Ctrl-C and full disks."""

import os
import pty
import resource
import select
import shutil
import signal
import subprocess

import pytest
from harness import ENVIRONMENT, PIPELINT, PROJECT, broken_model, untested_key


@pytest.fixture
def project(repo):
    return repo.commit(PROJECT | untested_key("things") | {"models/totals.sql": broken_model()})


def files_of(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts}


def test_a_closed_pipe_is_no_error(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PIPELINT, "check"], cwd=project.path, stdout=writer, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_full_device_is_an_error(project):
    assert "No space left" in project.refusal("--output", "/dev/full")


@pytest.mark.parametrize("arguments", [["--fix"], ["--output", "old.txt"], ["--write-baseline", "new.txt"]])
def test_a_write_that_runs_out_of_room_leaves_every_file_as_it_was(project, arguments):
    before = files_of(project.write({"old.txt": "kept"}))
    message = project.refusal(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)))
    assert ("cannot write" in message, files_of(project)) == (True, before)


def test_ctrl_c_in_the_middle_of_fixes_leaves_whole_files(folder):
    for n in range(300):
        folder.write(untested_key(f"m{n:03}"))
    folder.write(PROJECT)
    before = files_of(folder)
    first = folder.path / "models/m000.yml"
    with subprocess.Popen([PIPELINT, "check", "--fix"], cwd=folder.path, stdout=subprocess.DEVNULL) as process:
        while first.read_bytes() == before[first] and process.poll() is None:
            pass
        process.send_signal(signal.SIGINT)
    after = files_of(folder)
    assert (after.keys(), after[first] != before[first]) == (before.keys(), True)
    assert all(
        text in (before[path], before[path].replace(b"unique", b"unique, not_null")) for path, text in after.items()
    )


def test_a_long_run_shows_progress_on_a_terminal_and_erases_it(project, tmp_path):
    # The run lasts until the test lets this git answer.
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    git = tmp_path / "git"
    git.write_text(f'#!/bin/sh\ncase "$*" in *cat-file*) cat {gate};; esac\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    project.write({"models/customers.sql": "select 2 as n\n"})
    ours, theirs = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "PATH": f"{tmp_path}{os.pathsep}{ENVIRONMENT['PATH']}"}
    command = [PIPELINT, "check", "--base", "HEAD"]
    with subprocess.Popen(command, cwd=project.path, env=environment, stdout=subprocess.PIPE, stderr=theirs) as process:
        shown = os.read(ours, 4096) if select.select([ours], [], [], 120)[0] else b""
        gate.write_text("")
        output = process.communicate()[0]
    while select.select([ours], [], [], 0)[0]:
        shown += os.read(ours, 4096)
    assert (b"Checking: " in shown, shown.endswith(b"\r\x1b[K"), b"Checking" in output) == (True, True, False)
