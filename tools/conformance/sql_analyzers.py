"""Judges for warehouses that cannot run here: ZetaSQL for BigQuery, Spark for Databricks, and Trino's parser."""

import base64
import importlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tools.conformance.sql_engines import Judge, Kind, Refusal, Tables

ZETASQL_TYPES = {"text": "TYPE_STRING", "integer": "TYPE_INT64", "timestamp": "TYPE_TIMESTAMP", "boolean": "TYPE_BOOL"}
ZETASQL_NAMES = re.compile(
    r"Unrecognized name|Name \S+ not found|ambiguous|Duplicate|neither grouped nor aggregated|Table not found"
    r"|(Aggregat|Analytic)\w* function.* not allowed|Aggregations of|mismatched column count|out of SELECT column"
    r"|contains an (aggregation|analytic) function|Column \S+ .*does not exist|more than one column named"
)
SPARK_NAMES = re.compile(
    r"UNRESOLVED_(COLUMN|USING)|AMBIGUOUS|MISSING_(AGGREGATION|GROUP_BY)|GROUP_BY_|TABLE_OR_VIEW_NOT_FOUND"
    r"|NUM_COLUMNS_MISMATCH|COLUMN_ALREADY_EXISTS|NESTED_AGGREGATE|INVALID_WHERE|CANNOT_RESOLVE_STAR"
)


class ZetaSql(Judge):
    """With every released feature, so it takes some SQL that BigQuery does not."""

    adapter = "bigquery"

    def __init__(self) -> None:
        self.api = importlib.import_module("zetasql.api")
        self.types = importlib.import_module("zetasql.types")
        self.failure = importlib.import_module("zetasql.core.exceptions").ServerError
        self.service = importlib.import_module("zetasql.core.local_service").ZetaSqlLocalService.get_instance()
        self.language = self.types.LanguageOptions.maximum_features()
        self.language.reserved_keywords = ["QUALIFY"]
        self.language.supported_statement_kinds = [self.types.ResolvedNodeKind.RESOLVED_CREATE_VIEW_STMT]
        self.options = self.types.AnalyzerOptions(language_options=self.language)
        self.tables: Tables = {}
        self.catalog: int | None = None

    def provide(self, tables: Tables) -> None:
        if self.catalog is not None and tables == self.tables:
            return
        self.tables = {name: dict(columns) for name, columns in tables.items()}
        stubs = self.api.CatalogBuilder("stubs")
        for name, columns in tables.items():
            table = self.api.TableBuilder(name)
            for column, type_ in columns.items():
                table.add_column(column, self.types.TypeKind[ZETASQL_TYPES[type_]])
            stubs.add_table(table.build())
        functions = self.types.ZetaSQLBuiltinFunctionOptions(language_options=self.language)
        root = self.types.SimpleCatalog(name="root", catalog=[stubs.build()], builtin_function_options=functions)
        if self.catalog is not None:
            self.service.unregister_catalog(registered_id=self.catalog)
        self.catalog = self.service.register_catalog(simple_catalog=root).registered_id

    def judge(self, query: str) -> Refusal | None:
        try:
            self.service.analyze(
                sql_statement=f"create view trial as\n{query}\n",
                registered_catalog_id=self.catalog,
                options=self.options,
            )
        except self.failure as error:
            message = str(error).splitlines()[0]
            kind: Kind = "names" if ZETASQL_NAMES.search(message) else "other"
            return Refusal("syntax" if "Syntax error" in message else kind, message)
        return None


class Spark(Judge):
    adapter = "databricks"
    schema = "global_temp"

    def __init__(self, session: Any) -> None:
        self.session = session
        self.failure = importlib.import_module("pyspark.errors").PySparkException
        self.tables: dict[str, dict[str, str]] = {}

    def provide(self, tables: Tables) -> None:
        for name, columns in tables.items():
            if self.tables.get(name) == columns:
                continue
            items = (f"cast(null as {type_.replace('text', 'string')}) as `{own}`" for own, type_ in columns.items())
            self.session.sql(f"create or replace global temp view `{name}` as select {', '.join(items)}")
            self.tables[name] = dict(columns)

    def judge(self, query: str) -> Refusal | None:
        try:
            self.session.sql(f"create or replace temp view trial as\n{query}\n")
        except self.failure as error:
            message = str(error).strip().splitlines()[0]
            kind: Kind = "names" if SPARK_NAMES.search(message) else "other"
            return Refusal("syntax" if type(error).__name__ == "ParseException" else kind, message)
        return None


class TrinoParser(Judge):
    adapter = "trino"
    binds_names = False

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def provide(self, tables: Tables) -> None:
        """A parser looks at no table."""

    def judge(self, query: str) -> Refusal | None:
        assert self.process.stdin
        assert self.process.stdout
        statement = f"create view trial as\n{query}\n"
        print(base64.b64encode(statement.encode()).decode(), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError("Trino's parser has stopped; it needs Java 25, which JAVA_HOME may name")
        return Refusal("syntax", answer.strip()) if answer.strip() else None


@contextmanager
def start_spark() -> Iterator[Judge]:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.master": "local[1]",
            "spark.ui.enabled": "false",
            "spark.log.level": "OFF",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.sql.warehouse.dir": folder,
        }
        session = importlib.import_module("pyspark.sql").SparkSession.builder.config(map=settings).getOrCreate()
        importlib.import_module("pyspark.logger").PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
        try:
            yield Spark(session)
        finally:
            session.stop()


def find_java_25() -> str:
    homes = [*Path("/usr/lib/jvm").glob("*-25-*"), *filter(None, [os.environ.get("JAVA_HOME")])]
    return f"{homes[0]}/bin/java" if homes else "java"


@contextmanager
def start_trino_parser() -> Iterator[Judge]:
    folder = Path(__file__).with_name("trino")
    with tempfile.NamedTemporaryFile("r") as jars:
        listing = ["mvn", "--quiet", "--batch-mode", "dependency:build-classpath", f"-Dmdep.outputFile={jars.name}"]
        subprocess.run(listing, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        class_path = Path(jars.name).read_text()
    command = [find_java_25(), "-XX:TieredStopAtLevel=1", "-cp", class_path, str(folder / "Judge.java")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield TrinoParser(process)
