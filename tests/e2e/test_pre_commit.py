"""The hooks, run by the real pre-commit."""

import sys

import pytest
import yaml
from harness import PROJECT, ROOT, Repository, broken_model

HOOKS = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}


class Hooked(Repository):
    """A project with one old finding, whose commits go through a hook."""

    def __init__(self, path, config):
        super().__init__(path / "project")
        self.home = {"PRE_COMMIT_HOME": str(path / "cache")}
        self.git("init", "--initial-branch=main")
        self.commit(PROJECT | {"models/old.sql": broken_model(), ".pre-commit-config.yaml": config})
        assert self.pre_commit("install").returncode == 0

    def pre_commit(self, *arguments):
        return self.run(sys.executable, "-m", "pre_commit", *arguments, env=self.home)

    def try_commit(self, files):
        self.write(files)
        if files:
            self.git("add", *files)
        return self.run("git", "commit", "--allow-empty", "--message", "change", env=self.home)


def hooked(path, hook):
    if hook == "init's snippet":
        return Hooked(path, (ROOT / "src/cli/data/pre-commit-config.yaml").read_text())
    source = Repository(path / "hooks")
    source.git("init")
    source.commit({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    revision = source.git("rev-parse", "HEAD").strip()
    return Hooked(path, yaml.dump({"repos": [{"repo": str(source.path), "rev": revision, "hooks": [{"id": hook}]}]}))


@pytest.mark.parametrize("hook", ["pipelint-system", "pipelint-changes-system", "init's snippet"])
def test_a_good_commit_passes_and_a_bad_one_is_refused(tmp_path, hook):
    project = hooked(tmp_path, hook)
    assert project.try_commit({"models/good.sql": broken_model("customers")}).returncode == 0
    assert project.try_commit({}).returncode == 0

    everything = project.pre_commit("run", "--all-files")
    assert everything.returncode == 1
    assert "models/old.sql" in everything.stdout

    project.write({"models/not_added.sql": "select 1 as n\n"})
    refused = project.try_commit({"models/bad.sql": broken_model("not_added")})
    assert refused.returncode == 1
    assert "models/bad.sql" in refused.stderr
    assert "models/old.sql" not in refused.stderr


def test_one_process_checks_all_staged_files(tmp_path):
    refused = hooked(tmp_path, "pipelint-system").try_commit({f"models/m{n}.sql": broken_model() for n in range(40)})
    assert "Found 40 errors" in refused.stderr


def test_a_deletion_is_refused_and_from_ref_is_honoured(tmp_path):
    project = hooked(tmp_path, "pipelint-changes-system").commit({"models/totals.sql": broken_model("customers")})
    project.git("rm", "models/customers.sql")
    assert "models/totals.sql" in project.try_commit({}).stderr

    project.commit().commit({"models/fine.sql": "select 1 as n\n"})
    assert project.pre_commit("run", "--from-ref", "HEAD~1", "--to-ref", "HEAD").returncode == 0
    done = project.pre_commit("run", "--from-ref", "HEAD~2", "--to-ref", "HEAD")
    assert (done.returncode, "models/totals.sql" in done.stdout, "models/old.sql" in done.stdout) == (1, True, False)


@pytest.mark.parametrize("hook", ["pipelint", "pipelint-changes"])
def test_a_hook_that_builds_differs_from_its_twin_only_in_that(hook):
    different = {key for key, value in HOOKS[hook].items() if value != HOOKS[f"{hook}-system"][key]}
    assert different == {"id", "description", "language"}
