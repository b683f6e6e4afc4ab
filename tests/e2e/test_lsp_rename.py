"""Find references and rename."""

import pytest
from lsp_editor import editing
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio

ORDERS = "models/orders.sql"
DAG = """from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("daily", schedule=None):
    BashOperator(task_id="build", bash_command="dbt build --select orders+ && dbt run-operation tidy")
    SQLExecuteQueryOperator(task_id="send", conn_id="c", sql="select total from marts.orders where total > 0")
    BashOperator(task_id="tell", bash_command="echo {{ ti.xcom_pull(task_ids='send') }}")
"""
FILES = {
    "dbt_project.yml": "name: shop\nmodels:\n  shop:\n    orders:\n      +schema: marts\n",
    "macros/m.sql": "{% macro cents(n) %}{{ n }} / 100{% endmacro %}\n{% macro tidy() %}{{ cents(1) }}{% endmacro %}\n",
    ORDERS: "{{ config(materialized='incremental', unique_key='id') }}\n"
    "select id, {{ cents('amount') }} as total from raw.orders\n"
    "{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}\n",
    "models/refunds.sql": "select id, total from raw.refunds\n",
    "models/net.sql": "with sold as (select id, total from {{ ref('orders') }})\n"
    "select sold.total, r.total as refunded, {{ cents('sold.total') }} as hundreds\n"
    "from sold join {{ ref('refunds') }} as r on r.id = sold.id -- total\n",
    "models/starred.sql": "select * from {{ ref('net') }}\n",
    "models/summed.sql": "select sum(starred.total) as total from {{ ref('starred') }}\n",
    "models/schema.yml": "models:\n  - name: orders\n    columns: [{name: id, tests: [unique, not_null]}]\n"
    "  - name: starred\n    columns: [{name: total, tests: [not_null]}]\n"
    "  - name: refunds\n    columns:\n      - name: id\n"
    "        tests: [{relationships: {to: ref('orders'), field: id}}]\n",
    "dags/daily.py": DAG,
}


def changed(editor):
    return {name: text for name, text in editor.buffers.items() if text != FILES.get(name)}


async def test_a_column_is_renamed_wherever_it_is_passed_on(folder):
    async with editing(folder.write(FILES)) as editor:
        await editor.rename(ORDERS, "as to|tal", "gross")
        assert changed(editor) == {
            ORDERS: FILES[ORDERS].replace("total", "gross"),
            "models/net.sql": FILES["models/net.sql"]
            .replace("id, total", "id, gross")
            .replace("sold.total", "sold.gross"),
            "models/summed.sql": "select sum(starred.gross) as total from {{ ref('starred') }}\n",
            "models/schema.yml": FILES["models/schema.yml"].replace("total", "gross"),
            "dags/daily.py": DAG.replace("select total", "select gross as total").replace("where total", "where gross"),
        }


async def test_a_column_of_a_source_gains_an_alias_and_its_configs_follow(folder):
    async with editing(folder.write(FILES)) as editor:
        await editor.rename("models/schema.yml", "[{name: i|d", "order_id")
        assert editor.text(ORDERS) == (
            FILES[ORDERS]
            .replace("'id'", "'order_id'")
            .replace("select id", "select id as order_id")
            .replace("(id)", "(order_id)")
        )
        assert "r.id = sold.order_id" in editor.text("models/net.sql")
        assert "- name: id\n        tests: [{relationships: {to: ref('orders'), field: order_id" in editor.text(
            "models/schema.yml"
        )


async def test_a_model_is_renamed_with_its_file(folder):
    async with editing(folder.write(FILES)) as editor:
        before = await editor.found()
        await editor.rename("models/net.sql", "ref('or|ders')", "sales")
        assert folder.read("models/sales.sql") == FILES[ORDERS]
        assert changed(editor) == {
            name: FILES[name].replace("orders", "sales")
            for name in ("dbt_project.yml", "models/net.sql", "models/schema.yml", "dags/daily.py")
        }
        assert len(await editor.found()) == len(before)


async def test_a_table_that_qualifies_columns_is_renamed_there(folder):
    async with editing(folder.write(FILES)) as editor:
        await editor.rename("models/summed.sql", "'star|red'", "wide")
        assert editor.text("models/summed.sql") == FILES["models/summed.sql"].replace("starred", "wide")


async def test_a_macro_is_renamed_in_models_macros_and_commands(folder):
    async with editing(folder.write(FILES)) as editor:
        await editor.rename("macros/m.sql", "macro ce|nts", "euros")
        assert changed(editor) == {
            n: FILES[n].replace("cents", "euros") for n in ("macros/m.sql", ORDERS, "models/net.sql")
        }
        await editor.rename("macros/m.sql", "ti|dy", "sweep")
        assert "run-operation sweep" in editor.text("dags/daily.py")


@pytest.mark.parametrize(
    ("more", "name", "reason"),
    [
        ({}, "refunded", "`net` has a column `refunded` already"),
        ({}, "a b", "only letters"),
        ({"models/p.py": "def model(dbt, s):\n    return dbt.ref('net')['total']\n"}, "gross", "(models/p.py:2)"),
        (
            {"models/loop.sql": "select {% for c in ['total'] %}{{ c }} as x{% endfor %} from {{ ref('net') }}"},
            "gross",
            "Jinja writes its name",
        ),
        (
            {"models/arm.sql": "select 1 as x from {{ ref('net') }} {% if false %}where total > 0{% endif %}"},
            "gross",
            "a condition leaves out",
        ),
    ],
)
async def test_a_rename_that_cannot_be_complete_says_why(folder, more, name, reason):
    async with editing(folder.write(FILES | more)) as editor:
        with pytest.raises(JsonRpcException, match="nothing is renamed") as refusal:
            await editor.rename(ORDERS, "as to|tal", name)
        assert reason in refusal.value.message
        assert changed(editor) == {}


async def test_a_computed_ref_stops_the_renaming_of_its_model(folder):
    computed = {"models/c.sql": "select id from {{ ref('ord' ~ 'ers') }}"}
    async with editing(folder.write(FILES | computed)) as editor:
        with pytest.raises(JsonRpcException, match=r"its name is computed here \(models/c.sql:1\)"):
            await editor.rename("models/net.sql", "ref('or|ders')", "sales")


async def test_references_cross_sql_yaml_and_tasks(folder):
    async with editing(folder.write(FILES)) as editor:
        files = [name for name, _ in await editor.references("models/net.sql", "id, to|tal from")]
        assert set(files) >= {"models/net.sql", "models/summed.sql", "models/schema.yml"}
        assert "models/refunds.sql" not in files
        assert ("dags/daily.py", "total") in await editor.references(ORDERS, "as to|tal")
        assert ("dags/daily.py", "orders") in await editor.references("models/net.sql", "'or|ders'")
        assert len(await editor.references("dags/daily.py", 'task_id="se|nd"')) == 2


async def test_definitions_of_columns_tables_and_tasks(folder):
    async with editing(folder.write(FILES)) as editor:
        assert await editor.definition("models/net.sql", "r.to|tal") == [("models/refunds.sql", "total")]
        assert [name for name, _ in await editor.definition("dags/daily.py", "marts.or|ders")] == [ORDERS]
        assert [name for name, _ in await editor.definition("dags/daily.py", "where to|tal")] == [ORDERS]
        assert await editor.definition("dags/daily.py", "task_ids='se|nd'") == [("dags/daily.py", '"send"')]
