import re
import shutil

import pytest
from harness import PROJECT, Repository, broken_model, untested_key
from lsp_editor import MODERN, editing
from lsprotocol import types
from pytest_lsp import client_capabilities

pytestmark = pytest.mark.asyncio

ORDERS = "models/orders.sql"
BROKEN = {**PROJECT, ORDERS: broken_model()}
UNKNOWN_REF = [("dbt/unknown-ref", ORDERS)]
PULLING = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


@pytest.mark.parametrize("client", ["visual-studio-code", "neovim@v0.9.1", "emacs"])
async def test_findings_of_closed_files_arrive_unasked(folder, client):
    async with editing(folder.write(BROKEN), client_capabilities(client)) as editor:
        await editor.until(lambda: editor.client.diagnostics.get(editor.uri(ORDERS)))


async def test_a_diagnostic_carries_all_of_its_finding(folder):
    findings = folder.copy_demo().report()["findings"]
    assert any(finding["related"] for finding in findings)
    async with editing(folder) as editor:
        items = [item for name, items in sorted((await editor.diagnostics()).items()) for item in items]
    assert len(items) == len(findings)
    for item, finding in zip(items, findings, strict=True):
        assert (item.source, item.code) == ("pipelint", finding["rule"])
        assert item.severity == {"error": 1, "warning": 2, "note": 4}[finding["severity"]]
        assert item.message.startswith(finding["message"])
        assert item.message.endswith(f"help: {finding['help']}")
        assert [(editor.name(one.location.uri), one.message) for one in item.related_information or []] == [
            (one["path"], one["message"]) for one in finding["related"]
        ]


async def test_the_editor_sees_all_that_git_tracks(repo):
    repo.commit(BROKEN | {"models/near/a.sql": broken_model("b"), "models/far/b.sql": "select 1 as n\n"})
    repo.commit({".gitignore": "orders.sql\n"}).git("sparse-checkout", "set", "models/near")
    async with editing(repo) as editor:
        assert [name for name, items in (await editor.diagnostics()).items() if items] == [ORDERS]


async def test_notes_are_hints(folder):
    folder.write({**BROKEN, "pipelint.toml": '[severity]\n"dbt/unknown-ref" = "note"\n'})
    async with editing(folder) as editor:
        assert (await editor.diagnostics())[ORDERS][0].severity == types.DiagnosticSeverity.Hint


async def test_an_unsaved_buffer_counts_until_it_is_closed(folder):
    async with editing(folder.write(BROKEN)) as editor:
        editor.replace(ORDERS, "missing", "customers")
        assert await editor.found() == []
        editor.close(ORDERS)
        assert await editor.found() == UNKNOWN_REF
        editor.replace(ORDERS, "missing", "customers")
        editor.save(ORDERS)
        editor.close(ORDERS)
        assert await editor.found() == []


async def test_a_file_that_was_never_saved_is_part_of_the_project(folder):
    async with editing(folder.write(BROKEN)) as editor:
        editor.open("models/new/missing.sql", "select 1 as n")
        assert await editor.found() == []


async def test_a_test_added_in_yaml_clears_the_warning_in_sql(folder):
    sql = (
        "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='code') }}\nselect code from t"
    )
    folder.write({**PROJECT, ORDERS: sql, "models/schema.yml": "models:\n  - name: orders\n"})
    async with editing(folder) as editor:
        assert ("dbt/missing-not-null", ORDERS) in await editor.found()
        editor.replace(
            "models/schema.yml", "orders\n", "orders\n    columns: [{name: code, tests: [unique, not_null]}]\n"
        )
        assert await editor.found() == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["-- 🙂\n", "\ufeff"])
