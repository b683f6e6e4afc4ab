"""After any edits, the server's findings are those of a fresh `check`. This is the proof that units are reused rightly.

SEEDS=100 runs more sequences than the usual few.
"""

import json
import os
import random
import re
import shutil

import pytest
from harness import ROOT, Repository
from lsp_editor import MODERN, editing, line_starts

pytestmark = pytest.mark.asyncio

SEEDS = range(int(os.environ.get("SEEDS", "4")))
SEVERITIES = {1: "error", 2: "warning", 4: "note"}
CASES = sorted((ROOT / "fixtures/cases").glob("*/*.txtar"))


def dag(imports, rule):
    return (
        f"from airflow.sdk import DAG, task\n{imports}\n\n@task(trigger_rule={rule})\ndef send(x): ...\n\n"
        "@task\ndef rows(): return [1]\n\nwith DAG('extra', schedule=None):\n    send.expand(x=rows())\n"
    )


# Beside the demo's own files: texts that change the findings of other files. None deletes the file.
VARIANTS = {
    "analytics/models/picked.sql": [
        "select * from {{ ref(var('parent', 'stg_orders')) }}",
        "select order_id, {{ amount() }} from {{ parent() }}",
        "{{ config(enabled=var('on', true)) }} select * from {{ ref('regions') }}",
        "select {{ kit.column() }} from {{ ref('shared') }}",
    ],
    "analytics/models/reader.sql": ["select order_id, total from {{ ref('picked') }}", None],
    "analytics/models/finance/daily_revenues.sql": [
        "select 1 as revenue",
        "select * from {{ ref('monthly_revenue') }}",
        None,
    ],
    "analytics/models/_picked.yml": [
        "models: [{name: picked, columns: [{name: total, tests: [unique]}]}]",
        "models: [{name: picked, config: {enabled: \"{{ var('on', true) }}\"}}]",
        "models: [{name: picked, access: public, config: {materialized: incremental, unique_key: order_id}}]",
        None,
    ],
    "analytics/macros/picking.sql": [
        "{% macro parent() %}{{ ref('stg_orders') }}{% endmacro %}{% macro amount() %}total{% endmacro %}",
        "{% macro parent() %}{{ ref(name()) }}{% endmacro %}{% macro amount() %}{{ from_cents('x') }}{% endmacro %}",
        "\n\n{% macro parent() %}{{ ref('gone') }}{% endmacro %}",
        None,
    ],
    "analytics/macros/naming.sql": ["{% macro name() %}{{ return(var('parent', 'nowhere')) }}{% endmacro %}", None],
    "analytics/seeds/regions.csv": ["order_id,total\n1,2\n", "region\nnorth\n", None],
    "analytics/dbt_project.yml": [
        "name: shop\nprofile: shop\nvars: {parent: stg_customers, 'on': false}\n",
        "name: shop\nprofile: shop\nvars: {shop: {parent: absent}}\nmodels: {shop: {staging: {+enabled: false}}}\n",
        "name: shop\nmodel-paths: [models/staging, models/orders]\n",
        "name: shop\nmacro-paths: [elsewhere]\nmodels: {+materialized: incremental, +unique_key: status}\n",
    ],
    "analytics/packages.yml": [
        "packages: [{local: ../kit}]",
        "packages: [{git: 'https://example.invalid/k.git'}]",
        None,
    ],
    "kit/dbt_project.yml": ["name: kit\n", "name: other\n"],
    "kit/models/shared.sql": ["select 1 as order_id, 2 as total", "select 1 as order_id", None],
    "kit/macros/column.sql": ["{% macro column() %}order_id{% endmacro %}", "{% macro column() %}total{% endmacro %}"],
    "analytics/.dbtignore": ["models/staging/stg_orders.sql\n", "_*.yml\n", None],
    "dags/extra.py": [
        dag("from common.rules import RULE", "RULE"),
        dag("import json, pathlib", "json.loads((pathlib.Path(__file__).parent / 'rule.json').read_text())"),
        dag("from shared_rules import RULE", "RULE"),
    ],
    "dags/common/rules.py": ["RULE = 'always'\n", "RULE = 'all_done'\n", "from common.deeper import RULE\n", None],
    "dags/common/deeper.py": ["RULE = 'always'\n", "\nRULE = 'sometimes'\n", None],
    "plugins/shared_rules.py": ["RULE = 'always'\n", None],
    "dags/rule.json": ['"always"', '"all_done"', None],
    "dags/.airflowignore": ["partner_exports.py\n", "extra.py\n", None],
    "requirements.txt": ["apache-airflow==2.9.3\n", "apache-airflow==3.1.8\ndbt-postgres\n", None],
    ".gitignore": ["finance/\n", "dags/\n", "*.yml\n!dbt_project.yml\n", None],
    ".github/CODEOWNERS": ["* @platform\n", None],
    "pipelint.toml": [
        'ignore = ["dbt/unknown-ref"]\n',
        'exclude = ["dags/partner_*"]\n[dbt.vars]\nparent = "elsewhere"\n',
        '[severity]\n"dbt/missing-not-null" = "error"\n[dbt]\nadapter = "postgres"\n',
        None,
    ],
    "analytics/pipelint.toml": ['select = ["dbt"]\n', None, None],
}


def retyped(text, chance):
    """The text after one slip of the hand: a word, a line or a character changed."""
    words = list(re.finditer(r"\w+", text))
    lines = text.splitlines(keepends=True)
    if not words:
        return text + "x\n"
    word, line, at = chance.choice(words), chance.randrange(len(lines)), chance.randrange(len(text))
    return chance.choice(
        [
            text[: word.start()] + chance.choice(words)[0] + text[word.end() :],
            text[: word.end()] + "x" + text[word.end() :],
            "".join(lines[:line] + lines[line + 1 :]),
            "".join(lines[: line + 1] + lines[line:]),
            text[:at] + chance.choice(["", "🙂", "'", " "]) + text[at + 1 :],
            "\n" + text,
        ]
    )


