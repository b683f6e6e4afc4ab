import pytest
from lsp_editor import editing

pytestmark = pytest.mark.asyncio

FILES = {
    "shop/dbt_project.yml": "name: shop\n",
    "shop/packages.yml": "packages:\n  - local: ../kit\n",
    "shop/dependencies.yml": "projects:\n  - name: finance\n",
    "shop/seeds/countries.csv": "code,name\n",
    "shop/macros/cents.sql": "{% macro cents(n) %}{{ n }} / 100{% endmacro %}\n"
    "{% macro latest() %}select {{ cents('x') }} as x from {{ ref('customers') }}{% endmacro %}\n"
    "{% test positive(model, column_name) %}select 1{% endtest %}\n",
    "shop/models/customers.sql": "select id, email from {{ source('web', 'accounts') }}\n",
    "shop/models/orders.sql": "{{ config(materialized='table') }}\n"
    "select id, customer_id, {{ cents('total') }} as total, {{ kit.today() }} as day, cents(1) as c\n"
    "from {{ ref('customers') }}, {{ ref('finance', 'ledger') }}, {{ ref('prices', v=1) }}, {{ ref('countries') }}\n",
    "shop/models/looped.sql": "{% for name in ['orders', 'customers'] %}select id from {{ ref(name) }}{% endfor %}\n",
    "shop/models/opaque.sql": "select * from {{ source('web', 'accounts') }}\n",
    "shop/models/scored.py": 'def model(dbt, session):\n    return dbt.ref("orders")\n',
    "shop/models/prices_v1.sql": "select 1 as price\n",
    "shop/models/prices_v2.sql": "select 2 as price\n",
    "shop/models/schema.yml": """
sources:
  - name: web
    tables:
      - name: accounts
        columns: [{name: id, tests: [unique]}]
      - name: visits
models:
  - name: prices
    versions: [{v: 1}, {v: 2}]
  - name: orders
    description: "One row an order. ![x](https://example.invalid/x.png)"
    columns:
      - name: id
        tests: [unique, not_null]
      - name: total
        tests: [positive]
      - name: customer_id
        tests:
          - relationships: {to: ref('customers'), field: id}
""",
    "kit/dbt_project.yml": "name: kit\n",
    "kit/macros/today.sql": "{% macro today() %}current_date{% endmacro %}\n",
    "finance/dbt_project.yml": "name: finance\n",
    "finance/models/ledger.sql": "{{ config(access='public') }}\nselect 1 as entry\n",
    "finance/models/drafts.sql": "select 1 as entry\n",
}
ORDERS = "shop/models/orders.sql"
SCHEMA = "shop/models/schema.yml"
CUSTOMERS = ("shop/models/customers.sql", "")
CENTS = ("shop/macros/cents.sql", "cents")


async def test_definitions(folder):
    expected = {
        (ORDERS, "ref('cust|omers')"): [CUSTOMERS],
        (ORDERS, "r|ef('customers')"): [CUSTOMERS],
        (ORDERS, "'led|ger'"): [("finance/models/ledger.sql", "")],
        (ORDERS, "'pri|ces'"): [("shop/models/prices_v1.sql", "")],
        (ORDERS, "'coun|tries'"): [("shop/seeds/countries.csv", "")],
        (ORDERS, "{{ ce|nts("): [CENTS],
        (ORDERS, "kit.to|day"): [("kit/macros/today.sql", "today")],
        (ORDERS, "ce|nts(1)"): [],
        (ORDERS, "sel|ect"): [],
        ("shop/models/customers.sql", "'acc|ounts'"): [(SCHEMA, "accounts")],
        ("shop/models/looped.sql", "ref(na|me)"): [(ORDERS, ""), CUSTOMERS],
        ("shop/models/scored.py", '"ord|ers"'): [(ORDERS, "")],
        ("shop/macros/cents.sql", "{{ c|ents('x')"): [CENTS],
        ("shop/macros/cents.sql", "'cust|omers'"): [CUSTOMERS],
        (SCHEMA, "name: ord|ers"): [(ORDERS, "")],
        (SCHEMA, "name: pri|ces"): [("shop/models/prices_v1.sql", ""), ("shop/models/prices_v2.sql", "")],
        (SCHEMA, "name: cust|omer_id"): [(ORDERS, "customer_id")],
        (SCHEMA, "ref('cust|omers')"): [CUSTOMERS],
        (SCHEMA, "posi|tive"): [("shop/macros/cents.sql", "positive")],
    }
    async with editing(folder.write(FILES)) as editor:
        assert {place: await editor.definition(*place) for place in expected} == expected


