"""Draws a seeded random sample of a rule's warnings, to be read against the source.

python -m scripts.sample_findings --seed 1 --rule dbt/missing-not-null CHECKOUT...
"""

import argparse
import json
import random
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Drawn:
    checkout: Path
    finding: dict[str, Any]


def warnings_in(pipelint: Path, checkout: Path, rules: list[str]) -> list[Drawn]:
    command = [str(pipelint), "check", "--format", "json", "--fail-on", "never", "--select", ",".join(rules)]
    output = subprocess.run(command, cwd=checkout, check=True, capture_output=True, text=True).stdout
    return [Drawn(checkout, finding) for finding in json.loads(output)["findings"] if finding["severity"] == "warning"]


def draw(population: list[Drawn], size: int, seed: str, evenly: bool) -> list[Drawn]:
    shuffled = random.Random(seed).sample(population, len(population))
    if not evenly:
        return shuffled[:size]
    turns: Counter[Path] = Counter()
    ranked = []
    for drawn in shuffled:
        ranked.append((turns[drawn.checkout], drawn))
        turns[drawn.checkout] += 1
    return [drawn for _, drawn in sorted(ranked, key=lambda pair: pair[0])[:size]]


def describe(checkout: Path, place: dict[str, Any]) -> str:
    lines = (checkout / place["path"]).read_text(errors="replace").splitlines() or [""]
    return f"{place['path']}:{place['line']}: {place['message']}\n        {lines[place['line'] - 1].strip()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--rule", action="append", required=True, help="may be repeated")
    parser.add_argument("--seed", required=True)
    parser.add_argument("--size", type=int, default=20)
    parser.add_argument("--evenly", action="store_true", help="draw from each checkout in turn")
    parser.add_argument("--pipelint", type=Path, default=Path("build/pipelint"))
    options = parser.parse_args()

    everything = [
        drawn
        for checkout in sorted(options.checkouts)
        for drawn in warnings_in(options.pipelint.resolve(), checkout, options.rule)
    ]
    for rule in options.rule:
        population = [drawn for drawn in everything if drawn.finding["rule"] == rule]
        counts = Counter(drawn.checkout.name for drawn in population)
        print(f"\n{rule}: {len(population)} warnings {dict(counts)}")
        for number, drawn in enumerate(draw(population, options.size, f"{options.seed} {rule}", options.evenly), 1):
            print(f"{number:2}. {drawn.checkout.name}/{describe(drawn.checkout, drawn.finding)}")
            for related in drawn.finding["related"]:
                print(f"    {describe(drawn.checkout, related)}")


if __name__ == "__main__":
    main()