def files_in(folder):
    paths = [path for path in sorted(folder.path.rglob("*")) if path.is_file()]
    return [path.relative_to(folder.path).as_posix() for path in paths if ".git" not in path.parts]


class Session:
    def __init__(self, editor, chance, mirror):
        self.editor, self.chance, self.mirror = editor, chance, mirror
        self.history = []
        self.results = set()

    def put(self, name, text):
        """Change a file in a buffer or on disk, as chance has it."""
        editor = self.editor
        if text is not None and self.chance.random() < 0.6:
            old = editor.text(name)
            same = len(os.path.commonprefix([old, text]).removesuffix("\r"))
            editor.splice(name, same, len(old), text[same:])
            self.history.append(("type", name, text))
            return
        if name in editor.buffers:
            editor.close(name)
        if text is None:
            (editor.repository.path / name).unlink(missing_ok=True)
        else:
            editor.repository.write({name: text})
        editor.notice(name)
        self.history.append(("write", name, text))

    def leave_a_buffer(self):
        if self.editor.buffers:
            name = self.chance.choice(sorted(self.editor.buffers))
            action = self.chance.choice([self.editor.save, self.editor.close])
            action(name)
            self.history.append((action.__name__, name))

    async def slip_and_undo(self):
        name = self.chance.choice(files_in(self.editor.repository) or ["models/new.sql"])
        before = self.editor.text(name)
        self.put(name, None if self.chance.random() < 0.15 else retyped(before, self.chance))
        await self.compare()
        if self.chance.random() < 0.85:
            self.put(name, before)

    def place(self, name, where):
        def point(position):
            start = line_starts(self.editor.text(name))[position.line]
            return position.line + 1, self.editor.offset(name, position) - start + 1

        return (name, *point(where.start), *point(where.end))

    def as_shown(self, name, item):
        related = [
            (self.place(self.editor.name(one.location.uri), one.location.range), one.message)
            for one in item.related_information or []
        ]
        message, advice = item.message.partition("\n")[0], item.message.rpartition("\nhelp: ")[2]
        return self.place(name, item.range), item.code, SEVERITIES[item.severity], message, advice, related

    @staticmethod
    def as_checked(finding):
        def place(one):
            return tuple(one[key] for key in ("path", "line", "column", "end_line", "end_column"))

        related = [(place(one), one["message"]) for one in finding["related"]]
        return place(finding), finding["rule"], finding["severity"], finding["message"], finding["help"], related

    async def compare(self):
        diagnostics = await self.editor.diagnostics()
        shown = sorted(self.as_shown(name, item) for name, items in diagnostics.items() for item in items if item.code)
        shutil.rmtree(self.mirror.path)
        shutil.copytree(self.editor.repository.path, self.mirror.path)
        done = self.mirror.write(self.editor.buffers).check("--format", "json")
        assert done.returncode in (0, 1, 2)
        assert "internal error" not in done.stderr
        fresh = [] if done.returncode == 2 else sorted(map(self.as_checked, json.loads(done.stdout)["findings"]))
        assert shown == fresh, f"after {self.history[-4:]}"
        self.results.add(repr(fresh))


def start(editor, seed, tmp_path):
    (editor.repository.path / ".git").mkdir()
    return Session(editor, random.Random(seed), Repository(tmp_path / "mirror"))


def capabilities(seed):
    return {**MODERN, "general": {"positionEncodings": ["utf-8" if seed % 2 else "utf-16"]}}


@pytest.mark.parametrize("seed", SEEDS)
async def test_edits_to_the_demo(folder, tmp_path, seed):
    originals = {name: folder.read(name) for name in files_in(folder.copy_demo())}
    folder.write({name: texts[0] for name, texts in VARIANTS.items() if None not in texts and name not in originals})
    async with editing(folder, capabilities(seed)) as editor:
        session = start(editor, seed, tmp_path)
        chance = session.chance
        for _ in range(40):
            for name in chance.sample(sorted(VARIANTS), chance.choice([1, 1, 3])):
                session.put(
                    name, chance.choice(VARIANTS[name] + [originals[name]] * 3 if name in originals else VARIANTS[name])
                )
            await session.compare()
            await session.slip_and_undo()
            session.leave_a_buffer()
        await session.compare()
    assert len(session.results) > 10


def files_of_case(path):
    parts = re.split(r"^-- (.+) --\n", path.read_text(errors="replace"), flags=re.MULTILINE)[1:]
    return {name: text for name, text in zip(parts[::2], parts[1::2], strict=True) if ":" not in name}


@pytest.mark.parametrize("seed", SEEDS)
async def test_switching_between_cases(folder, tmp_path, seed):
    """Cases cover every rule, and neighbours share file names, as the branches of a repository do."""
    async with editing(folder, capabilities(seed)) as editor:
        session = start(editor, seed, tmp_path)
        starts = session.chance.sample(range(len(CASES) - 1), 8)
        for case in (CASES[start + step] for start in starts for step in (0, 1)):
            files = files_of_case(case)
            for name in sorted({*files_in(folder), *editor.buffers, *files}):
                session.put(name, files.get(name))
            for name in list(editor.buffers):
                editor.save(name)
            await session.compare()
            for _ in range(3):
                await session.slip_and_undo()
    assert len(session.results) > 5
