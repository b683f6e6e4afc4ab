"""`pipelint report`, as headless Chromium shows it."""

import pytest
from harness import PROJECT, broken_model, tool
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)><!--<script>"


@pytest.fixture(scope="module")
def browser():
    program = tool("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def view(browser, tmp_path):
    """Opens a folder's report offline. The page may raise no error, show no dialog and ask for no other file."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    report = tmp_path / "report.html"
    faults = []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url.startswith(report.as_uri()) or faults.append(request))

    def open_report(folder):
        done = folder.pipelint("report", "--output", report)
        assert done.returncode == 0, done.stderr
        page.goto(report.as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def rows(page, section):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"#{section} tbody tr").all()]


def boxes(page):
    return set(page.locator(".box .name").all_text_contents())


def test_the_scoreboard_counts_by_domain(folder, view):
    def entry(name, group, more=""):
        return f"  - {{name: {name}, config: {{group: {group}}}, {more}}}\n"

    properties = (
        "groups: [{name: sales, owner: {name: Sellers}}, {name: ops, owner: {name: Operators}}]\nmodels:\n"
        + entry("tested", "sales", "columns: [{name: code, tests: [unique, not_null]}]")
        + entry("half", "sales", "columns: [{name: code, tests: [unique]}]")
        + entry("broken", "ops")
        + entry("opaque", "ops")
        + entry("promised", "ops, contract: {enforced: true}", "columns: [{name: code, data_type: text}]")
    )
    files = {f"models/{name}.sql": "select code from raw.things" for name in ("tested", "half", "promised")}
    files |= {"models/broken.sql": broken_model(), "models/opaque.sql": "select * from raw.things"}
    page = view(folder.write({**files, "dbt_project.yml": "name: shop", "models/schema.yml": properties}))
    assert rows(page, "domains") == [
        ["ops", "Operators", "3", "–", "1", "0", "0", "–", "1 of 3", "1"],
        ["sales", "Sellers", "2", "–", "0", "1", "0", "1 of 2", "0 of 2", "0"],
    ]
    page.locator("#domains .count.unseen").click()
    expect(page.locator("#list summary")).to_contain_text(["models/opaque.sql"])


def test_clustered_tables_show_their_write_rates(folder, view):
    table = {row[0]: row[1:] for row in rows(view(folder.copy_demo()), "clustered")}
    assert table["fct_orders"] == [
        "country_code",
        "a merge by DAG refresh_orders",
        "96 times a day",
        "cluster-key-high-dml",
    ]


def test_findings_can_be_searched(folder, view):
    page = view(folder.copy_demo())
    expect(page.locator("#list details")).to_have_count(len(folder.found()))
    page.fill("#search", "UNKNOWN-REF monthly")
    page.locator("#list summary").click()
    expect(page.locator("#list details")).to_contain_text(["Finance data"])
    page.get_by_text("Show on the map").click()
    expect(page.locator("#panel h3")).to_have_text("monthly_revenue")


def test_a_node_opens_its_neighbourhood_and_columns(folder, view):
    page = view(folder.copy_demo())
    assert boxes(page) >= {"refresh_orders", "storefront.orders", "fct_orders", "revenue_dashboard"}
    page.locator(".box", has_text="stg_customers").click()
    expect(page.locator("#panel h3")).to_have_text("stg_customers")
    assert boxes(page) == {"refresh_orders", "storefront.customers", "stg_customers", "fct_orders", "daily_revenue"}
    column = page.locator("#panel .column").first
    assert column.inner_text().split() == ["customer_idunique", "←", "storefront.customers.id"]
    page.go_back()
    expect(page.locator("#panel h3")).to_have_text("The whole pipeline")


def test_text_of_the_repository_stays_text(folder, view):
    properties = f"models: [{{name: customers, config: {{meta: {{owner: '{MARKUP}', domain: '</script>{MARKUP}'}}}}}}]"
    page = view(
        folder.write({**PROJECT, f"models/{MARKUP}.sql": broken_model(MARKUP), "models/schema.yml": properties})
    )
    assert [f"</script>{MARKUP}", MARKUP] in [row[:2] for row in rows(page, "domains")]
    page.fill("#node-search", "onerror")
    page.locator("#panel a").click()
    expect(page.locator("#panel h3")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_large_pipeline_is_drawn_in_groups(folder, view):
    files = {f"models/layer{n % 4}/part{n % 20}/m{n}.sql": broken_model(f"m{n // 2}") for n in range(1, 1000)}
    page = view(folder.write({**PROJECT, **files, "models/m0.sql": "select 1 as n"}))
    assert 4 < page.locator(".box").count() <= 30
    assert page.locator("body *").count() < 1000
    page.locator(".box", has_text="layer1/part5").click()
    expect(page.locator("#caption")).to_contain_text("not drawn")
    page.fill("#node-search", "m250")
    page.locator("#panel a").click()
    expect(page.locator("#panel h3")).to_have_text("m250")
    assert boxes(page) == {"m62", "m125", "m250", "m500", "m501"}


def test_an_empty_folder_has_a_page_too(folder, view):
    expect(view(folder).locator("#canvas")).to_have_text("No DAGs, models or tables were found.")
