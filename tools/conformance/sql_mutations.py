"""Changes one token of real models at a time, and compares pipelint's verdict with a real engine's.

python -m tools.conformance.sql_mutations [--seed N] [--count N] [--adapter duckdb|postgres]... CHECKOUT...

It needs the packages duckdb and psycopg, and Postgres's server programs. A model takes part if its only Jinja is
config() and ref(), its parents' columns are known, and the engine accepts it over empty tables with those columns. It
exits 1 if an accepted mutation gets an error, or under 90% of the refusals for syntax or names are reported.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.conformance.cases import ROOT
from tools.conformance.incremental_schema import database
from tools.conformance.sql_engines import Engine, Refusal
from tools.conformance.sql_projects import Verdict, check_models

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
REF = re.compile(r"""\{\{\s*ref\(\s*['"](\w+)['"]\s*\)\s*\}\}""")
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


def judge(engine: Engine, model: Model, text: str) -> Refusal | None:
    engine.provide(model.parents)
    return engine.judge(REF.sub(r'"stubs"."\1"', text))


def find_types(engine: Engine, model: Model) -> bool:
    """Changes one column's type at a time, for as long as that leads to a refusal not met before."""
    refusal = judge(engine, model, model.text)
    seen = {refusal}
    words = set(re.findall(r"\w+", model.text.lower()))
    changes = [(table, column) for table in model.parents.values() for column in table if column in words]
    for (table, column), type_ in [(change, type_) for change in changes for type_ in TYPES][:MOST_TYPE_TRIALS]:
        if refusal is None or refusal.kind != "other":
            break
        old, table[column] = table[column], type_
        outcome = judge(engine, model, model.text)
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


def check_trials(pipelint: Path, adapter: str, model: Model, texts: list[str]) -> list[Verdict]:
    stubs = {
        name: "select " + ", ".join(f'null as "{column}"' for column in columns)
        for name, columns in model.parents.items()
    }
    verdicts = []
    # A few at a time, since a project that is broken throughout is taken to be in another dialect.
    for first in range(0, len(texts), 4):
        trials = {f"trial_{number}": text for number, text in enumerate(texts[first : first + 4])}
        found = check_models(pipelint, adapter, stubs | trials)
        verdicts += [found[name] for name in trials]
    return verdicts


def measure(engine: Engine, arguments: argparse.Namespace) -> bool:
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
        verdicts = check_trials(arguments.pipelint, engine.adapter, model, [text for text, _ in edits])
        for (text, edit), verdict in zip(edits, verdicts, strict=True):
            refusal = judge(engine, model, text)
            kind = refusal.kind if refusal else "accepted"
            counts[kind] += 1
            counts[f"{kind} error"] += bool(verdict.errors)
            counts[f"{kind} reported"] += bool(verdict.errors or verdict.warnings)
            if refusal is None and verdict.errors:
                print(f"false: {edit}\n    {verdict.errors[0]}")
            elif arguments.verbose and refusal and kind != "other" and not (verdict.errors or verdict.warnings):
                print(f"missed: {edit}\n    {refusal.message}")
    print(f"{engine.adapter}: {arguments.count} mutations of {len(models)} models")
    for name in ("syntax", "names", "other", "accepted"):
        print(f"  {name}: {counts[name]}; {counts[f'{name} reported']} reported, {counts[f'{name} error']} as errors")
    reported = counts["syntax reported"] + counts["names reported"]
    return counts["accepted error"] == 0 and reported >= AIM * (counts["syntax"] + counts["names"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path, metavar="CHECKOUT")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2000, help="for each engine")
    parser.add_argument("--adapter", action="append", choices=["duckdb", "postgres"], help="both by default")
    parser.add_argument("--pipelint", type=lambda text: Path(text).resolve(), default=ROOT / "build/pipelint")
    parser.add_argument("--verbose", action="store_true", help="list the refusals that were missed")
    arguments = parser.parse_args()
    passed = []
    for adapter in arguments.adapter or ["duckdb", "postgres"]:
        with database(adapter) as output:
            passed.append(measure(Engine(adapter, output), arguments))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