async def test_a_definition_is_found_in_a_broken_file(folder):
    async with editing(folder.write(FILES)) as editor:
        editor.replace(ORDERS, "'countries') }}", "'countries') }} {% if")
        assert await editor.definition(ORDERS, "ref('cust|omers')") == [CUSTOMERS]


async def test_hover_shows_columns_tests_and_materialization(folder):
    async with editing(folder.write(FILES)) as editor:
        card = await editor.hover(SCHEMA, "name: ord|ers")
        assert card == await editor.hover("shop/models/scored.py", '"ord|ers"') == await editor.hover(ORDERS, "con|fig")
        assert card.splitlines() == [
            "`orders`: model, materialized as table",
            "",
            "One row an order. `![x](https://example.invalid/x.png)`",
            "",
            "Columns:",
            "- `id`: `unique`, `not_null`",
            "- `customer_id`: `relationships` to `customers`",
            "- `total`: `positive`",
            "- `day`",
            "- `c`",
        ]
        assert "- `id`: `unique`" in await editor.hover("shop/models/customers.sql", "'acc|ounts'")
        assert await editor.hover(ORDERS, "sel|ect") is None


async def test_hover_says_why_a_model_was_not_analysed(folder):
    async with editing(folder.write(FILES), {}) as editor:
        assert "Not fully analysed:\n- " in await editor.hover("shop/models/opaque.sql", "|select")
        editor.replace("shop/models/customers.sql", "}}", "")
        card = await editor.hover(ORDERS, "ref('cust|omers')")
        assert card.startswith("customers: model")
        assert "its file has a syntax error" in card


async def test_completion(folder):
    nodes = ["countries", "customers", "looped", "opaque", "orders", "prices", "scored"]
    expected = {
        "select * from {{ ref('|": nodes,
        'select * from {{ ref("cus|") }}': nodes,
        "{{ ref(|) }}": nodes,
        "{{ ref('finance', '|') }}": ["ledger"],
        "{{ source('|": ["web"],
        "{{ source(\n  'web',\n  '|'\n) }}": ["accounts", "visits"],
        "{{ source('shop', '|": [],
        "{{ ref('prices', v=|": [],
        "{{ ref('orders')| }}": [],
        "{{ ref('orders'|) }}": [],
        "select xref('|": [],
    }
    async with editing(folder.write(FILES)) as editor:
        for marked, names in expected.items():
            editor.splice(ORDERS, 0, len(editor.text(ORDERS)), marked.replace("|", ""))
            assert list(await editor.completions(ORDERS, marked)) == names, marked


@pytest.mark.parametrize("marked", ["{{ ref('cu|tsomers') }}", "{{ ref(cu|) }}", "{{ ref(|) }}"])
async def test_a_completion_replaces_the_whole_name(folder, marked):
    async with editing(folder.write(FILES)) as editor:
        editor.open(ORDERS, marked.replace("|", ""))
        edit = (await editor.completions(ORDERS, marked))["customers"].text_edit
        editor.splice(
            ORDERS, editor.offset(ORDERS, edit.range.start), editor.offset(ORDERS, edit.range.end), edit.new_text
        )
        assert editor.text(ORDERS) == "{{ ref('customers') }}"


async def test_a_new_yaml_entry_is_offered_the_models_that_have_none(folder):
    async with editing(folder.write(FILES)) as editor:
        editor.replace(SCHEMA, "  - name: orders", "  - name: zz\n  - name: orders")
        assert list(await editor.completions(SCHEMA, "name: zz|")) == ["customers", "looped", "opaque", "scored"]
        assert list(await editor.completions(SCHEMA, "name: tot|al")) == ["c", "day", "total"]
        assert await editor.completions(SCHEMA, "name: w|eb") == {}
