import pytest
from harness import PROJECT, ROOT, Repository, broken_model


def owner_of(repo, files):
    [finding] = repo.write(PROJECT | files).report("--select", "dbt/unknown-ref")["findings"]
    return finding["owner"], finding["domain"]


@pytest.mark.parametrize(
    ("codeowners", "owner"),
    [
        ("* @all\n/models/ @data @ops # both", "@data @ops"),
        ("/models/ @data\n*.sql sql@example.com", "sql@example.com"),
        ("deep/ @deep", "@deep"),
        ("/models/**/a\\ b.sql @spaced", "@spaced"),
        ("/models/* @shallow", None),
        ("/Models/ @case", None),
        ("* @all\n/models/deep", None),
        ("* @all\n!/models/ @negated\n/models/ nobody", "@all"),
    ],
)
def test_codeowners(repo, codeowners, owner):
    files = {".github/CODEOWNERS": codeowners, "CODEOWNERS": "* @unused", "models/deep/a b.sql": broken_model()}
    assert owner_of(repo, files) == (owner, "shop")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("group='sales', meta={'owner': 'Second'}", ("Sales team", "sales")),
        ("meta={'owner': ['A', 'B'], 'domain': 'crm'}", ("A, B", "crm")),
        ("meta={'data_contract': 'c1'}", ("Contract team", "billing")),
        ("", ("@all", "shop")),
    ],
)
def test_the_first_source_of_ownership_wins(repo, config, expected):
    contract = (
        "apiVersion: v3.1.0\nkind: DataContract\nid: c1\nversion: 1.0.0\ndomain: billing\nteam: {name: Contract team}\n"
    )
    files = {
        "CODEOWNERS": "* @all",
        "contract.yaml": contract,
        "models/groups.yml": "groups:\n  - {name: sales, owner: {name: Sales team}}\n",
        "models/a.sql": f"{{{{ config({config}) }}}}\n" + broken_model(),
    }
    assert owner_of(repo, files) == expected


def test_findings_of_the_demo_carry_their_owners(repo):
    owners = {finding["rule"]: finding["owner"] for finding in repo.copy_demo().report()["findings"]}
    assert owners["airflow/mapped-trigger-rule"] == "Finance data"
    assert owners["dbt/missing-not-null"] == "Orders team"
    assert "| `Finance data` |" in repo.check("--format", "markdown").stdout


def test_the_demo_shows_a_cross_domain_break_with_both_owners(folder):
    output = folder.run(ROOT / "tools/demo-change.sh").stdout
    assert "└─ model daily_revenue.revenue" in output
    assert "error[change/broken-consumer]" in output
    assert "Finance data owns this, and it involves Orders team" in output


def test_a_consumer_checkout_counts_as_a_reader_and_is_not_checked_itself(repo, tmp_path):
    repo.commit(
        PROJECT | {"models/customers.sql": "{{ config(access='public') }} select 1 as n", "CODEOWNERS": "* @shop"}
    )
    other = {"dbt_project.yml": "name: bi\n", "dependencies.yml": "projects: [{name: shop}]\n", "CODEOWNERS": "* @bi"}
    other |= {"models/counts.sql": "select n from {{ ref('shop', 'customers') }}", "models/bad.sql": broken_model()}
    Repository(tmp_path / "bi").write(other)
    repo.write({"models/customers.sql": "{{ config(access='public') }} select 1 as m"})
    assert repo.found("--base", "HEAD") == []
    [finding] = repo.report("--base", "HEAD", "--consumer", "../bi")["findings"]
    assert (finding["rule"], finding["path"], finding["owner"]) == (
        "change/broken-consumer",
        "../bi/models/counts.sql",
        "@bi",
    )
    assert [place["owner"] for place in finding["related"]][0] == "@shop"
    assert "dbt/unknown-ref" not in [rule for rule, _ in repo.found("--consumer", "../bi")]
