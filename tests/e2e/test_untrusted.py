"""Nothing in a pull request makes pipelint run a program, leave the workspace or show the environment."""

import pytest
from harness import PROJECT, Repository, broken_model, dag, untested_key

SECRET = "secret_word"
COMMANDS = [
    *(["check", "--verbose", "--format", name] for name in ("text", "json", "sarif", "markdown")),
    ["inspect"],
    ["graph", "--format", "dot"],
    ["report", "--output", "/dev/stdout"],
]


def all_output(repo, **options):
    runs = [repo.pipelint(*command, **options) for command in COMMANDS]
    assert all(done.returncode in (0, 1) and done.stdout for done in runs), [done.stderr for done in runs]
    return "".join(done.stdout + done.stderr for done in runs)


@pytest.fixture
def outside(tmp_path):
    files = {"a.sql": broken_model(SECRET), "name.txt": SECRET, "far.py": f"NAME = '{SECRET}'\n"}
    return Repository(tmp_path / "outside").write(files | {"dbt_project.yml": f"name: {SECRET}\n"})


def test_dbt_paths_and_links_lead_nowhere_outside(repo, outside):
    repo.write(PROJECT | {"packages.yml": "packages: [{local: ../outside}]\n"})
    repo.write({"dbt_project.yml": f"name: shop\nmodel-paths: [models, ../outside, {outside.path}]\n"})
    (repo.path / "models/file.sql").symlink_to(outside.path / "a.sql")
    (repo.path / "models/folder").symlink_to(outside.path)
    assert SECRET not in all_output(repo)
    assert "models/file.sql" in [place["path"] for place in repo.report()["unseen"]]


@pytest.mark.parametrize(
    "expression", ["open('{}/name.txt').read()", "Path('{}', 'name.txt').read_text()", "imported('{}')"]
)
def test_a_dag_reads_only_inside_the_workspace(repo, outside, expression):
    def output_for(folder):
        header = "import os, sys\nfrom pathlib import Path\n"
        header += "def imported(folder):\n    sys.path.append(folder)\n    import far\n    return far.NAME\n"
        call = expression.replace("'{}", f"os.path.join(os.path.dirname(__file__), '{folder}') + '")
        return all_output(repo.write({"dags/a.py": header + dag(f"EmptyOperator(task_id={call})")}))

    repo.write({"inside/name.txt": "inner_word", "inside/far.py": "NAME = 'inner_word'\n"})
    (repo.path / "link").symlink_to(outside.path)
    assert "inner_word" in output_for("../inside")
    for folder in ("../../outside", outside.path, "../link"):
        assert SECRET not in output_for(folder)


@pytest.mark.parametrize("setting", ['baseline = "{}"', 'policies = ["{}"]', '[snowflake]\ndml-history = "{}"'])
def test_settings_name_no_file_outside(repo, outside, setting):
    for path in ("../outside/name.txt", outside.path / "name.txt"):
        assert SECRET not in repo.write(PROJECT | {"pipelint.toml": setting.format(path)}).refusal()


def test_a_fix_writes_nothing_outside(repo, outside):
    properties = untested_key("things")["models/things.yml"]
    outside.write({"things.yml": properties})
    repo.write(PROJECT | {"models/things.sql": "{{ config(materialized='incremental', unique_key='id') }} select 1 id"})
    for name in ("things.yml", "schema.yml", "_models.yml"):
        (repo.path / "models" / name).symlink_to(outside.path / name)
    before = {path.name: path.read_bytes() for path in outside.path.iterdir()}
    assert repo.check("--fix").returncode in (0, 1)
    assert {path.name: path.read_bytes() for path in outside.path.iterdir()} == before


def test_no_code_is_run(repo, tmp_path):
    mark = tmp_path / "ran"
    code = f"import os, subprocess\nos.system('touch {mark}')\nsubprocess.run(['touch', '{mark}'])\n"
    code += f"open('{mark}', 'w').write('a')\nexec(\"open('{mark}', 'w')\")\n"
    jinja = f"{{{{ cycler.__init__.__globals__.os.system('touch {mark}') }}}} select 1"
    yaml = f"models: !!python/object/apply:os.system ['touch {mark}']\n"
    repo.write(PROJECT | {"dags/a.py": code + dag("EmptyOperator(task_id='seen_task')")})
    assert "seen_task" in all_output(repo.write({"models/a.sql": jinja, "models/a.yml": yaml}))
    assert not mark.exists()


def test_values_of_the_environment_never_reach_the_output(repo):
    ids = ["os.environ['TOKEN']", "os.getenv('TOKEN', 'a')", "os.path.expandvars('$TOKEN')", "str(dict(os.environ))"]
    repo.write(PROJECT | {"dags/a.py": "import os\n" + dag("\n".join(f"EmptyOperator(task_id={i})" for i in ids))})
    repo.write(
        {
            "models/a.sql": "{{ config(alias=env_var('TOKEN')) }} select 1 from {{ ref(env_var('TOKEN', 'b')) }}",
            "models/a.yml": "sources: [{name: \"{{ env_var('TOKEN') }}\", tables: [{name: t}]}]\n",
        }
    )
    assert all_output(repo, env={"TOKEN": SECRET}).count(SECRET) == 0
