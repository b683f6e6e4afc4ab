"""For seeded columns, holds that `pipelint impact` names every model that sqlglot's lineage reaches.

python -m tools.conformance.impact [--columns 50] [--seed 1] PROJECT:DIALECT...

The columns are drawn from those that sqlglot shows some model to use. It exits 1 if a model is not named.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage
from sqlglot.optimizer.scope import build_scope

from tools.conformance.columns import make_parser
from tools.conformance.sqlglot_oracle import Oracle, Verdict

Column = tuple[str, str]  # a model and one of its columns


def nodes_below(root: Node) -> list[Node]:
    """Each once: `walk` visits a node for every way to it."""
    nodes, seen = [root], {id(root)}
    for node in nodes:
        fresh = {id(below): below for below in node.downstream if id(below) not in seen}
        seen |= fresh.keys()
        nodes.extend(fresh.values())
    return nodes


def inputs_by_output(verdict: Verdict, dialect: str) -> dict[str, set[Column]]:
    assert verdict.query is not None
    inputs: dict[str, set[Column]] = {}
    scope = build_scope(verdict.query)
    try:
        roots = lineage(None, verdict.query, {}, dialect=dialect, scope=scope, copy=False, trim_selects=False)
    except (SqlglotError, ValueError) as error:
        print(f"sqlglot gives no lineage for one model: {str(error)[:80]}")
        return {}
    for name, root in roots.items():
        leaves = [(node.source, node.name.rpartition(".")[2].strip('"`').lower()) for node in nodes_below(root)]
        tables = [(source.name.lower(), column) for source, column in leaves if isinstance(source, exp.Table)]
        inputs[name.lower()] = {
            (verdict.parents[table], column) for table, column in tables if table in verdict.parents
        }
    return inputs


def uses_by_column(oracle: Oracle, enabled: set[str]) -> dict[Column, set[Column]]:
    """The columns that are made of each. A model that only names it is listed with an empty column."""
    uses = defaultdict(set)
    for model in sorted(enabled):
        if (verdict := oracle.verdict(model)) is None:
            continue
        for column in verdict.reads:
            uses[column].add((model, ""))
        for output, inputs in inputs_by_output(verdict, oracle.dialect).items():
            for column in inputs:
                uses[column].add((model, output))
    return dict(uses)


def models_below(start: Column, uses: dict[Column, set[Column]]) -> set[str]:
    reached: set[Column] = set()
    waiting = [start]
    while waiting:
        fresh = uses.get(waiting.pop(), set()) - reached
        reached |= fresh
        waiting += fresh
    return {model for model, _ in reached}


def count_misses(pipelint: Path, folder: Path, dialect: str, count: int, seed: int) -> int:
    def run(*words: str) -> str:
        return subprocess.run([pipelint, *words], cwd=folder, capture_output=True, check=True, text=True).stdout

    oracle = Oracle(folder, dialect)
    enabled = set(run("ls", "--resource-type", "model").split()) & oracle.models.keys()
    uses = uses_by_column(oracle, enabled)
    known = [
        (model, name)
        for model, name in sorted(uses)
        if model in enabled and (own := oracle.verdict(model)) and name in own.columns
    ]
    expected = misses = 0
    for model, name in random.Random(seed).sample(known, count):
        items = json.loads(run("impact", f"model:{model}.{name}", "--format", "json"))["items"]
        theirs = models_below((model, name), uses)
        expected += len(theirs)
        for missed in sorted(theirs - {item["name"] for item in items}):
            misses += 1
            print(f"{model}.{name}: {missed} is not named")
    print(
        f"{folder.name}: {count} columns; {expected - misses} of the {expected} models that sqlglot reaches are named"
    )
    return misses


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--columns", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    pipelint = arguments.pipelint.resolve()
    misses = [
        count_misses(pipelint, folder, dialect, arguments.columns, arguments.seed)
        for folder, dialect in arguments.projects
    ]
    return 1 if any(misses) else 0


if __name__ == "__main__":
    sys.exit(main())
