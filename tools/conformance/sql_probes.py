"""Puts to a judge the queries of sql_probes.sql, keywords as names, and built-ins with each number of arguments."""

import re
from pathlib import Path

from tools.conformance.cases import ROOT
from tools.conformance.sql_engines import Judge
from tools.conformance.sql_projects import check_trials

TABLES = {
    "t": {"a": "integer", "b": "integer", "c": "text", "seen": "timestamp"},
    "u": {"a": "integer", "d": "integer"},
}
MOST_ARGUMENTS = 5
PARSER_FILES = ["parser", "parse_query", "parse_items", "parse_from", "parse_expression", "parse_primary"]
USES_OF_A_NAME = [
    "select a {0}, b + 1 as n from (select 1 as a, 2 as b) as x",
    "select b, a {0} from (select 1 as a, 2 as b) as x",
    "select {0}, abs({0}) + {0} as n from (select 1 as {0}) as x where {0} = 1 order by {0}",
    "select {0}.a from (select 1 as a) {0} where a = 1",
    "with {0} as (select 1 as a) select a from {0}",
]


def written_probes() -> list[str]:
    lines = Path(__file__).with_suffix(".sql").read_text().splitlines()
    queries = [line.replace(" \\n ", "\n") for line in lines if line and not line.startswith("--")]
    return [re.sub(r"<(\w)>", r"{{ ref('\1') }}", query) for query in queries]


def call_probes() -> list[str]:
    """A null fits any type, so only the number of arguments counts."""
    source = (ROOT / "src/lang/sql/signatures.cpp").read_text()
    rows = source[source.index("kRows[]") : source.index("return kRows")]
    names = sorted({name for words in re.findall(r'"([^"]*)"', rows) for name in words.split()})
    return [
        f"select {name}({', '.join(['null'] * count)}){window} as x"
        for name in names
        for window in [" over (order by 1 + 1)" if re.match("row_number|lag|lead|ntile|.*_value", name) else ""]
        for count in range(MOST_ARGUMENTS)
    ]


def name_probes() -> list[str]:
    """Each word that the parser of queries looks for, as a name."""
    sources = [ROOT / "src/lang/sql" / f"{name}.cpp" for name in PARSER_FILES]
    words = sorted({word for path in sources for word in re.findall(r'"([a-z_]{2,})"', path.read_text())})
    return [use.format(word) for word in words for use in USES_OF_A_NAME]


def run_probes(judge: Judge, pipelint: Path, is_verbose: bool) -> bool:
    """False if a query that the judge accepts gets an error."""
    written = written_probes()
    queries = written + name_probes() + (call_probes() if judge.binds_names else [])
    accepted = false = 0
    for query, verdict in zip(queries, check_trials(pipelint, judge.adapter, TABLES, queries), strict=True):
        refusal = judge.judge_model(query, TABLES)
        accepted += refusal is None
        if refusal is None and (errors := judge.disputed(verdict.errors)):
            false += 1
            print(f"false: {query!r}\n    {errors[0]}")
        elif is_verbose and refusal and refusal.kind != "other" and query in written and not verdict.errors:
            print(f"missed: {query!r}\n    {refusal.message[:160]}")
    print(f"{judge.adapter}: {len(queries)} probes, {accepted} accepted, {false} of those with an error")
    return false == 0
