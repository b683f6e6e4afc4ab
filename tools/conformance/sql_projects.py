"""Checks SQL texts as the models of a throwaway dbt project."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Verdict:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_understood: bool = True


def check_models(pipelint: Path, adapter: str, models: Mapping[str, str]) -> dict[str, Verdict]:
    """Gives what the `sql` rules and dbt/unknown-column say of each model, by its name."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "models").mkdir()
        (root / "dbt_project.yml").write_text("name: trial\nprofile: trial\n")
        (root / "pipelint.toml").write_text(f'[dbt]\nadapter = "{adapter}"\n' if adapter else "")
        for name, text in models.items():
            (root / "models" / f"{name}.sql").write_text(text)
        command = [str(pipelint), "check", "--no-cache", "--format", "json", "--select", "sql,dbt/unknown-column"]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    report = json.loads(done.stdout)
    verdicts = {name: Verdict() for name in models}
    for finding in report["findings"]:
        verdict = verdicts[Path(finding["path"]).stem]
        said = f"{finding['rule']}: line {finding['line']}: {finding['message']}"
        (verdict.errors if finding["severity"] == "error" else verdict.warnings).append(said)
    for unseen in report["unseen"]:
        if "not understood" in unseen["reason"]:
            verdicts[Path(unseen["path"]).stem].is_understood = False
    return verdicts


def check_trials(pipelint: Path, adapter: str, parents: Mapping[str, Iterable[str]], texts: list[str]) -> list[Verdict]:
    quote = "`" if adapter in ("bigquery", "databricks") else '"'
    stubs = {
        name: "select " + ", ".join(f"null as {quote}{column}{quote}" for column in columns)
        for name, columns in parents.items()
    }
    verdicts = []
    # A few at a time, since a project that is broken throughout is taken to be in another dialect.
    for first in range(0, len(texts), 4):
        trials = {f"trial_{number}": text for number, text in enumerate(texts[first : first + 4])}
        found = check_models(pipelint, adapter, stubs | trials)
        verdicts += [found[name] for name in trials]
    return verdicts
