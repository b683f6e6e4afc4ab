import re

import pytest
from harness import PROJECT, broken_model, untested_key


@pytest.fixture
def project(repo):
    return repo.commit(PROJECT | untested_key("orders") | {"models/old.sql": broken_model()})


def entries(project):
    return [line for line in project.read("known.txt").splitlines() if line.startswith("dbt/")]


def test_a_baseline_hides_old_findings_wherever_they_move(project):
    assert project.check("--write-baseline", "known.txt").returncode == 0
    assert entries(project) == sorted(entries(project))
    project.write({"models/old.sql": "\n\n" + broken_model(), "models/new.sql": broken_model()})
    assert project.found("--baseline", "known.txt") == [("dbt/unknown-ref", "models/new.sql")]


def test_stale_entries_are_counted(project):
    project.check("--write-baseline", "known.txt")
    project.write({"pipelint.toml": 'baseline = "known.txt"\n', "models/old.sql": "select 1 as n\n"})
    done = project.check()
    assert done.returncode == 0
    assert "1 baseline entry is stale" in done.stdout
    assert "stale" not in project.check("models/orders.sql").stdout


def test_writing_for_some_paths_keeps_the_other_entries(project):
    project.check("--write-baseline", "known.txt")
    project.write({"models/new.sql": broken_model()})
    project.check("--write-baseline", "known.txt", "models/new.sql", "models/old.sql")
    assert len(entries(project)) == 3


def test_another_file_is_never_overwritten_by_a_baseline(project):
    assert "not a baseline" in project.refusal("--write-baseline", "models/old.sql")
    assert project.read("models/old.sql") == broken_model()


def test_baselines_of_two_branches_merge(project):
    project.commit(untested_key("m1") | untested_key("m2"))
    project.check("--write-baseline", "known.txt")
    project.commit()
    for branch in ("a", "z"):
        project.git("checkout", "-b", branch, "main")
        project.write(untested_key(branch)).check("--write-baseline", "known.txt")
        project.commit()
    project.git("merge", "a")
    assert project.found("--baseline", "known.txt") == []


def test_init_makes_the_next_check_clean_and_shows_the_snippets(project):
    done = project.pipelint("init", cwd="models")
    assert done.returncode == 0
    for part in ("dbt project shop", ".pre-commit-config.yaml", ".github/workflows", ".gitlab-ci.yml"):
        assert part in done.stdout
    assert project.found() == []
    assert project.write({"models/new.sql": broken_model()}).found() == [("dbt/unknown-ref", "models/new.sql")]


@pytest.mark.parametrize(
    ("remote", "file", "shown"),
    [
        ("git@github.com:team/gitlab-export.git", ".gitlab-ci.yml", ".github/workflows"),
        ("https://github-bot@gitlab.example.com:8443/team/shop.git", "README.md", ".gitlab-ci.yml"),
        ("ssh://git@code.example.com/team/shop.git", ".gitlab-ci.yml", ".gitlab-ci.yml"),
        ("../github/shop", ".gitlab-ci.yml", ".gitlab-ci.yml"),
        ("https://code.example.com/shop.git", ".github/workflows/test.yml", ".github/workflows"),
        ("git@bitbucket.org:team/shop.git", "README.md", "TARGET_BRANCH\n"),
    ],
)
def test_init_shows_only_the_snippet_of_the_forge_in_use(project, remote, file, shown):
    project.write({file: ""}).git("remote", "add", "origin", remote)
    output = project.pipelint("init").stdout
    assert [part for part in (".github/workflows", ".gitlab-ci.yml", "TARGET_BRANCH\n") if part in output] == [shown]


def test_after_init_fix_gives_the_commands_that_pay_off_the_baseline(project):
    project.pipelint("init")
    before = project.read("pipelint-baseline.txt")
    advice = project.check("--fix", cwd="models").stderr
    assert "1 fixable finding" in advice
    assert "not_null" not in project.read("models/orders.yml")
    for command in re.findall(r"`pipelint (.+?)`", advice):
        project.pipelint(*command.split(), cwd="models")
    assert "not_null" in project.read("models/orders.yml")
    kept = [line for line in before.splitlines() if not line.startswith("dbt/missing-not-null")]
    assert project.read("pipelint-baseline.txt").splitlines() == kept
    assert project.check("--fix").stderr == ""


def test_the_commented_settings_of_init_are_valid(folder):
    (folder.copy_demo().path / "requirements.txt").unlink()
    (folder.path / "pipelint.toml").unlink()
    folder.write({"other/dbt_project.yml": "name: other\n"}).pipelint("init")
    lines = folder.read("pipelint.toml").splitlines()
    settings = [line.removeprefix("# ") for line in lines if "=" in line or line.startswith("# [")]
    assert "[dbt]" in settings
    assert folder.write({"pipelint.toml": "\n".join(settings)}).check().returncode in (0, 1)


@pytest.mark.parametrize(
    ("name", "text"), [("pipelint.toml", "ignore = []\n"), ("pyproject.toml", "[tool.pipelint]\n")]
)
def test_init_overwrites_nothing(project, name, text):
    project.commit({name: text, "pipelint-baseline.txt": "version 1\n"})
    assert project.pipelint("init").returncode == 0
    assert project.git("status", "--porcelain") == ""


HIDDEN_BY_A_BREAK = {
    "dbt_project.yml": "name: shop\n",
    "macros/items.sql": "{% macro items() %}code{% endmacro %}\n",
    "models/things.sql": "select {{ items() }} from raw.things\n",
    "models/sizes.sql": "select size from {{ ref('things') }}\n",
    "models/old.sql": broken_model(),
    "dags/names.py": "START = 'start'\n",
    "dags/load.py": (
        "from airflow import DAG\nfrom airflow.operators.empty import EmptyOperator\nfrom names import START\n"
        "with DAG('load', schedule=None):\n    EmptyOperator(task_id=START)\n    EmptyOperator(task_id=START)\n"
    ),
} | untested_key("orders")


@pytest.mark.parametrize(
    "path", ["macros/items.sql", "models/things.sql", "models/orders.yml", "dags/names.py", "dags/load.py"]
)
def test_an_entry_whose_subject_a_broken_file_hides_is_not_stale_and_is_kept(repo, path):
    repo.commit(HIDDEN_BY_A_BREAK).check("--write-baseline", "known.txt")
    before = set(entries(repo))
    repo.write({path: repo.read(path).replace("code", "{{ code") + "{{ ([\n", "models/old.sql": "select 1 as n\n"})
    assert "1 baseline entry is stale" in repo.check("--baseline", "known.txt").stdout
    repo.check("--write-baseline", "known.txt")
    assert [entry.split()[0] for entry in before - set(entries(repo))] == ["dbt/unknown-ref"]


def test_no_entry_is_stale_in_a_project_that_cannot_be_loaded(project):
    project.check("--write-baseline", "known.txt")
    assert "stale" not in project.write({"dbt_project.yml": "name: [\n"}).check("--baseline", "known.txt").stdout
