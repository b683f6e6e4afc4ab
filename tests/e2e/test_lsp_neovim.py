import json
import re

from harness import ROOT, tool

MODEL = "analytics/models/finance/monthly_revenue.sql"


def test_neovim_shows_a_diagnostic_and_applies_its_fix(folder, tmp_path):
    settings = tmp_path / "init.lua"
    settings.write_text(re.search(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)[1])
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    folder.copy_demo().git("init")
    script = ROOT / "tests/e2e/neovim_fix.lua"

    done = folder.run(tool("nvim"), "--headless", "-n", "-i", "NONE", "-u", settings, "-l", script, MODEL, env=homes)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"code": "dbt/unknown-ref", "line": 4, "severity": "ERROR"}
    assert "ref('daily_revenue')" in folder.read(MODEL)
    assert ("dbt/unknown-ref", MODEL) not in folder.found()
