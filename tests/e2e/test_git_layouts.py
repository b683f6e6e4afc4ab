"""Links, submodules, nested work trees, sparse checkouts and ignored files: each side is read from its own revision."""

import shutil

import pytest
from harness import PROJECT, Repository, broken_model, dag

GOOD = "select 1 as n\n"
READER = [("dbt/unknown-ref", "models/reader.sql")]
LOCAL = ("-c", "protocol.file.allow=always")

both_views = pytest.mark.parametrize("view", [[], ["--tracked-only"]], ids=["disk", "tracked"])


def link(project, path, target):
    (project.path / path).unlink(missing_ok=True)
    (project.path / path).symlink_to(target)


@pytest.fixture
def project(repo):
    return repo.write(PROJECT | {"models/reader.sql": broken_model("sales")})


@both_views
@pytest.mark.parametrize(
    ("path", "target", "seen_as"),
    [
        ("models/common", "../common", "models/common/sales.sql"),
        ("models/common", "{root}/common", "models/common/sales.sql"),
        ("models/common", "../alias", "models/common/sales.sql"),
        ("models/sales.sql", "../alias/sales.sql", "models/sales.sql"),
    ],
)
def test_a_change_behind_a_link_is_new(project, view, path, target, seen_as):
    link(project, "alias", "common")
    link(project, path, target.format(root=project.path))
    project.commit({"common/sales.sql": GOOD}).commit({"common/sales.sql": broken_model()})
    assert project.found("--base", "HEAD~1", *view) == [("dbt/unknown-ref", seen_as)]
    assert project.found("--base", "HEAD", *view) == []


@both_views
@pytest.mark.parametrize("change", ["file removed", "link removed", "link moved", "link replaced"])
def test_a_model_that_a_link_no_longer_gives_is_missed(project, view, change):
    link(project, "models/common", "../one")
    project.commit({"one/sales.sql": GOOD, "one/kept.sql": GOOD, "two/kept.sql": GOOD})
    (project.path / ("one/sales.sql" if change == "file removed" else "models/common")).unlink()
    if change == "link moved":
        link(project, "models/common", "../two")
    if change == "link replaced":
        project.write({"models/common/kept.sql": GOOD})
    assert project.commit().found("--base", "HEAD~1", *view) == READER


@pytest.mark.parametrize("target", ["../../outside", "loop", "..", "../.git"])
def test_a_link_of_the_base_leads_nowhere_that_one_on_disk_would_not(project, tmp_path, target):
    Repository(tmp_path / "outside").write({"new.sql": broken_model()})
    link(project, "models/loop", target)
    project.commit({"models/sales.sql": GOOD, ".git/new.sql": broken_model()})
    (project.path / "models/loop").unlink()
    project.commit({"models/new.sql": broken_model()})
    assert project.found("--base", "HEAD~1", "--select", "dbt") == [("dbt/unknown-ref", "models/new.sql")]


@pytest.fixture
def submodule(project, tmp_path):
    """It gives the model that the project reads, and has an error of its own."""
    origin = Repository(tmp_path / "origin")
    origin.git("init")
    origin.commit({"sales.sql": GOOD, "old.sql": broken_model()})
    project.git(*LOCAL, "submodule", "add", "--name", "common.models", origin.path, "models/common")
    project.commit()
    return Repository(project.path / "models/common")


def move_forward(project, submodule):
    submodule.git("rm", "sales.sql")
    submodule.commit()
    project.git("add", ".")


@both_views
def test_a_submodule_that_moves_forward_is_compared(project, submodule, view):
    move_forward(project, submodule)
    in_hook = {"GIT_INDEX_FILE": str(project.path / ".git/index"), "GIT_DIR": str(project.path / ".git")}
    assert project.found("--changes", *view, env=in_hook) == READER
    project.git("config", "submodule.common.models.ignore", "all")
    project.git("commit", "--allow-empty", "--message", "change")
    assert project.found("--base", "HEAD~1", *view) == READER
    assert project.found("--base", "HEAD", *view) == []


def test_an_edit_in_a_submodule_is_new(project, submodule):
    submodule.write({"new.sql": broken_model()})
    assert project.found("--base", "HEAD") == [("dbt/unknown-ref", "models/common/new.sql")]


def test_a_commit_is_not_blamed_for_a_submodule_that_lags(project, submodule):
    submodule.commit({"old.sql": GOOD})
    project.commit()
    submodule.git("checkout", "HEAD~1")
    project.write({"models/fine.sql": GOOD}).git("add", "models/fine.sql")
    assert project.found("--changes", "--tracked-only") == []


def test_a_submodule_that_is_removed_is_missed(project, submodule):
    project.git("rm", submodule.path)
    assert project.found("--changes", "--tracked-only") == READER


