"""`pipelint report`, as headless Chromium shows it."""

import pytest
from harness import PROJECT, broken_model, dag, tool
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
    above = {"refresh_orders", "storefront.shop.customers", "storefront.customers"}
    assert boxes(page) == above | {"stg_customers", "fct_orders", "daily_revenue"}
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


def many_domains(folder):
    """Fifteen domains, of which only the smallest has a warning."""
    files = {"dbt_project.yml": "name: shop"}
    for number in range(15):
        for part in range(1 if number == 14 else 3):
            config = f"{{{{ config(meta={{'domain': 'd{number}'}}) }}}}"
            files[f"models/m{number}_{part}.sql"] = f"{config} select code from raw.things"
    files["models/m.yml"] = "models: [{name: m14_0, columns: [{name: code, tests: [unique]}]}]"
    return folder.write(files)


def test_filters_outlast_a_reload_and_come_back(folder, view):
    page = view(folder.copy_demo())
    page.select_option("#severity", "error")
    page.fill("#search", "monthly")
    page.reload()
    expect(page.locator("#search")).to_have_value("monthly")
    expect(page.locator("#list details")).to_have_count(1)
    page.get_by_role("link", name="fct_orders").first.click()
    expect(page.locator("#list details")).to_have_count(1)
    page.go_back()
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#list details")).to_have_count(page.locator("#list .tag.error").count())
    page.go_back()
    expect(page.locator("#list details")).to_have_count(len(folder.found()))


def test_a_link_names_its_node_or_finding_and_outlasts_a_new_model(folder, view):
    page = view(folder.copy_demo())
    page.locator(".box", has_text="fct_orders").click()
    page.locator("#panel .remark a").first.click()
    address, message = page.url, page.locator("#list details[open] .message").inner_text()
    assert "node=fct_orders" in address
    view(folder.write({"analytics/models/aaa.sql": broken_model()})).goto(address)
    expect(page.locator("#panel h3")).to_have_text("fct_orders")
    assert page.locator("#list details[open] .message").inner_text() == message
    page.goto(address.replace("fct_orders", "gone"))
    expect(page.locator("#caption")).to_have_text("gone is not in this report.")


def test_a_badge_counts_the_findings_above_a_dag(folder, view):
    above = "from airflow.models import Variable\nKEY = Variable.get('key')\n"
    page = view(folder.write({"dags/d.py": above + dag("EmptyOperator(task_id='a')")}))
    expect(page.locator(".badge")).to_have_text("1")


def test_a_domain_without_nodes_leads_to_its_findings(folder, view):
    page = view(many_domains(folder).write({"macros/bad.sql": "{% macro a( %}"}))
    page.locator("#domains").get_by_text("(no domain)").click()
    expect(page.locator("#list summary")).to_contain_text(["macros/bad.sql"])


def test_the_domain_with_findings_comes_first_and_columns_sort(folder, view):
    page = view(many_domains(folder))
    assert rows(page, "domains")[0][0] == "d14"
    assert "43 models" in page.locator("#read").inner_text()
    page.get_by_role("button", name="Domain", exact=True).click()
    page.reload()
    assert [row[0] for row in rows(page, "domains")[:2]] == ["d0", "d1"]
    page.get_by_text("Show more").first.click()
    assert sum(int(row[2]) for row in rows(page, "domains")) == 43


def test_a_clustered_table_links_to_its_job_and_finding(folder, view):
    page = view(folder.copy_demo())
    page.locator("#clustered").get_by_text("refresh_orders").click()
    expect(page.locator("#panel h3")).to_have_text("refresh_orders")
    page.locator("#clustered").get_by_text("cluster-key-high-dml").click()
    expect(page.locator("#list details[open] summary")).to_be_focused()


def test_a_monthly_schedule_says_so(folder, view):
    path = "dags/refresh_orders.py"
    folder.copy_demo().write({path: folder.read(path).replace("*/15 * * * *", "0 0 1 * *")})
    assert "once a month" in view(folder).locator("#clustered").inner_text()


def test_a_neighbourhood_opens_whole_with_its_readers_in_view(folder, view):
    name = "a_model_with_quite_a_long_name_{}".format
    columns = ", ".join(f"{n} as c{n}" for n in range(40))
    files = {f"models/{name(n)}.sql": broken_model("hub" if n < 20 else name(n - 20)) for n in range(60)}
    page = view(folder.write(PROJECT | files | {"models/hub.sql": f"select 1 as n, {columns}"}))
    page.fill("#node-search", "hub")
    page.press("#node-search", "Enter")
    expect(page.locator("#panel h3")).to_be_focused()
    for box in page.locator(".box").all():
        expect(box).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_text("Read by (20)")).to_be_in_viewport()


@pytest.mark.parametrize("width", [390, 880])
def test_a_narrow_page_fits_and_shows_whole_names_under_the_search(folder, view, width):
    long = "stg_a_very_long_system_name__with_a_long_table_name_and_at_last_{}".format
    page = view(folder.copy_demo().write({f"analytics/models/{long(n)}.sql": broken_model() for n in "xy"}))
    page.set_viewport_size({"width": width, "height": 700})
    page.locator("#node-search").evaluate("input => input.scrollIntoView()")
    page.fill("#node-search", "very_long")
    expect(page.locator("#panel a").last).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_focus_follows_a_count_to_its_list(folder, view):
    page = view(folder.copy_demo())
    page.locator("#totals .error").press("Enter")
    expect(page.locator("#findings h2")).to_be_focused()
    page.press("#search", "Enter")
    expect(page.locator("#list summary").first).to_be_focused()


def test_the_demo_shows_a_route_and_the_tax(folder, view):
    page = view(folder.copy_demo())
    assert rows(page, "routes") == [
        ["shop.customers", "storefront.shop.customers", "storefront.customers", "7 days", "none"]
    ]
    assert ["", "access", "1", "30.5", "0", "0", "0"] in rows(page, "tax")
    page.locator("#routes a").first.click()
    assert {"storefront.shop.customers", "storefront.customers"} <= set(
        page.locator(".box title").all_text_contents()
    ) | boxes(page)
