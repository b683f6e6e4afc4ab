"""The GitHub action and the CI snippets."""

import json
import re
import sys

import pytest
import yaml
from harness import PIPELINT, PROJECT, ROOT, Repository, broken_model, tool

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SNIPPETS = ROOT / "src/cli/data"


@pytest.fixture
def pull_request(repo, tmp_path):
    """A shallow clone of a branch that adds one error to an old one, and its base."""
    base = repo.commit(PROJECT | {"models/old.sql": broken_model()}).git("rev-parse", "HEAD").strip()
    repo.git("checkout", "-b", "feature")
    repo.commit({"models/new.sql": broken_model()})
    clone = Repository(tmp_path / "clone")
    clone.git("clone", "--depth", "1", repo.path.as_uri(), ".")
    return clone, base


def run_action(checkout, **given):
    """Run the action's shell steps as GitHub's runner would, and give the last result and the summary."""
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | given
    summary = checkout.path.parent / "summary.md"
    runner = {"GITHUB_ACTION_PATH": ROOT, "GITHUB_STEP_SUMMARY": summary, "RUNNER_TEMP": checkout.path.parent}
    for step in ACTION["runs"]["steps"]:
        assert step.get("if") in (None, "inputs.executable == ''")
        if "run" not in step or ("if" in step and inputs["executable"]):
            continue
        env = {
            name: inputs[re.fullmatch(r"\${{ inputs\.(.+) }}", value)[1]] for name, value in step.get("env", {}).items()
        }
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
    assert re.findall(r"^::error .*?file=([^,]+)", done.stdout, re.MULTILINE) == ["models/new.sql"]
    assert "models/new.sql" in summary
    assert len(json.loads(checkout.read("out.sarif"))["runs"][0]["results"]) == 1


def test_the_action_takes_arguments_as_words_and_never_as_commands(pull_request):
    checkout, _ = pull_request
    done, _ = run_action(checkout, base="", executable=PIPELINT, args="--select\n dbt", **{"fail-on": "never"})
    assert (done.returncode, done.stdout.count("::error ")) == (0, 2)
    done, _ = run_action(checkout, base="", executable=PIPELINT, args="$(touch ran)")
    assert done.returncode == 2
    assert not (checkout.path / "ran").exists()


def test_actionlint_accepts_the_workflow_and_the_action(repo):
    workflow = (SNIPPETS / "github-workflow.yml").read_text()
    inputs = "".join(f"\n          {name}: x" for name in ACTION["inputs"])
    local = re.sub(r"OWNER/pipelint@main.*", f"./\n        with:{inputs}", workflow)
    repo.write({".github/workflows/a.yml": workflow, ".github/workflows/b.yml": local, "action.yml": yaml.dump(ACTION)})
    done = repo.run(tool("actionlint"))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("schema", "path"), [("github-actions", ROOT / "action.yml"), ("gitlab-ci", SNIPPETS / "gitlab-ci.yml")]
)
def test_files_fit_their_schemas(folder, schema, path):
    done = folder.run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", path)
    assert done.returncode == 0, done.stdout


def test_the_gitlab_script_writes_its_report_and_fails(pull_request):
    checkout, base = pull_request
    checkout.git("fetch", "--unshallow")
    job = yaml.safe_load((SNIPPETS / "gitlab-ci.yml").read_text())["pipelint"]
    done = checkout.run("sh", "-ec", "\n".join(job["script"]), env={"CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
    assert done.returncode == 1
    [issue] = json.loads(checkout.read(job["artifacts"]["reports"]["codequality"]))
    assert issue["location"]["path"] == "models/new.sql"


@pytest.mark.parametrize("name", ["pre-commit-config.yaml", "github-workflow.yml", "gitlab-ci.yml"])
def test_the_docs_show_the_tested_snippets(name):
    assert (SNIPPETS / name).read_text() in (ROOT / "docs/ci.md").read_text()
