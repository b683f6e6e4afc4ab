import pytest
from harness import Repository
from releases import Release


@pytest.fixture
def folder(tmp_path):
    """An empty folder that is not a git repository."""
    return Repository(tmp_path / "project")


@pytest.fixture
def repo(folder):
    """A git repository with no commit."""
    folder.git("init", "--initial-branch=main")
    return folder


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release")
