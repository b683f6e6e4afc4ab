"""Compares pipelint's verdicts with real engines': on probes, and on real models with one token changed.

python -m tools.conformance.sql_mutations [--seed N] [--count N] [--adapter NAME]... [CHECKOUT...]

It needs the packages duckdb, psycopg, zetasql and pyspark, Postgres's server programs, Maven and Java 25. A model takes
part if its only Jinja is config() and ref(), its parents' columns are known, and the engine accepts it over empty
tables with those columns. It exits 1 if an accepted query gets an error, or under 90% of DuckDB's or Postgres's
refusals of mutations for syntax or names are reported.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools.conformance.cases import ROOT
from tools.conformance.incremental_schema import database
from tools.conformance.sql_analyzers import ZetaSql, start_spark, start_trino_parser
from tools.conformance.sql_engines import REF, Engine, Judge
from tools.conformance.sql_probes import run_probes
from tools.conformance.sql_projects import check_trials

ADAPTERS = ["duckdb", "postgres", "bigquery", "databricks", "trino"]
AIM = 0.9
MOST_PER_CHECKOUT = 25
MOST_TYPE_TRIALS = 150
TYPES = ["text", "integer", "timestamp", "boolean"]
TYPE_HINTS = {
    "boolean": r"^(is|has)_",
    "timestamp": r"date|time|_at$|_on$",
    "integer": r"amount|count|price|total|qty|quantity|cost|year|num|score|rate|value",
}
SILENT_JINJA = re.compile(r"\{#.*?#\}|\{\{-?\s*config\(.*?\)\s*-?\}\}", re.DOTALL)
TOKEN = re.compile(
    r"""(--[^\n]*|/\*.*?\*/)|\{\{.*?\}\}|'(?:''|[^'])*'|"[^"]*"|\d+\.\d+|\w+|::|[<>!]=|<>|\|\||->>?|\S""", re.DOTALL
)


@dataclass
class Model:
    text: str
    parents: dict[str, dict[str, str]]  # each column's type


def guess_type(column: str) -> str:
    return next((type_ for type_, hint in TYPE_HINTS.items() if re.search(hint, column)), "text")


def candidates(pipelint: Path, checkout: Path) -> Iterator[Model]:
    output = subprocess.run([pipelint, "inspect"], cwd=checkout, capture_output=True, check=True).stdout
    models = json.loads(output)["models"]
    columns = {
        model["name"]: [column["name"].lower() for column in model["columns"]]
        for model in models
        if model["columns_complete"]
    }
    for model in models:
        if not model["path"].endswith(".sql"):
            continue
        text = SILENT_JINJA.sub("", (checkout / model["path"]).read_text(errors="replace"))
        names = sorted(set(REF.findall(text)))
        is_plain = "{" not in REF.sub("", text)
        if names and is_plain and all(columns.get(name) and name.islower() for name in names):
            yield Model(text, {name: {column: guess_type(column) for column in columns[name]} for name in names})


def find_types(engine: Judge, model: Model) -> bool:
    """Changes one column's type at a time, for as long as that leads to a refusal not met before."""
    refusal = engine.judge_model(model.text, model.parents)
    seen = {refusal}
    words = set(re.findall(r"\w+", model.text.lower()))
    changes = [(table, column) for table in model.parents.values() for column in table if column in words]
    for (table, column), type_ in [(change, type_) for change in changes for type_ in TYPES][:MOST_TYPE_TRIALS]:
        if refusal is None or refusal.kind != "other":
            break
        old, table[column] = table[column], type_
        outcome = engine.judge_model(model.text, model.parents)
        if outcome in seen:
            table[column] = old
        else:
            refusal = outcome
            seen.add(outcome)
    return refusal is None


def mutate(text: str, chance: random.Random) -> tuple[str, str]:
    """Gives the new text, and the edit in its surroundings."""
    tokens = [token for token in TOKEN.finditer(text) if not token.group(1)]
    token = chance.choice(tokens)
    old = token.group()
    edits = ["", f"{old} {old}", f"{old} ,", chance.choice(tokens).group()]
    if re.fullmatch(r"[A-Za-z_]\w{2,}", old):
        lost = chance.randrange(len(old))
        edits.append(old[:lost] + old[lost + 1 :])
    new = chance.choice([edit for edit in edits if edit != old])
    before, after = text[: token.start()], text[token.end() :]
    return f"{before} {new} {after}", " ".join(f"{before[-50:]} [{old} => {new}] {after[:40]}".split())


def measure(engine: Judge, arguments: argparse.Namespace) -> bool:
    chance = random.Random(arguments.seed)
    models: list[Model] = []
    for checkout in arguments.checkouts:
        found = list(candidates(arguments.pipelint, checkout))
        chance.shuffle(found)
        models += [model for model in found[: 2 * MOST_PER_CHECKOUT] if find_types(engine, model)][:MOST_PER_CHECKOUT]
    if not models:
        sys.exit("the engine accepts no model")
    counts: Counter[str] = Counter()
    for index, share in sorted(Counter(chance.randrange(len(models)) for _ in range(arguments.count)).items()):
        model = models[index]
        edits = [mutate(model.text, chance) for _ in range(share)]
        verdicts = check_trials(arguments.pipelint, engine.adapter, model.parents, [text for text, _ in edits])
        for (text, edit), verdict in zip(edits, verdicts, strict=True):
            refusal = engine.judge_model(text, model.parents)
            kind = refusal.kind if refusal else "accepted"
            counts[kind] += 1
            errors = verdict.errors if refusal else engine.disputed(verdict.errors)
            counts[f"{kind} error"] += bool(errors)
            counts[f"{kind} reported"] += bool(verdict.errors or verdict.warnings)
            if refusal is None and errors:
                print(f"false: {edit}\n    {errors[0]}")
            elif arguments.verbose and refusal and kind != "other" and not (verdict.errors or verdict.warnings):
                print(f"missed: {edit}\n    {refusal.message}")
    print(f"{engine.adapter}: {arguments.count} mutations of {len(models)} models")
    for name in ("syntax", "names", "other", "accepted"):
        print(f"  {name}: {counts[name]}; {counts[f'{name} reported']} reported, {counts[f'{name} error']} as errors")
    reported = counts["syntax reported"] + counts["names reported"]
    aim = AIM if isinstance(engine, Engine) else 0
    return counts["accepted error"] == 0 and reported >= aim * (counts["syntax"] + counts["names"])


@contextmanager
def start_judge(adapter: str) -> Iterator[Judge]:
    if adapter == "bigquery":
        yield ZetaSql()
    elif adapter in ("databricks", "trino"):
        with start_spark() if adapter == "databricks" else start_trino_parser() as judge:
            yield judge
    else:
        with database(adapter) as output:
            yield Engine(adapter, output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", nargs="*", type=Path, metavar="CHECKOUT")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2000, help="for each engine")
    parser.add_argument("--adapter", action="append", choices=ADAPTERS, help="all by default")
    parser.add_argument("--pipelint", type=lambda text: Path(text).resolve(), default=ROOT / "build/pipelint")
    parser.add_argument("--verbose", action="store_true", help="list the refusals that were missed")
    arguments = parser.parse_args()
    passed = []
    for adapter in arguments.adapter or ADAPTERS:
        with start_judge(adapter) as judge:
            passed.append(run_probes(judge, arguments.pipelint, arguments.verbose))
            if arguments.checkouts:
                passed.append(measure(judge, arguments))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
