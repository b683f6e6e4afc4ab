"""What differs between systems: paths, files, streams, git and the editor's addresses.

These need only pytest, and run on every system. PIPELINT_EMULATOR names wine or qemu, for another system's program.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from harness import ENVIRONMENT, PIPELINT, PROJECT, Repository, broken_model, dag, untested_key

EMULATOR = os.environ.get("PIPELINT_EMULATOR", "").split()
IS_WINDOWS = PIPELINT.suffix.lower() == ".exe"
BROKEN = PROJECT | {"models/bad.sql": broken_model()}
BASH = "from airflow.operators.bash import BashOperator\n"
FOUND = [("dbt/unknown-ref", "models/bad.sql")]


class Checkout(Repository):
    def pipelint(self, *arguments, **options):
        return self.run(*EMULATOR, PIPELINT, *arguments, **{"encoding": "utf-8", **options})

    def native(self, name=""):
        """The absolute path as a user of the program's system writes it. To wine, the root is drive Z."""
        path = str(self.path / name)
        return "Z:" + path.replace("/", "\\") if IS_WINDOWS and os.name != "nt" else path

    def uri(self, name=""):
        """As VS Code writes it: `file:///c%3A/...`."""
        path = self.native(name).replace("\\", "/")
        return "file://" + quote(f"/{path[0].lower()}{path[1:]}" if IS_WINDOWS else path)


@pytest.fixture
def folder(tmp_path):
    return Checkout(tmp_path.resolve() / "prøject 数据")


def test_a_folder_is_checked_by_any_spelling_of_its_path(folder):
    folder.write(BROKEN)
    separator = "\\" if IS_WINDOWS else "/"
    spellings = [".", folder.native(), folder.native("models/bad.sql"), separator.join([".", "models", "bad.sql"])]
    if IS_WINDOWS:
        whole = folder.native("models/bad.sql")
        spellings += [whole.replace("\\", "/"), whole[0].lower() + whole[1:], whole[2:], f"\\\\?\\{whole}"]
    for path in spellings:
        assert folder.found(path) == FOUND, path
    assert folder.found("..", cwd="models") == [("dbt/unknown-ref", "bad.sql")]
    assert folder.native("gone").replace("\\", "/") in folder.refusal(folder.native("gone"))


def test_long_and_non_ascii_names_are_read_and_written(folder):
    deep = "/".join(["models", *["größe-" + "x" * 60] * 5])
    files = {name.replace("models", deep): text for name, text in untested_key("注文").items()}
    writer = Repository(Path(f"\\\\?\\{folder.path}")) if os.name == "nt" else folder
    writer.write(PROJECT | files)
    assert folder.found() == [("dbt/missing-not-null", f"{deep}/注文.yml")]
    assert folder.check("--fix").returncode == 0
    assert "not_null" in writer.read(f"{deep}/注文.yml")
    assert sorted(os.listdir(writer.path / deep)) == ["注文.sql", "注文.yml"]


def test_a_name_that_differs_by_case_is_missing_as_in_production(folder):
    folder.write(
        PROJECT
        | {"models/bad.sql": broken_model("Customers"), "Pipelint.toml": "unknown = 1\n"}
        | {"dags/common/__init__.py": "", "dags/common/Helpers.py": "NAME = 'a'\n"}
        | {"dags/a.py": "from common.helpers import NAME\n" + dag("EmptyOperator(task_id=NAME)")}
    )
    assert sorted(path for _, path in folder.found("--select", "airflow,python,dbt/unknown-ref")) == [
        "dags/a.py",
        "models/bad.sql",
    ]


def test_a_template_is_found_only_by_its_path_on_linux(folder):
    def found(script):
        task = dag(f"BashOperator(task_id='a', bash_command={script!r})")
        folder.write({"dags/a.py": BASH + task, "dags/scripts/run.sh": "true\n", "dags/Other.sh": "true\n"})
        return folder.found("--select", "airflow/invalid-template")

    assert found("scripts/run.sh") == []
    assert found("scripts\\run.sh") == found("other.sh") == [("airflow/invalid-template", "dags/a.py")]


def test_output_has_line_feeds_and_a_baseline_suits_a_crlf_checkout(folder):
    folder.write(BROKEN | untested_key("things"))
    for arguments in (["--help"], ["check"], ["check", "--output", "/dev/stdout" if not IS_WINDOWS else "NUL"]):
        done = subprocess.run([*EMULATOR, PIPELINT, *arguments], cwd=folder.path, capture_output=True, check=False)
        assert done.returncode in (0, 1) and b"\r" not in done.stdout
    report = folder.report()
    assert folder.check("--write-baseline", folder.native("new/baseline.txt")).returncode == 0
    assert "\r" not in folder.read("new/baseline.txt")
    names = [*BROKEN, *untested_key("things"), "new/baseline.txt"]
    folder.write({name: folder.read(name).replace("\n", "\r\n") for name in names})
    assert folder.report()["findings"] == report["findings"]
    assert folder.found("--baseline", "new/baseline.txt") == []


