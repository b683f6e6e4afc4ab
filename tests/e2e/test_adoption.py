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


def test_the_commented_settings_of_init_are_valid(folder):
    (folder.copy_demo().path / "requirements.txt").unlink()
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
