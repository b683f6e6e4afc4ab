import json
import re
import sys

import jsonschema
import pytest
import yaml
from harness import PROJECT, ROOT

SHIPPED = sorted((ROOT / "rules/policies").glob("*.yml"))
SETTINGS = 'policies = ["policies"]\n'


def schema(name):
    return json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def one_policy(body):
    return f"version: 1\npolicies:\n  - name: ours\n    description: Ours.\n    {body}\n"


@pytest.fixture
def finance(repo):
    files = {"pipelint.toml": SETTINGS, "policies/finance.yml": example("policies.md", "yaml")}
    return repo.commit(PROJECT | files | {"models/marts/finance/ledger.sql": "select 1 as n\n"})


def test_a_policy_behaves_as_a_built_in_rule(finance):
    rule = "policy/finance-marts-are-governed"
    [finding] = finance.report()["findings"]
    assert (finding["rule"], finding["severity"]) == (rule, "error")
    assert finding["message"] == "model `ledger` has no description and lacks the meta key `cost_centre`"
    assert "cost_centre" in finance.pipelint("explain", rule).stdout
    assert rule in finance.pipelint("rules").stdout
    assert finance.found("--ignore", "policy") == finance.found("--base", "HEAD") == []
    finance.check("--write-baseline", "known.txt")
    assert finance.found("--baseline", "known.txt") == []
    assert (
        finance.write({"models/marts/finance/ledger.sql": f"-- pipelint: ignore[{rule}]\nselect 1 as n\n"}).found()
        == []
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("select: {kind: modle}\n    require: {tag: a}", ":5:20: unknown kind `modle`; did you mean `model`?"),
        ("select: {kind: dag}\n    require: {test: a}", ":6:15: `test` does not apply to the kind `dag`"),
        ("select: {kind: model}\n    require: {name: '('}", ":6:21: not a valid RE2 pattern"),
        ("select: {kind: model}\n    requires: {tag: a}", ":6:5: unknown key `requires`; did you mean `require`?"),
        ("select: {kind: model}", ":3:5: a policy needs `require` or `forbid`"),
        ("select: {tag: a}\n    forbid: {tag: b}", ":5:13: a policy needs a `select` with a `kind`"),
        ("select: {kind: model}\n    forbid: {description: maybe}", ":6:27: `description` is true or false"),
        ("select: {kind: model}\n    select: {kind: dag}", ":6:5: `select` is given twice"),
        ("select: a: b", ":5:"),
    ],
)
def test_a_wrong_policy_exits_2_at_its_line(finance, body, cause):
    assert "policies/ours.yml" + cause in finance.write({"policies/ours.yml": one_policy(body)}).refusal()


def test_a_missing_policy_file_exits_2(finance):
    assert "pipelint:naming" in finance.write({"pipelint.toml": 'policies = ["pipelint:names"]'}).refusal()
    assert "no policy file at `absent`" in finance.write({"pipelint.toml": 'policies = ["absent"]'}).refusal()


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_policies_fit_the_schema_and_each_has_a_case(path):
    document = yaml.safe_load(path.read_text())
    jsonschema.validate(document, schema("policies"))
    cases = "".join(case.read_text() for case in (ROOT / "fixtures/cases/policy").iterdir())
    for policy in document["policies"]:
        assert f"expect: policy/{policy['name']} " in cases


def test_the_documented_settings_load_and_fit_the_schema(folder):
    folder.write({"pipelint.toml": example("settings.md", "toml"), "pipelint-baseline.txt": "version 1\n"})
    assert folder.found() == []
    done = folder.run(
        sys.executable,
        "-m",
        "check_jsonschema",
        "--schemafile",
        ROOT / "docs/schemas/settings.schema.json",
        "pipelint.toml",
    )
    assert done.returncode == 0, done.stdout


def test_the_schemas_have_the_keys_that_the_program_accepts(finance):
    def accepted(files):
        return set(re.findall(r"`([a-z-]+)`", finance.write(files).refusal())) - {"zzzzzzzz"}

    conditions = accepted({"policies/ours.yml": one_policy("select: {kind: model, zzzzzzzz: 1}\n    forbid: {tag: a}")})
    assert conditions == set(schema("policies")["definitions"]["condition"]["properties"])
    settings = schema("settings")
    assert accepted({"pipelint.toml": "zzzzzzzz = 1"}) == set(settings["properties"])
    for table in ("airflow", "dbt", "snowflake"):
        assert accepted({"pipelint.toml": f"{table}.zzzzzzzz = 1"}) == set(settings["definitions"][table]["properties"])