def test_a_fix_keeps_line_ends_and_other_names_of_the_file(folder):
    folder.write(PROJECT | {name: text.replace("\n", "\r\n") for name, text in untested_key("things").items()})
    os.link(folder.path / "models/things.yml", folder.path / "other-name")
    assert folder.check("--fix").returncode == 0
    assert "not_null]\r\n" in folder.read("other-name")


@pytest.mark.parametrize(
    ("encoding", "word"), [("latin-1", "é"), ("cp1251", "й"), ("iso-8859-2", "ř"), ("shift_jis", "日"), ("gbk", "数")]
)
def test_a_declared_encoding_is_read(folder, encoding, word):
    text = f"# coding: {encoding}\n" + dag(f"EmptyOperator(task_id='a{word}')")
    folder.write({"dags/a.py": text.encode(encoding)})
    assert json.loads(folder.pipelint("inspect").stdout)["dags"][0]["tasks"][0]["id"] == f"a{word}"


def test_git_gives_the_base_and_the_tracked_files(repo):
    repo.commit(PROJECT | {"models/old.sql": broken_model(), "models/größe.sql": "select 1 as n\n" + "--\n" * 99999})
    repo.write({"models/bad.sql": broken_model(), "models/größe.sql": "select 2 as n\n"})
    assert repo.found("--base", "HEAD") == FOUND
    assert repo.found("--tracked-only") == [("dbt/unknown-ref", "models/old.sql")]
    assert 'no "such\\' in repo.refusal("--base", 'no "such\\')


def test_a_git_in_the_repository_is_never_run(repo):
    repo.commit(PROJECT).write(BROKEN)
    shutil.copy(PIPELINT, repo.path / f"git{PIPELINT.suffix}")
    assert repo.found("--base", "HEAD") == FOUND


def test_the_cache_is_kept_and_is_this_builds_alone(repo, tmp_path):
    repo.commit(BROKEN | {f"models/m{number}.sql": "select 1 as n\n" for number in range(1000)})

    def cache_after(program):
        assert repo.run(*EMULATOR, program, "check", encoding="utf-8").returncode == 1
        return {path.name: (path.stat().st_mtime_ns, path.read_bytes()[:8]) for path in cache.iterdir()}

    cache = repo.path / ".git/pipelint-cache"
    first = cache_after(PIPELINT)
    assert first and cache_after(PIPELINT) == first
    other = shutil.copy(PIPELINT, tmp_path)
    os.utime(other, (1e9, 1e9))
    second = cache_after(other)
    assert second.keys() == first.keys()
    assert all(second[name][1] != first[name][1] for name in first)


class Session:
    def __init__(self, server):
        self.server = server
        self.diagnostics = {}

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def ask(self, method, params):
        """The server publishes diagnostics before it answers."""
        self.tell(method, params, id=method)
        while True:
            header, gap = self.server.stdout.readline(), self.server.stdout.readline()
            assert gap == b"\r\n"
            message = json.loads(self.server.stdout.read(int(header.split()[1])))
            if message.get("id") == method:
                return message["result"]
            if message["method"] == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = [item["code"] for item in message["params"]["diagnostics"]]


@pytest.mark.parametrize("root", ["rootUri", "rootPath", "none"])
def test_an_editor_gets_its_own_addresses_back(folder, root):
    folder.write(BROKEN | {"models/new one.sql": "select 1 as n\n"})
    document = {"uri": folder.uri("models/new one.sql")}
    on_ref = {"textDocument": document, "position": {"line": 1, "character": 16}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*EMULATOR, PIPELINT, "lsp"], env=ENVIRONMENT, **pipes) as server:
        session = Session(server)

        def spelt(uri):
            """Only a URI tells the server how the client writes a drive."""
            return uri if root == "rootUri" else uri[:9].lower() + uri[9:]

        def found():
            return {spelt(uri): codes for uri, codes in session.diagnostics.items() if codes}

        given = {"rootUri": {"rootUri": folder.uri()}, "rootPath": {"rootPath": folder.native()}, "none": {}}
        session.ask("initialize", {"capabilities": {}, **given[root]})
        session.tell("initialized", {})
        text = "select 1\r\nfrom {{ ref('customers') }}, {{ ref('gone') }}\r\n"
        session.tell("textDocument/didOpen", {"textDocument": document | {"version": 1, "text": text}})
        [place] = session.ask("textDocument/definition", on_ref)
        assert spelt(place["uri"]) == folder.uri("models/customers.sql")
        assert found() == {uri: ["dbt/unknown-ref"] for uri in (document["uri"], folder.uri("models/bad.sql"))}

        folder.write({"models/missing.sql": "select 1 as n\n"})
        session.tell(
            "workspace/didChangeWatchedFiles", {"changes": [{"uri": folder.uri("models/missing.sql"), "type": 1}]}
        )
        change = {"textDocument": document | {"version": 2}, "contentChanges": [{"text": text.replace("gone", "bad")}]}
        session.tell("textDocument/didChange", change)
        assert session.ask("textDocument/hover", on_ref)
        assert found() == {}
        session.ask("shutdown", None)
        session.tell("exit", None)
        assert server.wait(60) == 0


def test_the_server_ends_with_its_input(folder):
    assert folder.pipelint("lsp", input="", timeout=60).returncode == 1
