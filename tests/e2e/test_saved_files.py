"""Files as people and their editors save them. tests/properties does line ends, BOMs and tabs for every case."""

import pytest
from harness import PROJECT, broken_model, dag

BOM = b"\xef\xbb\xbf"
TWINS = dag("EmptyOperator(task_id='été'); EmptyOperator(task_id='été')")

POLICY = """version: 1
policies:
  - name: prefix
    description: A model's name starts with its layer.
    select: {kind: model, name: customers}
    require: {name: ^stg_}
"""

CONTRACT = """apiVersion: v3.1.0
kind: DataContract
id: customers
version: 1.0.0
status: active
schema:
  - name: customers
    properties: [{name: n}, {name: city}]
"""

HISTORY = "START_TIME,DATABASE_NAME,SCHEMA_NAME,TABLE_NAME,ROWS_ADDED,ROWS_REMOVED,ROWS_UPDATED\n" + "".join(
    f"2026-03-02 {hour:02}:00:00,SHOP,RAW,ORDERS,1,0,900\n" for hour in range(24)
)

SAVES = {
    "bom": lambda text: BOM + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


def places(repo, *arguments):
    return [(each["rule"], each["path"], each["line"], each["column"]) for each in repo.report(*arguments)["findings"]]


def test_paths_may_hold_spaces_and_any_letter(repo):
    project = {f"données 日本/{name}": text for name, text in PROJECT.items()}
    repo.commit(project).commit({"données 日本/models/mes ventes/été.sql": broken_model(), "my dags/é.py": TWINS})
    expected = [
        ("dbt/unknown-ref", "données 日本/models/mes ventes/été.sql", 1, 18),
        ("airflow/duplicate-task-id", "my dags/é.py", 4, 57),
    ]
    assert places(repo) == places(repo, "--base", "HEAD~", "--tracked-only") == expected
    assert places(repo, "my dags/é.py") == expected[1:]


@pytest.mark.parametrize("coding", ["latin-1", "cp1252", "utf-8"])
def test_a_coding_line_is_heeded(folder, coding):
    folder.write({"dags/a.py": f"# -*- coding: {coding} -*-\n{TWINS}".encode(coding)})
    [finding] = folder.report()["findings"]
    assert (finding["line"], finding["column"], "`été`" in finding["message"]) == (5, 57, True)


@pytest.mark.parametrize(
    ("path", "content", "rule", "cause"),
    [
        ("models/a.sql", "select 1".encode("utf-16"), "jinja/syntax-error", "UTF-16"),
        ("models/a.sql", "select 'é'".encode("latin-1"), "jinja/syntax-error", "UTF-8"),
        ("models/a.yml", "models: []".encode("utf-16"), "yaml/syntax-error", "UTF-16"),
        ("dags/a.py", TWINS.encode("utf-16"), "python/syntax-error", "UTF-16"),
        ("dags/a.py", TWINS.encode("latin-1"), "python/syntax-error", "UTF-8"),
    ],
    ids=["utf-16 sql", "latin-1 sql", "utf-16 yaml", "utf-16 python", "latin-1 python"],
)
def test_what_the_real_tool_refuses_is_said(folder, path, content, rule, cause):
    [finding] = folder.write(PROJECT | {path: content}).report()["findings"]
    assert (finding["rule"], finding["path"], cause in finding["message"]) == (rule, path, True)


def test_upper_case_extensions_are_read(folder):
    folder.write(PROJECT | {"models/a.SQL": broken_model(), "models/b.sql": broken_model("a")})
    folder.write({"snowflake/T.SQL": "create transient table t (a int) cluster by (b);\n"})
    assert folder.found() == [("dbt/unknown-ref", "models/a.SQL"), ("snowflake/invalid-cluster-key", "snowflake/T.SQL")]


def test_empty_files_are_no_fault(folder):
    names = "models/a.sql models/a.yml macros/a.sql seeds/s.csv dags/a.py main.tf a.avsc pipelint.toml packages.yml"
    folder.write(PROJECT | dict.fromkeys(names.split(), "") | {"models/b.sql": broken_model()})
    assert folder.found() == [("dbt/unknown-ref", "models/b.sql")]


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_our_own_files_open_however_they_are_saved(folder, save):
    folder.write(PROJECT | {"models/old.sql": broken_model()})
    assert folder.check("--write-baseline", "known.txt").returncode == 0
    files = {
        "pipelint.toml": 'baseline = "known.txt"\npolicies = ["team.yml"]\n[dbt]\nadapter = "snowflake"\n'
        '[snowflake]\ndml-history = "history.csv"\n',
        "known.txt": folder.read("known.txt"),
        "team.yml": POLICY,
        "history.csv": HISTORY,
        "contracts/customers.odcs.yaml": CONTRACT,
        "snowflake/t.sql": "create transient table shop.raw.orders (id int, buyer varchar) cluster by (buyer);\n",
    }
    plain = places(folder.write(files))
    assert {rule for rule, *_ in plain} == {"policy/prefix", "mesh/contract-drift", "snowflake/cluster-key-high-dml"}
    assert places(folder.write({name: save(text) for name, text in files.items()})) == plain