async def test_positions_follow_the_encoding(folder, encoding, line_end, start):
    text = f"{start}select '🙂é🙂', n from {{{{ ref('customers') }}}}\n".replace("\n", line_end)
    async with editing(folder.write(PROJECT), {"general": {"positionEncodings": [encoding]}}) as editor:
        assert editor.server.position_encoding == encoding
        editor.open(ORDERS, text)
        assert await editor.definition(ORDERS, "|ref(") == [("models/customers.sql", "")]
        editor.replace(ORDERS, "customers", "client🙂")
        (item,) = (await editor.diagnostics())[ORDERS]
        assert "`client🙂`" in item.message
        assert editor.slice(ORDERS, item.range) in ("'client🙂'", "ref('client🙂')")


async def test_uris_are_percent_encoded(tmp_path):
    name = "models/größe #1 100%.sql"
    async with editing(Repository(tmp_path / "my shop+é").write({**PROJECT, name: broken_model()})) as editor:
        assert await editor.found() == [("dbt/unknown-ref", name)]
        assert list(editor.client.diagnostics) == [editor.uri(name)]
        editor.replace(name, "missing", "customers")
        assert await editor.found() == []


async def test_a_folder_reached_through_a_link_keeps_its_spelling(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder.write(BROKEN).path)
    async with editing(Repository(tmp_path / "link")) as editor:
        assert await editor.found() == UNKNOWN_REF
        editor.replace(ORDERS, "missing", "customers")
        assert await editor.found() == []


@pytest.mark.parametrize("is_monorepo", [True, False])
async def test_folders_come_and_go(folder, is_monorepo):
    if is_monorepo:
        folder.git("init")
    folder.write({f"{project}/{name}": text for project in "abc" for name, text in BROKEN.items()})
    async with editing(folder, folders=["a", "b"]) as editor:
        assert [name for _, name in await editor.found()] == [f"a/{ORDERS}", f"b/{ORDERS}"]
        added, removed = ([types.WorkspaceFolder(editor.uri(name), name)] for name in "ca")
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        assert [name for _, name in await editor.found()] == [f"b/{ORDERS}", f"c/{ORDERS}"]


async def test_a_repository_inside_another_is_reported_once(repo):
    Repository(repo.path / "inner").write(BROKEN).git("init")
    async with editing(repo, folders=["", "inner"]) as editor:
        assert await editor.found() == [("dbt/unknown-ref", f"inner/{ORDERS}")]


async def test_settings_above_the_folder_apply(repo):
    repo.write({f"shop/{name}": text for name, text in BROKEN.items()})
    async with editing(repo.write({"pipelint.toml": 'ignore = ["dbt"]\n'}), folders=["shop"]) as editor:
        assert await editor.found() == []
        editor.replace("pipelint.toml", "dbt", "yaml")
        assert await editor.found() == [("dbt/unknown-ref", f"shop/{ORDERS}")]


async def test_without_folders_an_open_file_brings_its_workspace(folder):
    async with editing(folder.write(BROKEN), folders=[]) as editor:
        assert await editor.found() == []
        editor.open("models/customers.sql")
        assert await editor.found() == UNKNOWN_REF
        editor.close("models/customers.sql")
        assert await editor.found() == []


async def test_a_branch_switch_takes_effect(repo):
    repo.commit(BROKEN).git("switch", "--create", "mended")
    repo.commit({"models/new/missing.sql": "select 1 as n"})
    async with editing(repo) as editor:
        assert await editor.found() == []
        assert [entry.method for entry in editor.registrations] == ["workspace/didChangeWatchedFiles"]
        repo.git("switch", "main")
        editor.notice("models/new")
        assert await editor.found() == UNKNOWN_REF


async def test_the_disk_is_followed_for_a_client_that_watches_nothing(folder):
    async with editing(folder.write(BROKEN), {}) as editor:
        assert await editor.found() == UNKNOWN_REF
        folder.write({"models/missing.sql": "select 1 as n"})
        await editor.until(lambda: not editor.client.diagnostics[editor.uri(ORDERS)])
        assert editor.registrations == []


async def test_a_deleted_folder_takes_its_findings_along(folder):
    async with editing(folder.write(BROKEN)) as editor:
        assert await editor.found() == UNKNOWN_REF
        shutil.rmtree(folder.path)
        editor.notice("")
        assert await editor.found() == []


