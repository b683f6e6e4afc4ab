"""Checks the queries of sqlfluff's dialect fixtures, which should give no syntax error.

python -m tools.conformance.sql_fixtures SQLFLUFF_CHECKOUT

The fixtures are written to be parsed and not run, so other findings are only listed. It exits 1 on a syntax error
that sql_fixtures_read.tsv does not list as true.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.conformance.cases import ROOT
from tools.conformance.sql_projects import check_models

ADAPTERS = {
    "snowflake": "snowflake",
    "bigquery": "bigquery",
    "postgres": "postgres",
    "redshift": "redshift",
    "databricks": "databricks",
    "sparksql": "spark",
    "trino": "trino",
    "athena": "athena",
    "duckdb": "duckdb",
}
COMMENT = r"--[^\n]*|/\*.*?\*/"
PIECE = re.compile(COMMENT + r"""|\$\$.*?\$\$|'{3}.*?'{3}|"{3}.*?"{3}|'(?:\\.|[^'\\])*'|"[^"]*"|`[^`]*`|.""", re.DOTALL)
QUERY = re.compile(rf"(?:\s|\(|{COMMENT})*+(select|with|values|from)\b", re.DOTALL | re.IGNORECASE)


def statements(text: str) -> Iterator[str]:
    pieces: list[str] = []
    for piece in [*PIECE.findall(text), ";"]:
        if piece == ";":
            yield "".join(pieces).strip()
            pieces = []
        else:
            pieces.append(piece)


def is_script(text: str) -> bool:
    """A notebook, or statements that `statements` could not part."""
    return "-- COMMAND ---" in text or re.search(r";\s*\n\s*select", text, re.IGNORECASE) is not None


def queries_in(folder: Path) -> dict[str, str]:
    """By a name that holds the file's and a digest of the text."""
    return {
        f"{path.stem}_{hashlib.sha256(text.encode()).hexdigest()[:8]}": text
        for path in sorted(folder.glob("*.sql"))
        for text in statements(path.read_text())
        if QUERY.match(text) and not is_script(text)
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--pipelint", type=Path, default=ROOT / "build/pipelint")
    parser.add_argument("--verbose", action="store_true", help="list the other errors too, with each query")
    arguments = parser.parse_args()
    read = {line.split("\t")[0] for line in Path(__file__).with_name("sql_fixtures_read.tsv").read_text().splitlines()}
    unread = 0
    for dialect, adapter in ADAPTERS.items():
        queries = queries_in(arguments.checkout / "test/fixtures/dialects" / dialect)
        if not queries:
            sys.exit(f"there is no query for {dialect}")
        models = {name: f"{{% raw %}}{text}\n{{% endraw %}}" for name, text in queries.items()}
        verdicts = check_models(arguments.pipelint.resolve(), adapter, models)
        refused = 0
        for name, verdict in verdicts.items():
            is_refused = any(error.startswith("sql/syntax-error") for error in verdict.errors)
            is_new = is_refused and f"{dialect}/{name}" not in read
            refused += is_refused
            unread += is_new
            if is_new or (arguments.verbose and verdict.errors):
                print(f"{dialect}/{name}: {verdict.errors[0]}")
                print(
                    "    " + " ".join(queries[name].split())[:400] if arguments.verbose else "",
                    end="\n" * arguments.verbose,
                )
        understood = sum(verdict.is_understood for verdict in verdicts.values())
        print(f"{dialect}: {len(queries)} queries, {understood} understood, {refused} with a syntax error")
    return 1 if unread else 0


if __name__ == "__main__":
    sys.exit(main())
