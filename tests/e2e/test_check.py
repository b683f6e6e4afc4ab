import json
import os
import pty
import subprocess

import pytest
from harness import ENVIRONMENT, PIPELINT, PROJECT, broken_model, untested_key

HEADLINE_RULES = {
    "airflow/mapped-trigger-rule",
    "dbt/missing-not-null",
    "dbt/missing-relationships",
    "dbt/missing-unique",
    "dbt/unknown-ref",
    "mesh/excess-grant",
    "snowflake/cluster-key-high-dml",
}
ERROR = ("dbt/unknown-ref", "models/totals.sql")
WARNING = ("dbt/missing-not-null", "models/orders.yml")


@pytest.fixture
def project(folder):
    return folder.write(PROJECT | untested_key("orders") | {"models/totals.sql": broken_model()})


def test_the_demo_shows_each_headline_finding_once(folder):
    assert sorted(rule for rule, _ in folder.copy_demo().found()) == sorted(HEADLINE_RULES)


def test_output_does_not_depend_on_the_number_of_threads(folder):
    folder.copy_demo()
    outputs = {folder.check("--verbose", env={"PIPELINT_THREADS": threads}).stdout for threads in ("1", "2", "16")}
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 1),
        (["--fail-on", "error"], 1),
        (["--fail-on", "never"], 0),
        (["--ignore", "dbt/unknown-ref"], 1),
        (["--ignore", "dbt/unknown-ref", "--fail-on", "error"], 0),
        (["--select", "airflow"], 0),
    ],
)
def test_exit_status(project, arguments, status):
    assert project.check(*arguments).returncode == status


def test_select_and_ignore_take_lists_repeat_and_leave_paths_alone(project):
    assert project.found("--select", "airflow,dbt/unknown-ref", "models") == [ERROR]
    assert project.found("--select", "dbt/unknown-ref", "--select", "dbt/missing-not-null") == [WARNING, ERROR]
    assert project.found("--select", "dbt", "--ignore", "dbt/unknown-ref") == [WARNING]


def test_paths_choose_findings_and_a_model_owns_its_yaml(project):
    assert project.found("models/totals.sql") == [ERROR]
    assert project.found("models/orders.sql") == [WARNING]
    assert project.found("models/customers.sql") == []
    assert project.found("totals.sql", cwd="models") == [("dbt/unknown-ref", "totals.sql")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no such file or folder: nowhere"),
        (["--select", "dbt/unknwon-ref"], "did you mean `dbt/unknown-ref`"),
        (["--ignore", "unknown-ref"], "did you mean `dbt/unknown-ref`"),
        (["--format", "xml"], "not `xml`"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--baseline", "absent.txt"], "absent.txt"),
        (["--consumer", "absent"], "absent"),
        (["--base", "HEAD"], "needs a git repository"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_wrong_usage_exits_2_with_the_cause(project, arguments, cause):
    assert cause in project.refusal(*arguments)


def test_a_wrong_setting_exits_2_at_its_line(project):
    project.write({"pipelint.toml": '\nigonre = ["dbt"]\n'})
    assert "pipelint.toml:2:1: unknown setting `igonre`; did you mean `ignore`?" in project.refusal()


def test_config_replaces_the_workspace_settings(project, tmp_path):
    project.write({"pipelint.toml": 'ignore = ["dbt"]\n'})
    (tmp_path / "other.toml").write_text('exclude = ["models/totals.sql"]\n')
    assert project.found() == []
    assert project.found("--config", tmp_path / "other.toml") == [WARNING]


def test_finding_nothing_is_said_plainly(folder):
    done = folder.write({"notes.py": "print('hello'\n"}).check()
    assert done.returncode == 0
    assert "No Airflow DAG and no dbt model found" in done.stdout


def test_what_is_unseen_is_counted_then_listed(project):
    project.write({"models/blob.sql": b"\x00\x01"})
    assert "could not be seen (--verbose lists them)" in project.check().stdout
    assert "models/blob.sql:1:1: unseen:" in project.check("--verbose").stdout


def test_notes_are_counted_until_they_are_asked_for(project):
    project.write({"pipelint.toml": '[severity]\ndbt = "note"\n'})
    quiet = project.check()
    assert (quiet.returncode, "2 notes" in quiet.stdout, "note[" in quiet.stdout) == (0, True, False)
    assert project.check("--verbose").stdout.count("note[") == 2
    assert project.check("--select", "dbt/unknown-ref").stdout.count("note[") == 1


def test_json_columns_count_code_points(project):
    project.write({"models/totals.sql": "\ufeffselect 1\r\n-- é😀 {{ ref('missing') }}\r\n"})
    [finding] = project.report("models/totals.sql")["findings"]
    line = "-- é😀 {{ ref('missing') }}"
    assert (finding["line"], finding["end_line"]) == (2, 2)
    assert line[finding["column"] - 1 : finding["end_column"] - 1] == "ref('missing')"


@pytest.mark.parametrize(("env", "colored"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(project, env, colored):
    ours, theirs = pty.openpty()
    command = [PIPELINT, "check", "--format", "concise"]
    subprocess.run(command, cwd=project.path, stdout=theirs, env=ENVIRONMENT | {"TERM": "xterm"} | env, check=False)
    assert (b"\x1b[" in os.read(ours, 4096)) == colored
    assert "\x1b[" not in project.check().stdout
    assert "\x1b[" in project.check("--color", "always").stdout


def test_output_goes_to_a_file(project):
    done = project.check("--format", "json", "--output", "out/report.json")
    assert (done.returncode, done.stdout) == (1, "")
    assert len(json.loads(project.read("out/report.json"))["findings"]) == 2


def test_explain_rules_help_and_version(folder):
    listed = {line.split()[0] for line in folder.pipelint("rules").stdout.splitlines()}
    assert listed >= HEADLINE_RULES
    assert "Why it matters" in folder.pipelint("explain", "dbt/missing-not-null").stdout
    assert folder.pipelint("explain", "dbt/nothing").returncode == 2
    assert folder.pipelint("--version").stdout.startswith("pipelint 0.")
    assert "--fail-on" in folder.pipelint("check", "--help").stdout
    assert "did you mean `check`" in folder.pipelint("chekc").stderr


def test_inspect_prints_the_model(folder):
    model = json.loads(folder.copy_demo().pipelint("inspect").stdout)
    dag = next(dag for dag in model["dags"] if dag["id"] == "refresh_orders")
    assert (dag["schedule"], dag["complete"]) == ("*/15 * * * *", True)
    assert {task["id"]: task["upstream"] for task in dag["tasks"]} == {"dbt_run": [], "dbt_test": ["dbt_run"]}
    orders = next(node for node in model["models"] if node["name"] == "stg_orders")
    assert [column["name"] for column in orders["columns"]][2:4] == ["status", "total"]
    assert json.loads(folder.pipelint("inspect", "dags").stdout)["models"] == []
