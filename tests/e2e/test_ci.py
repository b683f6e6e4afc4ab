"""The GitHub action and the CI snippets."""

import json
import re
import shutil
import sys

import pytest
import yaml
from harness import PIPELINT, PROJECT, ROOT, Repository, broken_model, tool

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SNIPPETS = ROOT / "src/cli/data"
GITLAB_JOB = yaml.safe_load((SNIPPETS / "gitlab-ci.yml").read_text())["pipelint"]


@pytest.fixture
def pull_request(repo, tmp_path):
    """A shallow clone of a branch that adds one error to an old one, and its base."""
    base = repo.commit(PROJECT | {"models/old.sql": broken_model()}).git("rev-parse", "HEAD").strip()
    repo.git("checkout", "-b", "feature")
    repo.commit({"models/new.sql": broken_model()})
    clone = Repository(tmp_path / "clone")
    clone.git("clone", "--depth", "1", repo.path.as_uri(), ".")
    return clone, base


@pytest.fixture
def merge_commit(repo):
    """The forge's merge of a branch into a main that has gained an error since. Gives the commits by name."""
    commits = {}

    def commit(name, files):
        commits[name] = repo.commit(files).git("rev-parse", "HEAD").strip()

    commit("fork", PROJECT)
    commit("main", {"models/theirs.sql": broken_model()})
    repo.git("checkout", "-b", "feature", commits["fork"])
    commit("feature", {"models/new.sql": broken_model()})
    repo.git("checkout", "--detach", "main")
    repo.git("merge", "--no-ff", "--no-edit", "feature")
    return commits


def annotated(done):
    return sorted(re.findall(r"^::error .*?file=([^,]+)", done.stdout, re.MULTILINE))


def run_action(checkout, event_base="", event_head="", action=ROOT, ref="main", variables=None, **given):
    """Run the action's shell steps as GitHub's runner would, and give the last result and the summary."""
    context = {"github.event.pull_request.base.sha": event_base, "github.event.pull_request.head.sha": event_head}
    # A server that is no code host, so that no release is looked for there.
    context |= {"github.server_url": "none", "github.action_repository": "owner/pipelint", "github.action_ref": ref}

    def expand(text):
        return re.sub(r"\${{ (\S+) }}", lambda match: str(context[match[1]]), text)

    inputs = {name: expand(spec["default"]) for name, spec in ACTION["inputs"].items()} | given
    context |= {f"inputs.{name}": value for name, value in inputs.items()}
    summary = checkout.path.parent / "summary.md"
    outputs = checkout.path.parent / "outputs"
    summary.write_text("")
    outputs.write_text("")
    runner = {"GITHUB_ACTION_PATH": action, "GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs}
    runner |= {"RUNNER_TEMP": checkout.path.parent, **(variables or {})}
    for step in ACTION["runs"]["steps"]:
        conditions = {
            None: True,
            "inputs.executable == ''": not inputs["executable"],
            "steps.release.outputs.missing": "missing=true" in outputs.read_text(),
        }
        if "run" not in step or not conditions[step.get("if")]:
            continue
        env = {name: expand(value) for name, value in step.get("env", {}).items()}
        env = {name: str(value) for name, value in (runner | env).items()}
        done = checkout.run(
            "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=env, timeout=3600
        )
        if done.returncode != 0:
            break
    return done, summary.read_text()


def test_the_action_builds_then_annotates_what_is_new(pull_request):
    checkout, base = pull_request
    done, summary = run_action(checkout, base=base, **{"sarif-file": "out.sarif"})
    assert done.returncode == 1
    assert annotated(done) == ["models/new.sql"]
    assert "models/new.sql" in summary
    assert len(json.loads(checkout.read("out.sarif"))["runs"][0]["results"]) == 1


def test_the_action_runs_its_release_unless_that_is_not_the_pinned_one(pull_request, release):
    checkout, base = pull_request
    shutil.rmtree(release.source.path / ".git")  # as GitHub hands an action over
    given = {"base": base, "action": release.source.path, "ref": release.tag, "variables": release.variables}
    done, _ = run_action(checkout, **given, **{"release-sha256": "0" * 64})
    assert done.returncode == 1 and "has the checksum" in done.stderr
    assert annotated(run_action(checkout, **given, **{"release-sha256": release.pin})[0]) == ["models/new.sql"]


def test_the_action_takes_arguments_as_words_and_never_as_commands(pull_request):
    checkout, _ = pull_request
    done, _ = run_action(checkout, base="", executable=PIPELINT, args="--select\n dbt", **{"fail-on": "never"})
    assert (done.returncode, done.stdout.count("::error ")) == (0, 2)
    done, _ = run_action(checkout, base="", executable=PIPELINT, args="$(touch ran)")
    assert done.returncode == 2
    assert not (checkout.path / "ran").exists()


def test_the_action_compares_the_merge_commit_with_its_first_parent(repo, merge_commit, tmp_path):
    repo.git("update-ref", "refs/pull/1/merge", "HEAD")
    checkout = Repository(tmp_path / "clone")
    checkout.git("init")
    checkout.git("remote", "add", "origin", repo.path.as_uri())
    checkout.git("fetch", "--depth", "1", "origin", "refs/pull/1/merge")
    checkout.git("checkout", "FETCH_HEAD")
    event = {"event_base": merge_commit["fork"], "event_head": merge_commit["feature"], "executable": PIPELINT}
    assert annotated(run_action(checkout, **event)[0]) == ["models/new.sql"]
    assert annotated(run_action(checkout, base="HEAD~2", **event)[0]) == ["models/new.sql", "models/theirs.sql"]


def test_the_action_does_not_take_a_merge_on_the_branch_for_the_forges(repo, merge_commit):
    repo.git("checkout", "feature")
    repo.git("merge", "--no-edit", "main")
    head = repo.git("rev-parse", "HEAD").strip()
    done, _ = run_action(repo, event_base=merge_commit["main"], event_head=head, executable=PIPELINT)
    assert annotated(done) == ["models/new.sql"]


def test_actionlint_accepts_the_workflow_and_the_action(repo):
    workflow = (SNIPPETS / "github-workflow.yml").read_text()
    inputs = "".join(f"\n          {name}: x" for name in ACTION["inputs"])
    local = re.sub(r"OWNER/pipelint@main.*", f"./\n        with:{inputs}", workflow)
    repo.write({".github/workflows/a.yml": workflow, ".github/workflows/b.yml": local, "action.yml": yaml.dump(ACTION)})
    done = repo.run(tool("actionlint"))
    assert done.returncode == 0, done.stdout


def test_actionlint_accepts_the_release_workflow(repo):
    done = repo.run(tool("actionlint"), ROOT / ".github/workflows/release.yml")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("schema", "path"), [("github-actions", ROOT / "action.yml"), ("gitlab-ci", SNIPPETS / "gitlab-ci.yml")]
)
def test_files_fit_their_schemas(folder, schema, path):
    done = folder.run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", path)
    assert done.returncode == 0, done.stdout


