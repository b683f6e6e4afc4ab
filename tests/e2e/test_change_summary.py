"""The opening of the Markdown for a pull request."""

from harness import PROJECT, dag

MODEL = "analytics/models/orders/fct_orders.sql"


def summary(repo):
    return repo.check("--base", "HEAD", "--format", "markdown").stdout


def test_it_opens_with_the_change_and_what_lies_downstream(repo):
    repo.copy_demo().commit().write({MODEL: repo.read(MODEL).replace("orders.total,", "orders.total as order_total,")})
    lines = summary(repo).splitlines()
    assert lines[4] == (
        "| `fct_orders.total` | `Orders team` "
        "| renamed to `order_total`; still read by model `daily_revenue` of `Finance data` |"
    )
    assert "- model `fct_orders`: its columns change, and `on_schema_change` is `ignore`" in lines
    assert "- `Finance data`: `daily_revenue`; exposure `revenue_dashboard`" in lines
    assert '  n1 --> e0(["revenue_dashboard"])' in lines
    assert any("| `Finance data`, with `Orders team` |" in line for line in lines)


def test_a_harmless_change_is_one_line(repo):
    repo.copy_demo().commit().write({MODEL: "-- One row for each order.\n" + repo.read(MODEL)})
    assert summary(repo) == "**pipelint:** no model, column, task or schedule changes. No new findings.\n"


def test_models_types_tasks_and_clustering_keys(repo):
    kept = "select cast(a as {}) as a\nfrom raw.things\n"
    moved = "select b,\nc,\nd\nfrom raw.others\n"
    files = PROJECT | {"models/kept.sql": kept.format("int"), "models/old.sql": moved}
    table = "create transient table raw.events (day date){};"
    repo.commit(files | {"dags/d.py": dag("EmptyOperator(task_id='a')"), "ddl/t.sql": table.format("")})
    repo.git("rm", "models/old.sql", "models/customers.sql")
    repo.write({"models/kept.sql": kept.format("text"), "models/new.sql": moved, "models/extra.sql": "select 2 as e"})
    repo.write({"dags/d.py": dag("EmptyOperator(task_id='b')").replace("None", "'@daily'")})
    repo.write({"ddl/t.sql": table.format(" cluster by (day)")})
    changes = [tuple(line.split(" | ")[::2]) for line in summary(repo).splitlines()]
    assert set(changes) >= {
        ("| model `customers`", "removed |"),
        ("| model `old`", "renamed to `new` |"),
        ("| model `extra`", "added |"),
        ("| `kept.a`", "retyped from `int` to `text` |"),
        ("| table `raw.events`", "now clustered by `day` |"),
        ("| DAG `daily`", "schedule from none to `@daily`; task `b` added; task `a` removed |"),
    }


def test_findings_of_one_cause_share_a_row(repo):
    readers = {f"models/{name}.sql": "select n from {{ ref('customers') }}" for name in ("a", "b")}
    repo.commit(PROJECT | readers | {"CODEOWNERS": "* @shop"}).write({"models/customers.sql": "select 1 as m"})
    [row] = [line for line in summary(repo).splitlines() if line.startswith("| error")]
    assert "`models/a.sql:1`, `models/b.sql:1`" in row
    assert row.count("@shop") == 1
