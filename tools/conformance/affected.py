"""For real commits, holds that `pipelint ls --base` lists every model whose compiled SQL differs.

python -m tools.conformance.affected [--commits 50] [--pipelint build/pipelint] REPOSITORY PROJECT DIALECT

PROJECT is a dbt project's folder in the clone. It takes the last commits that change a SQL file there. Two texts differ
if sqlglot's tokens do, so comments and spacing do not count. It exits 1 if a model is left out.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import sqlglot
from sqlglot import TokenType

from tools.bench.editor_latency import Server
from tools.conformance.cases import ROOT
from tools.conformance.history import Replica


@cache
def tokens_of(sql: str, dialect: str) -> list[str]:
    try:
        tokens = sqlglot.tokenize(sql, read=dialect)
    except sqlglot.errors.TokenError:
        return sql.split()
    return [
        one.text if one.token_type in (TokenType.STRING, TokenType.IDENTIFIER) else one.text.lower() for one in tokens
    ]


def compiled_models(pipelint: Path, project: Path) -> dict[str, list[str]]:
    """The SQL of the first run and of later ones. The server gives what `compile` does, without loading anew."""
    listing = subprocess.run([pipelint, "inspect", "."], cwd=project, capture_output=True, check=True).stdout
    server = Server(pipelint, project)
    compiled = {}
    for model in json.loads(listing)["models"]:
        if model["enabled"] is False or model["path"].startswith(".."):
            continue
        document = {"uri": (project / model["path"]).as_uri()}
        answers = [
            server.ask("pipelint/compiledSql", {"textDocument": document, "incremental": later})
            for later in (False, True)
        ]
        name = f"{model['name']}.v{model['version']}" if model["version"] else model["name"]
        compiled[name] = [answer.get("result", {}).get("sql", "") for answer in answers]
    server.process.communicate()
    return compiled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("project")
    parser.add_argument("dialect")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--pipelint", type=Path, default=ROOT / "build/pipelint")
    arguments = parser.parse_args()
    pipelint = arguments.pipelint.resolve()
    differing = missed = listed = models = refused = 0
    with tempfile.TemporaryDirectory() as scratch:
        replica = Replica(arguments.repository, Path(scratch))
        project = Path(scratch).resolve() / arguments.project
        ask = ["rev-list", "--first-parent", "--reverse", f"-{arguments.commits}", replica.newest]
        commits = replica.git(*ask, "--", f"{arguments.project}/*.sql").decode().split()
        for commit in commits:
            replica.copy(replica.git("rev-parse", f"{commit}^").decode().strip())
            before = compiled_models(pipelint, project)
            replica.copy(commit)
            after = compiled_models(pipelint, project)
            done = subprocess.run(
                [pipelint, "ls", "--base", "HEAD~1"], cwd=project, capture_output=True, text=True, check=False
            )
            if done.returncode != 0:
                refused += 1
                print(f"{commit[:12]}: {done.stderr.strip()}")
                continue
            names = set(done.stdout.split())
            listed += len(names & after.keys())
            models += len(after)
            for name, texts in after.items():
                old = before.get(name)
                if old and (
                    old == texts
                    or all(
                        tokens_of(a, arguments.dialect) == tokens_of(b, arguments.dialect)
                        for a, b in zip(old, texts, strict=True)
                    )
                ):
                    continue
                differing += 1
                if name not in names:
                    missed += 1
                    print(f"{commit[:12]}: {name} is left out", flush=True)
    print(
        f"{len(commits)} commits, {refused} refused; "
        f"{differing - missed} of {differing} models whose SQL differs are listed"
    )
    print(f"it lists {listed} models in all, {listed / models:.1%} of what building everything would take")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
