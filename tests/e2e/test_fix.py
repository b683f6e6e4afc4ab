import pytest
from harness import PROJECT, broken_model, untested_key

BEFORE = untested_key("orders")["models/orders.yml"]
AFTER = BEFORE.replace("[unique]", "[unique, not_null]")


@pytest.fixture
def project(repo):
    return repo.commit(PROJECT | untested_key("orders"))


def test_fix_mends_and_exits_with_what_remains(project):
    (project.path / "models/orders.yml").chmod(0o640)
    assert project.check("--fix").returncode == 0
    assert project.read("models/orders.yml") == AFTER
    assert (project.path / "models/orders.yml").stat().st_mode & 0o777 == 0o640
    assert project.git("status", "--porcelain") == " M models/orders.yml\n"
    assert project.write({"models/totals.sql": broken_model()}).check("--fix").returncode == 1


def test_diff_changes_nothing_and_git_applies_it(repo):
    repo.copy_demo().commit({"analytics/models/new/stg_items.sql": "select id as item_id from raw.items"})
    done = repo.check("--diff")
    assert done.returncode == 1
    assert repo.git("status", "--porcelain") == ""
    assert repo.run("git", "apply", "--index", input=done.stdout).returncode == 0
    patched = repo.git("write-tree")
    repo.git("reset", "--hard")
    repo.check("--fix")
    assert repo.commit().git("write-tree") == patched
    again = repo.check("--diff")
    assert (again.returncode, again.stdout) == (0, "")


def test_line_ends_and_the_bom_survive(project):
    block = "\ufeff" + BEFORE.replace(" [unique]", "\n          - unique")
    project.write({"models/orders.yml": block.replace("\n", "\r\n")}).check("--fix")
    assert project.read("models/orders.yml") == (block + "          - not_null\n").replace("\n", "\r\n")


def test_notes_are_fixed_only_when_their_rule_is_selected(project):
    project.write({"pipelint.toml": '[severity]\ndbt = "note"\n'}).check("--fix", "--select", "dbt")
    assert project.read("models/orders.yml") == BEFORE
    project.check("--fix", "--select", "dbt/missing-not-null")
    assert project.read("models/orders.yml") == AFTER


def test_only_findings_in_the_paths_are_fixed(project):
    project.write(untested_key("items")).check("--fix", "models/items.sql")
    assert project.found() == [("dbt/missing-not-null", "models/orders.yml")]


def test_a_link_is_written_through(project):
    (project.path / "models/orders.yml").rename(project.path / "real.txt")
    (project.path / "models/orders.yml").symlink_to("../real.txt")
    project.check("--fix")
    assert (project.path / "models/orders.yml").is_symlink()
    assert project.read("real.txt") == AFTER
