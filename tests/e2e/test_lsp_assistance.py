"""Hover on columns and macros, their completion, symbols and the compiled SQL."""

import pytest
from harness import dag
from lsp_editor import editing
from lsprotocol import types

pytestmark = pytest.mark.asyncio

NET = "models/net.sql"
FILES = {
    "dbt_project.yml": "name: shop\n",
    "macros/cents.sql": "{% macro cents(n,\n  places=2) %}{{ n }} / 100{% endmacro %}\n",
    "models/orders.sql": "select id, {{ cents('amount') }} as total from {{ source('web', 'sales') }}\n",
    NET: "with big as (select id as big_id from {{ ref('orders') }})\n"
    "select o.total from {{ ref('orders') }} as o join big b on b.big_id = o.id\n",
    "models/schema.yml": "sources: [{name: web, tables: [{name: sales}]}]\n"
    "macros: [{name: cents, description: Turns cents into euros.}]\n"
    "models:\n  - name: orders\n    columns:\n      - name: total\n        description: With tax.\n"
    "        tests: [not_null]\n",
    "dags/daily.py": dag("EmptyOperator(task_id='load', params={'region': 'eu'})\nTEXT = ''"),
}


async def test_hover_on_a_column_gives_its_origin_tests_description_and_readers(folder):
    async with editing(folder.write(FILES)) as editor:
        assert (await editor.hover("models/orders.sql", "as to|tal")).split("\n\n") == [
            "`total`: column of model `orders`",
            "With tax.",
            "Tests: `not_null`",
            "Comes from:\n- source `web.sales.amount`",
            "Read by:\n- model `net.total`",
        ]


async def test_hover_on_a_macro_gives_its_parameters_and_callers(folder):
    async with editing(folder.write(FILES)) as editor:
        assert (await editor.hover("models/orders.sql", "ce|nts")).split("\n\n") == [
            "`cents(n, places=2)`: macro of `shop`",
            "Turns cents into euros.",
            "Called by:\n- model `orders`",
        ]


@pytest.mark.parametrize(
    ("name", "old", "marked", "expected"),
    [
        (NET, "o.total from", "o.| from", {"id", "total"}),
        (NET, "o.total from", "o.total, b.|\nfrom", {"big_id"}),
        (NET, "o.total from", "{{ ce| from", {"cents"}),
        ("models/schema.yml", "[not_null]\n", "[not_null]\n      - name: |\n", {"id"}),
        ("models/schema.yml", "[not_null]", "[{relationships: {to: ref('net'), field: |}}]", {"total"}),
        ("dags/daily.py", "''", "\"{{ ti.xcom_pull(task_ids='|') }}\"", {"load"}),
        ("dags/daily.py", "''", "'{{ params.| }}'", {"region"}),
    ],
)
async def test_completion(folder, name, old, marked, expected):
    async with editing(folder.write(FILES)) as editor:
        editor.replace(name, old, marked.replace("|", ""))
        assert set(await editor.completions(name, marked)) == expected


async def test_template_variables_are_those_of_the_pinned_airflow(folder):
    async with editing(folder.write(FILES | {"requirements.txt": "apache-airflow==3.1.0\n"})) as editor:
        editor.replace("dags/daily.py", "''", "'{{ d }}'")
        offered = await editor.completions("dags/daily.py", "{{ d|")
        assert "data_interval_start" in offered
        assert "execution_date" not in offered


async def test_symbols_of_a_document_and_of_the_workspace(folder):
    async with editing(folder.write(FILES)) as editor:

        async def names_in(name):
            params = types.DocumentSymbolParams(editor.document(name))
            return [symbol.name for symbol in await editor.client.text_document_document_symbol_async(params)]

        assert await names_in("models/orders.sql") == ["orders", "id", "total"]
        assert await names_in("models/schema.yml") == ["web.sales", "orders", "total"]
        assert await names_in("dags/daily.py") == ["daily", "load"]
        found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("ORD"))
        assert [(symbol.name, editor.name(symbol.location.uri)) for symbol in found] == [
            ("orders", "models/orders.sql")
        ]


async def test_the_compiled_sql_is_that_of_the_buffer(folder):
    async with editing(folder.write(FILES)) as editor:
        editor.replace("macros/cents.sql", "100", "1000")
        request = {"textDocument": {"uri": editor.uri("models/orders.sql")}}
        answer = await editor.client.protocol.send_request_async("pipelint/compiledSql", request)
        assert answer.sql == "select id, amount / 1000 as total from web.sales\n"
