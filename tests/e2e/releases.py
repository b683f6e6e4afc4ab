"""A release, packed by the project's own tools, and the clone that it was built from."""

import hashlib
import shutil
import sys

from harness import PIPELINT, ROOT, Repository

NEEDED = ["CMakeLists.txt", "README.md", "pyproject.toml", ".gitignore", ".pre-commit-hooks.yaml"]
PACK = """
import pathlib, sys
from tools.release import packages, prebuilt, project
folder = pathlib.Path(sys.argv[1])
packages.write_packages(prebuilt.this_machine(), sys.argv[2].encode(), "notices", folder)
packages.write_checksums(folder)
print(project.version())
"""


class Release:
    """Its program is a script that starts the one under test. The clone lacks the sources, so it cannot compile."""

    def __init__(self, path):
        self.source = Repository(path / "source")
        self.files = path / "files"
        shutil.copytree(ROOT / "tools/release", self.source.path / "tools/release")
        for name in [*NEEDED, "tools/fetch-release.sh"]:
            shutil.copy(ROOT / name, self.source.path / name)
        self.source.git("init")
        self.source.commit()
        done = self.source.run(sys.executable, "-c", PACK, self.files, f'#!/bin/sh\nexec "{PIPELINT}" "$@"\n')
        assert done.returncode == 0, done.stderr
        self.tag = f"v{done.stdout.strip()}"
        self.source.git("tag", self.tag)
        self.pin = hashlib.sha256((self.files / "SHA256SUMS").read_bytes()).hexdigest()
        self.variables = {"PIPELINT_RELEASE_URL": self.files.as_uri()}

    def fetch(self, **variables):
        return self.source.run(sys.executable, "-m", "tools.release.prebuilt", "build", env=self.variables | variables)