async def test_broken_settings_give_one_message_and_recover(folder):
    async with editing(folder.write({**BROKEN, "pipelint.toml": "\nignroe = []\n"})) as editor:
        for typo in ("ignroe", "ignro", "ignr"):
            ((name, (item,)),) = (await editor.diagnostics()).items()
            assert (name, item.range.start.line) == ("pipelint.toml", 1)
            assert typo in item.message
            editor.replace("pipelint.toml", typo, typo[:-1])
        editor.replace("pipelint.toml", "ign", "ignore")
        assert await editor.found() == UNKNOWN_REF
        (message,) = editor.client.messages
        assert "pipelint.toml:2" in message.message


@pytest.mark.parametrize(
    ("name", "old", "new", "rule"),
    [
        ("analytics/models/staging/stg_orders.sql", "'orders') }}", "'ord", "jinja/syntax-error"),
        ("analytics/macros/from_cents.sql", "{%- endmacro %}", "{%- endma", "jinja/syntax-error"),
        ("analytics/models/staging/_staging.yml", "- unique", "- [uni", "yaml/syntax-error"),
        ("analytics/dbt_project.yml", "+group: orders", "+group: 'ord", "yaml/syntax-error"),
        ("dags/common/defaults.py", "minutes=5)}", "minutes=", "python/syntax-error"),
        ("dags/refresh_orders.py", "def dbt(verb, selection):", "def dbt(verb, sel", "python/syntax-error"),
    ],
)
async def test_half_typed_code_gives_its_one_error(folder, name, old, new, rule):
    async with editing(folder.copy_demo()) as editor:
        before = await editor.found()
        editor.replace(name, old, new)
        assert [item for item in await editor.found() if item not in before] == [(rule, name)]


async def test_only_what_an_edit_affects_is_analysed_again(folder):
    for number in range(150):
        folder.write(untested_key(f"m{number}"))
    async with editing(folder.write(PROJECT), trace=types.TraceValue.Messages) as editor:
        editor.open("models/m7.sql")
        await editor.diagnostics()
        editor.client.diagnostics.clear()
        editor.replace("models/m7.sql", "raw.things", "raw.others")
        await editor.diagnostics()
        first, *_, last = (int(re.search(r"computing ([\d,]+)", line)[1].replace(",", "")) for line in editor.traces)
        assert first > 300
        assert last < 60  # the two files, and each rule once
        assert set(editor.client.diagnostics) <= {editor.uri("models/m7.sql"), editor.uri("models/m7.yml")}


async def pull(editor, name, previous=None):
    params = types.DocumentDiagnosticParams(editor.document(name), previous_result_id=previous)
    return await editor.client.text_document_diagnostic_async(params)


async def test_a_client_that_pulls_gets_each_finding_once(folder):
    async with editing(folder.write(BROKEN), PULLING) as editor:
        assert editor.server.diagnostic_provider.inter_file_dependencies
        editor.open(ORDERS)
        report = await pull(editor, ORDERS)
        assert [item.code for item in report.items] == ["dbt/unknown-ref"]
        assert await editor.found() == []
        assert (await pull(editor, ORDERS, report.result_id)).kind == "unchanged"

        editor.open("models/missing.sql", "select 1 as n")
        await editor.until(lambda: editor.client.diagnostic_refresh_count == 1)
        assert list((await pull(editor, ORDERS, report.result_id)).items) == []

        editor.close("models/missing.sql")
        editor.close(ORDERS)
        assert await editor.found() == UNKNOWN_REF


@pytest.mark.parametrize(
    ("capabilities", "name"), [(MODERN, "other"), ({"textDocument": {"diagnostic": {}}}, "Neovim")]
)
async def test_pulling_is_offered_only_where_it_stays_current(folder, capabilities, name):
    async with editing(folder, capabilities, client_info=types.ClientInfo(name)) as editor:
        assert editor.server.diagnostic_provider is None
