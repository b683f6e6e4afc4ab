import pytest
from harness import PROJECT, broken_model, untested_key
from lsp_editor import MODERN, editing

pytestmark = pytest.mark.asyncio

FIX_ALL = "Fix all pipelint findings in this file"
ORDERS = "models/orders.sql"
MERGED = (
    "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='code') }}\nselect code from t\n"
)


def fixes(actions):
    return [action for action in actions.values() if action.is_preferred]


@pytest.mark.parametrize("capabilities", [MODERN, {}])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_a_fix_does_what_the_command_line_does(folder, capabilities, line_end):
    yaml = "# 🙂\nmodels:\n  - name: orders\n    columns:\n      - name: code\n        tests:\n          - unique\n"
    folder.write({**PROJECT, **untested_key("orders"), "models/orders.yml": yaml.replace("\n", line_end)})
    async with editing(folder, capabilities) as editor:
        (fix,) = fixes(await editor.actions("models/orders.yml", "|- name: code"))
        assert [item.code for item in fix.diagnostics] == ["dbt/missing-not-null"]
        editor.apply(fix.edit)
        assert await editor.found() == []
    folder.check("--fix")
    assert editor.buffers["models/orders.yml"] == folder.read("models/orders.yml")


async def test_a_fix_creates_a_file_only_for_a_client_that_can(folder):
    folder.write({**PROJECT, ORDERS: MERGED})
    async with editing(folder, {}) as editor:
        assert fixes(await editor.actions(ORDERS, "|select")) == []
    async with editing(folder) as editor:
        before = await editor.found()
        editor.apply(fixes(await editor.actions(ORDERS, "|select"))[0].edit)
        assert len(await editor.found()) < len(before)


@pytest.mark.parametrize("capabilities", [MODERN, {}])
async def test_fix_all_mends_one_file(folder, capabilities):
    entries = "".join(untested_key(name)[f"models/{name}.yml"].removeprefix("models:\n") for name in "ab")
    files = {**PROJECT, **untested_key("a"), **untested_key("b"), **untested_key("c")}
    folder.write({**files, "models/a.yml": f"models:\n{entries}", "models/b.yml": ""})
    async with editing(folder, capabilities) as editor:
        assert FIX_ALL not in await editor.actions("models/a.yml", "|models:")
        ((title, action),) = (await editor.actions("models/a.yml", "|models:", only=["source.fixAll"])).items()
        assert (title, action.edit is None) == (FIX_ALL, capabilities == MODERN)
        editor.apply((await editor.client.code_action_resolve_async(action)).edit)
        assert await editor.found() == [("dbt/missing-not-null", "models/c.yml")]


async def test_fix_all_takes_as_many_passes_as_it_needs(folder):
    async with editing(folder.write({**PROJECT, ORDERS: MERGED})) as editor:
        assert len(await editor.found()) > 1
        action = (await editor.actions(ORDERS, "|select"))[FIX_ALL]
        editor.apply((await editor.client.code_action_resolve_async(action)).edit)
        assert await editor.found() == []


@pytest.mark.parametrize("where", ["here", "in this file"])
@pytest.mark.parametrize(
    ("name", "marked", "comment"),
    [
        ("analytics/models/finance/monthly_revenue.sql", "|daily_revenues", "-- pipelint: ignore"),
        ("analytics/models/orders/fct_orders.sql", "|cluster_by", "-- pipelint: ignore"),
        ("analytics/models/staging/_staging.yml", "|customer_id", "# pipelint: ignore"),
        ("dags/partner_exports.py", "|.expand", "# pipelint: ignore"),
    ],
)
async def test_a_suppression_silences_its_finding_alone(folder, name, marked, comment, where):
    async with editing(folder.copy_demo()) as editor:
        before = await editor.found()
        action = next(one for title, one in (await editor.actions(name, marked)).items() if title.endswith(where))
        editor.apply(action.edit)
        after = await editor.found()
    rule = action.diagnostics[0].code
    assert comment in editor.buffers[name]
    assert after.count((rule, name)) < before.count((rule, name))
    assert [item for item in after if item[0] != rule] == [item for item in before if item[0] != rule]


async def test_a_syntax_error_is_not_offered_for_suppression(folder):
    async with editing(folder.write({**PROJECT, ORDERS: "select {{ n", "models/b.sql": broken_model()})) as editor:
        assert ("jinja/syntax-error", ORDERS) in await editor.found()
        assert await editor.actions(ORDERS, "{{| n") == {}
