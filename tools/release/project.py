"""What this checkout says about itself. Users' machines run this too, with Python 3.9."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHECKSUMS = "SHA256SUMS"
BUILT_FROM = ("CMakeLists.txt", "grammars", "rules", "src", "tools/cmake")


def setting(path: str, pattern: str) -> str:
    [value] = re.findall(pattern, (ROOT / path).read_text(encoding="utf-8"), re.MULTILINE)
    return str(value)


def version() -> str:
    return setting("CMakeLists.txt", r"^project\(pipelint VERSION ([0-9.]+)")


def commit_file() -> str:
    """The file of a release that names the commit from which it was built."""
    return f"pipelint-{version()}-commit.txt"


def git(*arguments: str) -> str:
    """Empty without git, or if this is no clone: a copy inside another repository must not answer as that one."""
    command = ["git", "--git-dir", str(ROOT / ".git"), "--no-optional-locks", *arguments]
    # In a hook, git's variables are about the user's repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return ""


def checked_out_commit() -> str:
    """Empty if a source of the program has been edited or added."""
    return "" if git("status", "--porcelain", "--", *BUILT_FROM) else git("rev-parse", "HEAD")