def test_a_submodule_that_is_not_checked_out_is_named(project, submodule):
    move_forward(project, submodule)
    project.commit().git("submodule", "deinit", "--force", "--all")
    done = project.check("--base", "HEAD~1")
    assert (done.returncode, "models/common has changed but is not checked out" in done.stderr) == (0, True)


def test_a_shallow_submodule_is_told_the_command_that_mends_it(project, submodule, tmp_path):
    move_forward(project, submodule)
    project.commit()
    clone = Repository(tmp_path / "clone")
    clone.git("clone", project.path, ".")
    clone.git("clone", "--depth", "1", submodule.path.as_uri(), "models/common")
    clone.git(*clone.refusal("--base", "HEAD~1").split("`git ")[1].split("`")[0].split())
    assert clone.found("--base", "HEAD~1") == READER


@both_views
def test_a_nested_work_tree_is_no_part_of_the_checkout(project, view):
    project.commit({"dags/a.py": dag("EmptyOperator(task_id='a')")}).git("worktree", "add", "trees/other")
    nested = Repository(project.path / "trees/other").write({"models/sales.sql": GOOD})
    assert project.found(*view) == READER
    assert project.found("--base", "HEAD", *view) == []
    assert nested.commit().found(*view) == []


def test_an_untracked_clone_is_no_part_of_a_change(project):
    project.commit({"models/sales.sql": GOOD})
    Repository(project.path / "tool").write({"dbt_project.yml": "name: tool\n", "models/a.sql": broken_model()})
    project.git("init", "tool")
    assert project.found() == [("dbt/unknown-ref", "tool/models/a.sql")]
    assert project.found("--base", "HEAD") == []


@pytest.fixture
def two_teams(repo):
    return repo.commit(PROJECT | {"models/ours/sales.sql": broken_model("rates"), "models/theirs/rates.sql": GOOD})


@both_views
@pytest.mark.parametrize("kind", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_read_from_git(two_teams, view, kind):
    two_teams.commit({"models/theirs/reader.sql": broken_model("sales")})
    two_teams.git("sparse-checkout", "set", kind, "models/ours")
    assert not (two_teams.path / "models/theirs").exists()
    assert two_teams.found(*view) == []
    (two_teams.path / "models/ours/sales.sql").unlink()
    broken = [("dbt/unknown-ref", "models/theirs/reader.sql")]
    assert two_teams.found(*view) == two_teams.found("--base", "HEAD", *view) == broken


def test_a_fix_leaves_what_a_sparse_checkout_leaves_out(two_teams):
    two_teams.commit({"models/theirs/reader.sql": broken_model("saless")}).git("sparse-checkout", "set", "models/ours")
    assert "reader.sql is not fixed: it is not checked out" in two_teams.check("--fix").stderr
    assert not (two_teams.path / "models/theirs").exists()


def test_what_a_partial_clone_lacks_is_unseen_and_is_not_fetched(two_teams, tmp_path):
    two_teams.commit({"models/theirs/rates.sql": "select 7 as n\n", "models/theirs/pipelint.toml": "ignore = []\n"})
    two_teams.git("config", "uploadpack.allowFilter", "true")
    clone = Repository(tmp_path / "clone")
    clone.git("clone", "--filter=blob:none", "--sparse", two_teams.path.as_uri(), ".")
    clone.git("sparse-checkout", "set", "models/ours")
    shutil.rmtree(two_teams.path)
    report = clone.report("--tracked-only")
    assert report["findings"] == []
    assert "models/theirs/rates.sql" in [place["path"] for place in report["unseen"]]


@both_views
@pytest.mark.parametrize("pattern", ["build/", "*.py", "*"])
def test_a_tracked_file_is_checked_whatever_the_ignore_patterns_say(repo, view, pattern):
    invalid = dag("EmptyOperator(task_id='a b')")
    repo.commit({"dags/build/a.py": invalid}).commit({".gitignore": pattern})
    repo.write({"dags/build/untracked.py": invalid.replace("daily", "hourly")})
    assert repo.found(*view) == [("airflow/invalid-id", "dags/build/a.py")]
    assert repo.found("--base", "HEAD", *view) == []


def test_a_plain_check_does_not_need_git(project):
    project.commit({".gitignore": "scratch/\n"}).write({"scratch/a.py": dag("EmptyOperator(task_id='a b')")})
    assert project.found(env={"PATH": ""}) == READER


@both_views
def test_a_package_that_is_a_submodule_and_not_checked_out_may_hold_any_model(repo, view):
    repo.commit({"dbt_project.yml": "name: shop\n", "models/audit.sql": broken_model()})
    assert repo.found(*view) == [("dbt/unknown-ref", "models/audit.sql")]
    (repo.path / "dbt_packages/logging").mkdir(parents=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},dbt_packages/logging")
    report = repo.report(*view)
    assert report["findings"] == []
    assert any("`logging`" in place["reason"] for place in report["unseen"])
