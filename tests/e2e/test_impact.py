"""`pipelint impact`."""

import json

import pytest
from harness import Repository

FILES = {
    "dbt_project.yml": "name: shop\n",
    "macros/money.sql": "{% macro cents(n) %}{{ n }} / 100{% endmacro %}\n"
    "{% macro euros(n) %}round({{ cents(n) }}, 2){% endmacro %}\n",
    "models/orders.sql": "select id, customer_id, {{ euros('cents') }} as total from {{ source('web', 'orders') }}\n",
    "models/all_orders.sql": "select * from {{ ref('orders') }}\n",
    "models/revenue.sql": "select sum(total) as revenue from {{ ref('all_orders') }}\n",
    "models/large.sql": "select id\nfrom {{ ref('orders') }}\nwhere total > 100\n",
    "models/buyers.sql": "select customer_id from {{ ref('orders') }}\n",
    "models/scored.py": "def model(dbt, session):\n    return dbt.ref('orders')\n",
    "models/schema.yml": """
sources: [{name: web, tables: [{name: orders}]}]
models:
  - name: orders
    config: {meta: {owner: Sales}}
    columns: [{name: total, tests: [not_null]}, {name: id, tests: [unique]}]
exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('revenue')"]}]
""",
}


def reached(folder, *arguments):
    done = folder.pipelint("impact", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return {(item["name"], item["column"], item["tie"]) for item in json.loads(done.stdout)["items"][1:]}


def test_a_column_is_followed_through_a_star_and_a_filter_is_told_apart(folder):
    assert reached(folder.write(FILES), "orders.TOTAL") == {
        ("all_orders", "total", "star"),
        ("revenue", "revenue", "selects"),
        ("board", None, "may-use"),
        ("large", None, "filters"),
        ("scored", "total", "may-use"),
        ("not_null_orders_total", None, "tests"),
    }


def test_the_tree_gives_places_owners_and_where_knowledge_ends(folder):
    lines = folder.write(FILES).pipelint("impact", "orders.total").stdout.splitlines()
    assert lines[0] == "model orders.total  models/orders.sql:1  (Sales)"
    assert "├─ model large, only in a join or a filter  models/large.sql:3" in lines
    assert any("the columns of model scored are not all traced" in line for line in lines)


def test_depth_cuts_the_tree_and_says_so(folder):
    assert reached(folder.write(FILES), "web.orders", "--depth", "1") == {("orders", None, "reads")}
    assert "More lies beyond --depth" in folder.pipelint("impact", "web.orders", "--depth", "1").stdout


def test_a_macro_leads_through_its_callers(folder):
    assert reached(folder.write(FILES), "cents", "--depth", "1") == {
        ("euros", None, "calls"),
        ("orders", None, "calls"),
    }


def test_upstream_ends_at_the_table_and_names_the_jobs(folder):
    found = reached(folder.copy_demo(), "daily_revenue.revenue", "--upstream")
    assert ("raw.storefront.orders", "total_cents", "reads") in found
    assert ("refresh_orders (96 times a day)", None, "writes") in found


def test_tasks_and_views_read_too(folder):
    dag = (
        "from airflow import DAG\nfrom airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator\n"
        "with DAG('daily', schedule=None):\n"
        "    SQLExecuteQueryOperator(task_id='send', conn_id='c', sql='select big from ops.large_orders')\n"
    )
    view = "create transient table ops.t (n int);\n"
    view += "create view ops.large_orders as select total as big from marts.orders;\n"
    orders = "{{ config(schema='marts') }}" + FILES["models/orders.sql"]
    found = reached(
        folder.write(FILES | {"dags/daily.py": dag, "ddl/views.sql": view, "models/orders.sql": orders}), "orders.total"
    )
    assert {("ops.large_orders", "big", "selects"), ("send of DAG daily", None, "selects")} <= found


def test_a_consumer_checkout_is_searched(folder, tmp_path):
    other = {"dbt_project.yml": "name: bi\n", "dependencies.yml": "projects: [{name: shop}]\n"}
    Repository(tmp_path / "bi").write(other | {"models/sums.sql": "select total from {{ ref('shop', 'orders') }}"})
    assert ("sums", "total", "selects") in reached(folder.write(FILES), "orders.total", "--consumer", tmp_path / "bi")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ordrs", "did you mean `orders`?"),
        ("orders.totl", "model `orders` has no column `totl`; did you mean `total`?"),
        ("cents", "`model:shop.cents` or `macro:shop.cents`"),
    ],
)
def test_an_unknown_or_ambiguous_name_gives_candidates(folder, name, message):
    done = folder.write(FILES | {"models/cents.sql": "select 1 as n"}).pipelint("impact", name)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert folder.pipelint("impact", "macro:shop.cents").returncode == 0


def test_names_stay_text(folder):
    folder.write(FILES | {"models/a\x1b[2J<b>@c.sql": "select id from {{ ref('buyers') }}"})
    assert "\x1b" not in folder.pipelint("impact", "buyers").stdout
    assert "`a␛[2J<b>@c`" in folder.pipelint("impact", "buyers", "--format", "markdown").stdout


def test_a_route_is_followed_from_and_to_its_operational_table(folder):
    def names(*words):
        done = folder.copy_demo().pipelint("impact", *words, "--format", "json")
        return [item["name"] for item in json.loads(done.stdout)["items"]]

    way = ["shop.customers", "storefront.shop.customers", "to-snowflake", "storefront.customers", "stg_customers"]
    assert names("shop.customers.country_code")[:5] == way
    assert "stg_customers" not in names("shop.customers.email")
    assert "shop.customers" in names("stg_customers", "--upstream")
