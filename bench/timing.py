"""Times commands with hyperfine, and prints them as the rows of one Markdown table."""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Command:
    name: str
    words: Sequence[str | Path]
    folder: Path
    runs: int = 21
    warm_up: bool = True
    prepare: str = ""  # a shell command, before each run
    environment: dict[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (0, 1)  # any other is a failure, whose time would mean nothing


@dataclass(frozen=True)
class Figures:
    """Medians, in seconds and megabytes."""

    wall: float
    cpu: float
    megabytes: float


def measure(command: Command) -> Figures:
    """One run at a time, since hyperfine gives only the mean of CPU times. GNU time notes the peak memory."""
    with tempfile.TemporaryDirectory() as scratch:
        result, peak = Path(scratch, "result.json"), Path(scratch, "peak")
        words = [str(word) for word in ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak}", *command.words]]
        options = ["--shell=none", "--style=none", "--ignore-failure", "--runs=1", f"--export-json={result}"]
        options += [f"--prepare=sh -c {shlex.quote(command.prepare)}"] if command.prepare else []
        runs = []
        for _ in range(command.runs + command.warm_up):
            subprocess.run(
                ["hyperfine", *options, shlex.join(words)],
                cwd=command.folder,
                env=os.environ | command.environment,
                check=True,
                capture_output=True,
            )
            [run] = json.loads(result.read_text())["results"]
            if run["exit_codes"][0] not in command.statuses:
                raise SystemExit(f"{command.name} ended with status {run['exit_codes'][0]} in {command.folder}")
            runs.append((run["median"], run["user"] + run["system"], int(peak.read_text()) * 1024 / 1e6))
    return Figures(*(statistics.median(column) for column in zip(*runs[command.warm_up :], strict=True)))


def print_header() -> None:
    print("| Work | Command | Wall | CPU | Memory | Ratio |\n| --- | --- | --: | --: | --: | --- |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 10 else f"{seconds * 1000:,.0f} ms"


def print_row(work: str, command: Command, figures: Figures, ratio: str = "") -> None:
    cells = [work, command.name, duration(figures.wall), duration(figures.cpu), f"{figures.megabytes:,.0f} MB", ratio]
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(work: str, peer: Command, ours: Command, with_memory: bool = False) -> None:
    theirs = measure(peer)
    print_row(work, peer, theirs)
    figures = measure(ours)
    share = figures.wall / theirs.wall
    ratio = f"{1 / share:,.0f} times faster" if share < 0.1 else f"{share:.2f} times the time"
    if with_memory:
        ratio += f", {figures.megabytes / theirs.megabytes:.1f} times the memory"
    print_row("", ours, figures, ratio)
