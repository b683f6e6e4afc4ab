"""`--catalog` and `dbt.catalog`, which list the columns of dbt's sources."""

import json

import pytest

FILES = {
    "dbt_project.yml": "name: shop\n",
    "models/sources.yml": "sources:\n  - name: raw\n    tables: [{name: orders}]\n",
    "models/stg_orders.sql": "select * from {{ source('raw', 'orders') }}\n",
    "models/totals.sql": "select total from {{ ref('stg_orders') }}\n",
}
CATALOG = json.dumps(
    {
        "metadata": {"generated_at": "2025-03-01T06:00:00Z"},
        "sources": {"source.shop.raw.orders": {"columns": {"amount": {"index": 1}}}},
    }
)


def unknown_columns(repo, *arguments):
    return repo.report("--select", "dbt/unknown-column", *arguments)["findings"]


def test_a_catalog_gives_a_dated_warning_and_leaves_nothing_unseen(repo):
    repo.write(FILES | {"target/catalog.json": CATALOG})
    assert unknown_columns(repo) == []
    assert repo.report()["unseen"] != []
    [finding] = unknown_columns(repo, "--catalog", "target/catalog.json")
    assert finding["severity"] == "warning"
    assert finding["message"].endswith("going by the catalog of 2025-03-01")
    assert repo.report("--catalog", "target/catalog.json")["unseen"] == []


def impact(repo, *arguments):
    done = repo.pipelint("impact", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    items = {(item["name"], item["column"], item["tie"]) for item in answer["items"][1:]}
    return items, [limit["reason"] for limit in answer["unseen"]]


def test_impact_tells_by_a_catalog_whose_column_a_bare_name_is(repo):
    joined = "select amount as paid from {{ ref('stg_orders') }} cross join raw.rates\n"
    repo.write(FILES | {"target/catalog.json": CATALOG, "models/totals.sql": joined})
    assert ("totals", "paid", "may-use") in impact(repo, "raw.orders.amount")[0]
    items, limits = impact(repo, "raw.orders.amount", "--catalog", "target/catalog.json")
    assert items == {("stg_orders", "amount", "star"), ("totals", "paid", "selects")}
    assert limits == ["the columns of source `raw.orders` go by the catalog of 2025-03-01"]
    items, _ = impact(repo, "totals.paid", "--upstream", "--catalog", "target/catalog.json")
    assert items == {("stg_orders", "amount", "selects"), ("raw.orders", "amount", "star")}


def test_impact_follows_a_column_that_is_newer_than_the_catalog(repo):
    repo.write(FILES | {"target/catalog.json": CATALOG})
    items, limits = impact(repo, "raw.orders.total", "--catalog", "target/catalog.json")
    assert items == {("stg_orders", "total", "star"), ("totals", "total", "may-use")}
    assert limits[0].startswith("`raw.orders` has no column `total`, going by")


def test_the_base_takes_a_catalog_that_git_ignores(repo):
    settings = '[dbt]\ncatalog = "target/catalog.json"\n'
    repo.write(FILES | {"pipelint.toml": settings, ".gitignore": "target/\n", "target/catalog.json": CATALOG})
    repo.commit()
    repo.write({"models/taxes.sql": "select tax from {{ ref('stg_orders') }}\n"})
    assert len(unknown_columns(repo)) == 2
    assert [finding["path"] for finding in unknown_columns(repo, "--base", "HEAD")] == ["models/taxes.sql"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [("{", "is not JSON"), ("[]", "is not a catalog"), ('{"sources": {}, "macros": {}}', "is not a catalog")],
)
def test_a_file_that_is_no_catalog_is_refused(repo, text, problem):
    repo.write(FILES | {"other.json": text})
    assert problem in repo.refusal("--catalog", "other.json")
