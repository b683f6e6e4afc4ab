"""Files that are made to exhaust pipelint. Each is listed or refused, and the rest is still checked."""

import os
import resource

import pytest
from harness import PROJECT, SANITIZED, broken_model, dag, obey_permissions

DEEP = 100_000
OTHER = ("dbt/unknown-ref", "models/other.sql")
TASK = "EmptyOperator(task_id=str(x))"
TABLE = "create transient table t (a int) cluster by "


def nested(inner, opening="(", closing=")"):
    return opening * DEEP + inner + closing * DEEP


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [unique]", *levels, "models: [{name: customers, meta: {x: *a29}}]\n"])


HOSTILE = {
    "python brackets": {"dags/a.py": dag(f"x = {nested('1')}\n{TASK}")},
    "python open brackets": {"dags/a.py": dag("x = " + "[" * DEEP)},
    "python operators": {"dags/a.py": dag(f"x = {'-' * DEEP}1{' + 1' * DEEP}\n{TASK}")},
    "python range": {"dags/a.py": dag(f"for x in range(10**12):\n    {TASK}")},
    "python list of a range": {"dags/a.py": dag(f"x = list(range(10**12))\n{TASK}")},
    "python doubling": {"dags/a.py": dag(f"x = 'ab'\nfor _ in range(99):\n    x += x\n{TASK}")},
    "python repetition": {"dags/a.py": dag(f"x = 'ab' * 10**12 + str(9**9**9)\n{TASK}")},
    "python endless loop": {"dags/a.py": dag(f"x = 0\nwhile True:\n    x += 1\n{TASK}")},
    "python recursion": {"dags/a.py": dag(f"def f(n):\n    return f(n + 1) + f(n)\nx = f(0)\n{TASK}")},
    "python keywords": {
        "dags/a.py": dag(f"def f(**k):\n    return f(**k)\nx = f(**{{f'a{{n}}': n for n in range(50000)}})\n{TASK}")
    },
    "python recursive imports": {
        "dags/a.py": "from b import x\n" + dag(TASK),
        "dags/b.py": "from c import x\n",
        "dags/c.py": "from b import x\n",
    },
    "sql brackets": {"models/a.sql": f"select * from {nested('select 1')}"},
    "sql expression": {"models/a.sql": f"select {nested('1')}"},
    "sql doubling columns": {
        "models/a.sql": "with t0 as (select 1 as a)"
        + "".join(f", t{n + 1} as (select *, * from t{n})" for n in range(60))
        + " select * from t60"
    },
    "snowflake brackets": {"snowflake/a.sql": TABLE + nested("a")},
    "jinja brackets": {"models/a.sql": f"select {{{{ {nested('1')} }}}}"},
    "jinja blocks": {"models/a.sql": nested("select 1", "{% if true %}", "{% endif %}")},
    "jinja range": {"models/a.sql": "select {% for n in range(10**12) %}c{{ n }},{% endfor %} 1"},
    "jinja doubling": {
        "models/a.sql": "{% set n = namespace(s='ab') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
        "select {{ n.s }}"
    },
    "jinja recursive macros": {
        "models/a.sql": "select {{ f() }}",
        "macros/f.sql": "{% macro f() %}{{ g() }}{{ g() }}{% endmacro %}{% macro g() %}{{ f() }}{% endmacro %}",
    },
    "yaml brackets": {"models/a.yml": "models: " + nested("", "[", "]")},
    "yaml blocks": {"models/a.yml": "models:\n" + "- " * DEEP + "a\n"},
    "yaml alias bomb": {"models/a.yml": alias_bomb()},
    "json brackets": {"schemas/a.avsc": '{"type": "record", "name": "a", "fields": ' + nested("", "[", "]") + "}"},
    "terraform brackets": {"a.tf": f'resource "snowflake_table" "t" {{\n  name = {nested("1")}\n}}\n'},
    "too large": {"models/a.sql": "select 1" + " " * (33 << 20)},
    "too large a script": {"scripts/a.sql": "select 1" + " " * (33 << 20)},
    "binary": {"models/a.sql": bytes(range(256))},
}


def apply_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (200, 200) if SANITIZED else (20, 20))
    if not SANITIZED:  # a sanitizer reserves terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def capped_report(repo, prepare=apply_caps):
    return repo.report(preexec_fn=prepare, env={"PIPELINT_THREADS": "2"})


def assert_only_these_are_lost(report, paths):
    found = [(finding["rule"], finding["path"]) for finding in report["findings"]]
    assert OTHER in found
    assert all(rule.endswith(("/syntax-error", "/unknown-import")) for rule, path in found if (rule, path) != OTHER)
    assert set(paths) & {place["path"] for place in report["unseen"] + report["findings"]}


@pytest.fixture
def project(folder):
    return folder.write(PROJECT | {"models/other.sql": broken_model()})


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_is_listed_and_the_rest_is_checked(project, name):
    assert_only_these_are_lost(capped_report(project.write(HOSTILE[name])), HOSTILE[name])


def test_nested_shell_commands_and_patterns_do_no_harm(project):
    steps = f"      - run: dbt run -s {nested('a', '$(', ')')}\n"
    workflow = "on:\n  schedule: [{cron: '0 * * * *'}]\njobs:\n  a:\n    steps:\n" + steps
    project.write({".github/workflows/a.yml": workflow, ".gitignore": "*a" * 5000 + "b\n", "a" * 200: ""})
    assert [(each["rule"], each["path"]) for each in capped_report(project)["findings"]] == [OTHER]


def test_nested_settings_are_refused(project):
    project.write({"pipelint.toml": "select = " + nested("", "[", "]")})
    assert "pipelint.toml:1" in project.refusal(preexec_fn=apply_caps)


def test_columns_are_followed_down_a_chain_of_5000_models(folder):
    chain = {f"models/m{n}.sql": f"select * from {{{{ ref('m{n - 1}') }}}}" for n in range(1, 5000)}
    folder.write(PROJECT | chain | {"models/m0.sql": "select 1 as k", "models/last.sql": broken_model("m4999")})
    found = [(each["rule"], each["path"]) for each in capped_report(folder)["findings"]]
    assert found == [("dbt/unknown-column", "models/last.sql")]


def test_a_sql_file_of_1_5_megabytes_is_ordinary(folder):
    rows = ",\n".join(f"({n}, 'a name that is long enough')" for n in range(45_000))
    folder.write(PROJECT | {"models/big.sql": f"select * from (values {rows}) as t (k, name)"})
    report = capped_report(folder.write({"models/last.sql": broken_model("big")}))
    assert ([each["rule"] for each in report["findings"]], report["unseen"]) == (["dbt/unknown-column"], [])


def test_links_that_loop_and_pipes_are_passed_over(project):
    (project.path / "models/self.sql").symlink_to("self.sql")
    (project.path / "models/up").symlink_to("..")
    os.mkfifo(project.path / "models/pipe.sql")
    report = capped_report(project)
    assert {"models/pipe.sql", "models/self.sql"} <= {place["path"] for place in report["unseen"]}


def test_an_unreadable_file_is_listed(project):
    def prepare():
        apply_caps()
        obey_permissions()

    project.write({"models/locked.sql": "select 1"})
    (project.path / "models/locked.sql").chmod(0)
    report = capped_report(project, prepare)
    assert_only_these_are_lost(report, ["models/locked.sql"])
    assert "Permission denied" in str(report["unseen"])
