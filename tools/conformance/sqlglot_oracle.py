"""A second opinion on a dbt project's columns, from Jinja2 and sqlglot. It shares no code with pipelint.

A model is judged only when it renders without deciding anything on an unknown value, and sqlglot
names all its columns. Packages are opaque, and vars have their defaults.
"""

import csv
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2
import sqlglot
import yaml
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

OPAQUE = "opaque_value"
MACRO = re.compile(r"\{%-?\s*macro\s+(\w+).*?\{%-?\s*endmacro\s*-?%\}", re.DOTALL)
JINJA_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


class Opaque(jinja2.ChainableUndefined):
    """What a package's macro or the warehouse would give. It prints, but decides nothing."""

    def __call__(self, *arguments: Any, **keywords: Any) -> "Opaque":  # type: ignore[override]
        return self

    def __str__(self) -> str:
        return OPAQUE

    def refuse(self, *arguments: Any) -> NoReturn:
        raise jinja2.UndefinedError("a decision on an unknown value")

    __bool__ = __iter__ = __len__ = __eq__ = __ne__ = refuse
    __hash__ = jinja2.Undefined.__hash__


class MacroReturn(Exception):
    pass


def macro_return(value: Any) -> NoReturn:
    raise MacroReturn(value)


def table_of(model: str) -> str:
    return "ref_" + re.sub(r"\W", "_", model).lower()


@dataclass
class Verdict:
    columns: list[str]
    reads: set[tuple[str, str]] = field(default_factory=set)  # (model, column), for each column that it names
    ctes: list[str] = field(default_factory=list)
    tables: set[str] = field(default_factory=set)  # those that are no CTE
    query: exp.Expr | None = None  # with every column qualified
    parents: dict[str, str] = field(default_factory=dict)  # the models that it refs, by their tables


class Oracle:
    def __init__(self, folder: Path, dialect: str) -> None:
        self.dialect = dialect
        settings = yaml.safe_load((folder / "dbt_project.yml").read_text())

        def files(key: str, default: str, pattern: str) -> list[Path]:
            return sorted(path for root in settings.get(key, [default]) for path in (folder / root).rglob(pattern))

        self.models = {path.stem: path for path in files("model-paths", "models", "*.sql")}
        self.verdicts: dict[str, Verdict | None] = {}
        for seed in files("seed-paths", "seeds", "*.csv"):
            with seed.open(encoding="utf-8-sig", errors="replace") as rows:
                self.verdicts[seed.stem] = Verdict([name.lower() for name in next(csv.reader(rows), [])])

        variables = settings.get("vars") or {}
        variables = {**variables, **(variables.get(settings["name"]) or {})}
        self.parents: list[str] = []
        self.jinja = jinja2.Environment(undefined=Opaque, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
        self.jinja.globals.update(self.dbt_context(variables))
        own: dict[str, Any] = {}
        for path in files("macro-paths", "macros", "*.sql"):
            for found in MACRO.finditer(JINJA_COMMENT.sub("", path.read_text())):
                own[found[1]] = self.lazy_macro(found[1], found[0])
        self.jinja.globals.update({**own, settings["name"]: SimpleNamespace(**own)})

    def dbt_context(self, variables: dict[str, Any]) -> dict[str, Any]:
        def ref(*names: str, **version: Any) -> str:
            self.parents.append(names[-1])
            return table_of(names[-1])

        def dispatch(name: str, *namespace: Any, **keywords: Any) -> Any:
            known = self.jinja.globals
            return known.get(f"{self.dialect}__{name}") or known.get(f"default__{name}") or Opaque()

        return {
            "ref": ref,
            "source": lambda source, table: "source_" + table_of(f"{source}_{table}"),
            "this": "this_table",
            "config": lambda *arguments, **keywords: "",
            "log": lambda *arguments, **keywords: "",
            "var": lambda name, default=None: variables.get(name, default),
            "env_var": lambda name, default=OPAQUE: default,
            "is_incremental": lambda: False,
            "execute": True,
            "target": {"name": "prod", "type": self.dialect, "schema": "prod"},
            "adapter": {"dispatch": dispatch},
            "return": macro_return,
        }

    def lazy_macro(self, name: str, source: str) -> Callable[..., Any]:
        compiled: list[Any] = []

        def call(*arguments: Any, **keywords: Any) -> Any:
            if not compiled:
                compiled.append(getattr(self.jinja.from_string(source).module, name))
            try:
                return compiled[0](*arguments, **keywords)
            except MacroReturn as result:
                return result.args[0]

        return call

    def verdict(self, model: str) -> Verdict | None:
        if model not in self.verdicts:
            self.verdicts[model] = None  # in case of a cycle
            if model in self.models:
                self.verdicts[model] = self.judge(self.models[model].read_text())
        return self.verdicts[model]

    def judge(self, template: str) -> Verdict | None:
        self.parents = []
        try:
            query = sqlglot.parse_one(self.jinja.from_string(template).render(), read=self.dialect)
        except Exception:  # a template may raise anything
            return None
        parents = {table_of(name): name for name in self.parents}
        known = {table: self.verdict(name) for table, name in parents.items()}
        schema: dict[str, object] = {
            table: dict.fromkeys(verdict.columns, "unknown") for table, verdict in known.items() if verdict
        }
        if not isinstance(query, exp.Query) or has_opaque_items(query):
            return None
        for column in query.find_all(exp.Column):
            column.meta["written"] = True
        ctes = [cte.alias for cte in query.find_all(exp.CTE)]
        tables = {table.name for table in query.find_all(exp.Table)} - set(ctes)
        try:
            query = qualify(query, dialect=self.dialect, schema=schema, validate_qualify_columns=False)
            scopes = traverse_scope(query)
        except sqlglot.errors.SqlglotError:
            return None
        names = [name.lower() for name in query.named_selects]
        if not names or any(name == "*" or name.startswith("_col_") or OPAQUE in name for name in names):
            return None
        origins = [origin(scope, column) for scope in scopes for column in scope.columns if column.meta.get("written")]
        reads = {(parents[table], name) for table, name in origins if table in parents}
        return Verdict(names, reads, ctes, tables, query, parents)


def has_opaque_items(query: exp.Query) -> bool:
    """Whether an opaque macro stands where it may give any number of select items."""
    return any(item.output_name == OPAQUE for select in query.find_all(exp.Select) for item in select.expressions)


def origin(scope: Scope, column: exp.Column) -> tuple[str, str]:
    """The table that a column comes from, if nothing but stars lies between."""
    source = scope.sources.get(column.table)
    if isinstance(source, exp.Table):
        return source.name.lower(), column.name.lower()
    if isinstance(source, Scope) and isinstance(source.expression, exp.Select):
        for item in source.expression.selects:
            inner = item.unalias()
            if item.alias_or_name == column.name and isinstance(inner, exp.Column) and not inner.meta.get("written"):
                return origin(source, inner)
    return "", ""
