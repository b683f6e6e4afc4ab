"""`pipelint ls`."""

import pytest

ORDERS = """with paid as (
    select id, customer_id, {{ cents('amount') }} as total, note from {{ source('web', 'orders') }}
    where days < {{ var('days') }}
)
select * from paid
"""
FILES = {
    "dbt_project.yml": "name: shop\nvars: {days: 3, unused: 1}\n",
    "macros/cents.sql": "{% macro cents(n) %}{{ n }} / 100{% endmacro %}\n",
    "macros/stamp.sql": "{% macro stamp() %}{{ run_query('select 1').columns[0].values()[0] }}{% endmacro %}\n",
    "seeds/countries.csv": "code\nfr\n",
    "models/orders.sql": ORDERS,
    "models/revenue.sql": "{{ config(tags='finance') }} select sum(total) as revenue from {{ ref('orders') }}\n",
    "models/board.sql": "select revenue from {{ ref('revenue') }}\n",
    "models/large.sql": "select id from {{ ref('orders') }} where total > 100\n",
    "models/large_count.sql": "select count(*) as n from {{ ref('large') }}\n",
    "models/buyers.sql": "select customer_id from {{ ref('orders') }}\n",
    "models/places.sql": "select code, {{ stamp() }} as day from {{ ref('countries') }}\n",
    "models/schema.yml": "sources: [{name: web, tables: [{name: orders}]}]\n"
    "models: [{name: buyers, description: Who bought, columns: [{name: customer_id, tests: [not_null]}]}]\n",
}
READERS_OF_TOTAL = ["board", "large", "large_count", "orders", "revenue"]
ALL_BELOW_ORDERS = sorted([*READERS_OF_TOTAL, "buyers"])


def listed(repo, *arguments):
    done = repo.pipelint("ls", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_it_selects_as_dbt_does(folder):
    folder.write(FILES)
    assert listed(folder, "--select", "+tag:finance", "countries", "--exclude", "orders") == ["countries", "revenue"]
    assert listed(folder, "-s", "buyers", "--resource-type", "test") == ["not_null_buyers_customer_id"]
    assert listed(folder, "--resource-type", "source") == ["source:web.orders"]


def test_a_wrong_selection_is_named(folder):
    assert "`tag:fnance` selects nothing" in folder.write(FILES).pipelint("ls", "-s", "tag:fnance").stderr
    assert folder.pipelint("ls", "-s", "colour:red").returncode == 2


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("models/orders.sql", "select * from paid", "-- all\nSELECT\n  *\nFROM paid {# why #}", []),
        ("macros/cents.sql", "{% macro", "{# In euros. #}\n{% macro", []),
        ("macros/stamp.sql", "{% macro", "{# Today. #}\n{% macro", []),
        ("dbt_project.yml", "unused: 1", "unused: 2", []),
        ("models/schema.yml", "Who bought", "Customers", []),
        ("models/orders.sql", "note from", "trim(note) as note, region from", ["orders"]),
        ("macros/cents.sql", "/ 100", "/ 100.0", READERS_OF_TOTAL),
        ("models/orders.sql", "as total", "as sum", READERS_OF_TOTAL),
        ("dbt_project.yml", "days: 3", "days: 4", ALL_BELOW_ORDERS),
        ("models/orders.sql", "select id,", "select distinct id,", ALL_BELOW_ORDERS),
        ("models/orders.sql", "note from", "unnest(notes) as note from", ALL_BELOW_ORDERS),
        ("models/revenue.sql", "'finance'", "'money'", ["revenue"]),
        ("models/revenue.sql", "tags='finance'", "alias='income'", ["board", "revenue"]),
        ("macros/stamp.sql", "select 1", "select 2", ["places"]),
        ("seeds/countries.csv", "fr", "de", ["countries", "places"]),
        ("models/schema.yml", "[not_null]", "[not_null, unique]", ["unique_buyers_customer_id"]),
        ("models/schema.yml", "{name: web,", "{name: web, schema: shop,", ALL_BELOW_ORDERS),
    ],
)
def test_base_lists_what_an_edit_affects(repo, path, old, new, expected):
    assert old in FILES[path]
    repo.commit(FILES).write({path: FILES[path].replace(old, new)})
    assert listed(repo, "--base", "HEAD") == expected


@pytest.mark.parametrize(
    "reader",
    [
        "select count(*) as n from (select distinct * from {{ ref('orders') }}) as o",
        "select id, {{ stamp() }} from {{ ref('orders') }}",
        "select * from {{ ref('orders') }}",
    ],
)
def test_a_reader_that_may_use_an_edited_column_is_listed(repo, reader):
    repo.commit(FILES | {"models/reader.sql": reader})
    repo.write({"models/orders.sql": ORDERS.replace("note from", "trim(note) as note from")})
    assert listed(repo, "--base", "HEAD") == ["orders", "reader"]


def test_a_naming_macro_affects_all(repo):
    naming = "{% macro generate_schema_name(custom, node) %}marts{% endmacro %}"
    repo.commit(FILES).write({"macros/naming.sql": naming})
    assert listed(repo, "--base", "HEAD") == listed(repo)


def test_a_broken_properties_file_gives_no_list(repo):
    done = repo.commit(FILES).write({"models/schema.yml": "models: [\n"}).pipelint("ls", "--base", "HEAD")
    assert (done.returncode, done.stdout) == (2, "")
    assert "models/schema.yml" in done.stderr


def test_a_default_selector_hides_no_change(repo):
    repo.commit(FILES | {"selectors.yml": "selectors: [{name: usual, default: true, definition: board}]\n"})
    assert listed(repo) == ["board"]
    repo.write({"models/buyers.sql": "select id as customer_id from {{ ref('orders') }}\n"})
    assert listed(repo, "--base", "HEAD") == ["buyers"]