def run_gitlab_job(checkout, **variables):
    """The job's exit status, and the paths in its report."""
    done = checkout.run("sh", "-ec", "\n".join(GITLAB_JOB["script"]), env=variables)
    issues = json.loads(checkout.read(GITLAB_JOB["artifacts"]["reports"]["codequality"]))
    return done.returncode, [issue["location"]["path"] for issue in issues]


def test_the_gitlab_job_takes_the_release_and_compiles_only_without_one(folder, release, tmp_path):
    folder.write({"bin/make": "#!/bin/sh\necho compiling\n"})
    (folder.path / "bin/make").chmod(0o755)

    def prepare(name, **more):
        lines = [line.replace("/opt/pipelint", str(tmp_path / name)) for line in GITLAB_JOB["before_script"][1:]]
        env = {"PIPELINT_URL": release.source.path.as_uri(), "PIPELINT_REF": release.tag} | release.variables | more
        script = "\n".join(['PATH="$PWD/bin:$PATH"', *lines, "command -v pipelint"])
        return folder.run("sh", "-ec", script, env=env)

    assert prepare("released").stdout == f"{tmp_path}/released/build/pipelint\n"
    assert prepare("compiled", PIPELINT_COMPILE="1").stdout.startswith("compiling\n")
    refused = prepare("refused", PIPELINT_RELEASE_SHA256="0" * 64)
    assert (refused.returncode, refused.stdout) == (1, "")


def test_the_gitlab_script_writes_its_report_and_fails(pull_request):
    checkout, base = pull_request
    checkout.git("fetch", "--unshallow")
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    assert run_gitlab_job(checkout, **variables) == (1, ["models/new.sql"])


def test_the_gitlab_script_compares_a_merged_result_with_the_targets_tip(repo, merge_commit):
    assert run_gitlab_job(
        repo,
        CI_MERGE_REQUEST_DIFF_BASE_SHA=merge_commit["fork"],
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=merge_commit["main"],
    ) == (1, ["models/new.sql"])


def test_the_default_branch_gives_the_widget_a_report_that_makes_nothing_look_fixed(pull_request):
    assert {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"} in GITLAB_JOB["rules"]
    assert run_gitlab_job(pull_request[0]) == (0, [])


@pytest.mark.parametrize("name", ["pre-commit-config.yaml", "github-workflow.yml", "gitlab-ci.yml"])
def test_the_docs_show_the_tested_snippets(name):
    assert (SNIPPETS / name).read_text() in (ROOT / "docs/ci.md").read_text()
