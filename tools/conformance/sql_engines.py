"""What a judge of queries does, and DuckDB and PostgreSQL as such, over empty tables."""

import importlib
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["syntax", "names", "other"]
Tables = Mapping[str, Mapping[str, str]]  # each column's type

REF = re.compile(r"""\{\{\s*ref\(\s*['"](\w+)['"]\s*\)\s*\}\}""")
DUCKDB_NAMES = re.compile(
    r"Referenced (column|table)|Ambiguous|does not have a column|GROUP BY|aggregate|window function"
    r"|Set operations|Table with name|not (found|exist) (in|on)|cannot be referenced before|term out of range",
    re.IGNORECASE,
)
POSTGRES_NAMES = {"42703", "42702", "42P01", "42712", "42701", "42803", "42P10", "42P20", "42P09"}


@dataclass(frozen=True)
class Refusal:
    kind: Kind  # unknown functions and types are "other": they may be the user's own
    message: str


class Judge(ABC):
    adapter: str
    schema = "stubs"
    binds_names = True

    @abstractmethod
    def provide(self, tables: Tables) -> None: ...

    @abstractmethod
    def judge(self, query: str) -> Refusal | None: ...

    def judge_model(self, text: str, parents: Tables) -> Refusal | None:
        self.provide(parents)
        quote = "`" if self.adapter in ("bigquery", "databricks") else '"'
        return self.judge(REF.sub(rf"{quote}{self.schema}{quote}.{quote}\1{quote}", text))

    def disputed(self, errors: list[str]) -> list[str]:
        """Those of pipelint's errors that are false if this judge accepts the query."""
        if self.binds_names:
            return errors
        return [error for error in errors if error.startswith("sql/syntax-error") and "two CTEs" not in error]


class Engine(Judge):
    def __init__(self, adapter: str, output: Mapping[str, Any]) -> None:
        self.adapter = adapter
        self.driver = importlib.import_module("duckdb" if adapter == "duckdb" else "psycopg")
        if adapter == "duckdb":
            self.connection = self.driver.connect(config={"enable_external_access": False, "threads": 1})
        else:
            self.connection = self.driver.connect(**output, autocommit=True)
        self.connection.execute("create schema stubs")
        self.tables: dict[str, dict[str, str]] = {}

    def provide(self, tables: Tables) -> None:
        for name, columns in tables.items():
            if self.tables.get(name) == columns:
                continue
            listed = ", ".join(f'"{column}" {type_}' for column, type_ in columns.items())
            self.connection.execute(f"drop table if exists stubs.{name}; create table stubs.{name} ({listed})")
            self.tables[name] = dict(columns)

    def judge(self, query: str) -> Refusal | None:
        """Makes a view of the query, as dbt does, and takes it back."""
        self.connection.execute("begin")
        try:
            self.connection.execute(f"create view trial as (\n{query}\n)")
        except self.driver.Error as error:
            return Refusal(self.kind_of(error), str(error).splitlines()[0])
        finally:
            self.connection.execute("rollback")
        return None

    def kind_of(self, error: Any) -> Kind:
        if self.adapter == "postgres":
            return "syntax" if error.sqlstate == "42601" else "names" if error.sqlstate in POSTGRES_NAMES else "other"
        message = str(error).splitlines()[0]
        if message.startswith("Parser Error"):
            return "syntax"
        return "names" if DUCKDB_NAMES.search(message) and "Function with name" not in message else "other"
