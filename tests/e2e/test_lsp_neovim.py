import json
import re

from harness import ROOT, tool

MODEL = "analytics/models/finance/monthly_revenue.sql"
ORDERS = "analytics/models/orders/fct_orders.sql"


def run_neovim(folder, tmp_path, script, model):
    """With the settings that the manual gives."""
    settings = tmp_path / "init.lua"
    settings.write_text("".join(re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)))
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    folder.copy_demo().git("init")
    options = ["--headless", "-n", "-i", "NONE", "-u", settings, "-l", ROOT / "tests/e2e" / script]
    done = folder.run(tool("nvim"), *options, model, env=homes)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_neovim_shows_a_diagnostic_and_applies_its_fix(folder, tmp_path):
    seen = run_neovim(folder, tmp_path, "neovim_fix.lua", MODEL)
    assert seen == {"code": "dbt/unknown-ref", "line": 4, "severity": "ERROR"}
    assert "ref('daily_revenue')" in folder.read(MODEL)
    assert ("dbt/unknown-ref", MODEL) not in folder.found()


def test_neovim_navigates_and_renames_a_column(folder, tmp_path):
    seen = run_neovim(folder, tmp_path, "neovim_navigate.lua", ORDERS)
    assert "raw.storefront.orders.total_cents" in seen["hover"]
    assert (seen["definition"], seen["references"]) == ("stg_orders.sql", 2)
    assert min(seen["completions"], seen["symbols"]) > 3
    assert "{{" not in seen["compiled"]
    assert "stg_orders" in seen["compiled"]
    assert "orders.total as gross" in folder.read(ORDERS)
    assert "sum(gross)" in folder.read("analytics/models/finance/daily_revenue.sql")
