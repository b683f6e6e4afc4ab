"""`pipelint tickets`."""

import json

import pytest
from harness import PROJECT, untested_key

HEADER = "Domain,Category,Opened,Closed,Resolution,Review hours,On-call hours\n"
CLEAN = HEADER + (
    "shop,Access,2026-03-02 09:00,2026-03-02 15:00,access,,\n"
    "shop,Data quality,2026-03-13 08:00,2026-03-14 09:30,code,1.5,2\n"
    "shop,Cost,2026-04-01 10:00,,,,\n"
    ",Cost,2026-04-02 10:00,2026-04-02 11:00,config,,\n"
)


def priced(folder, export):
    done = folder.write({"tickets.csv": export}).pipelint("tickets", "tickets.csv", "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def hours(share):
    return [share[key] for key in ("tickets", "coordination_hours", "engineering_hours", "pager_hours")]


def test_hours_are_summed_beside_the_findings_that_would_prevent_them(folder):
    tax = priced(folder.write(PROJECT | untested_key("things")), CLEAN)
    [shop] = tax["domains"]
    assert hours(shop) == [2, 6, 27, 2]
    assert {one["bucket"]: one["open_findings"] for one in shop["buckets"]} == {"access": 0, "data quality": 1}
    assert [one["month"] for one in shop["months"]] == ["2026-03"]
    assert hours(tax["no_domain"]) == [1, 1, 0, 0]
    assert [(one["domain"], one["tickets"]) for one in tax["open"]] == [("shop", 1)]


@pytest.mark.parametrize(
    "export",
    [
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "\ufeffTickets, first half\r\n\r\n" + CLEAN.upper().replace("\n", "\r\n") + ",,,,,,\r\nTotal,,,,,1.5,2\r\n",
        CLEAN.replace("2026-03-02", "2/3/2026").replace("2026-03-13", "13/3/2026"),
        CLEAN.replace("2026-03-02 09:00,2026-03-02 15:00", "2026-03-02T09:00:00Z,2026-03-02T16:00:00+01:00"),
    ],
)
def test_an_export_as_a_spreadsheet_saves_it_gives_the_same(folder, export):
    assert priced(folder, export) == priced(folder, CLEAN)


def test_the_settings_map_jiras_export(folder):
    settings = (
        '[tickets.columns]\ndomain = "Component/s"\ncategory = "Issue Type"\nopened = "Created"\nclosed = "Resolved"\n'
        '[tickets.resolutions]\nDone = "code"\n[tickets.categories]\nIncident = "pipeline failures"\n'
    )
    export = (
        "Summary,Issue Type,Resolution,Created,Resolved,Component/s,Component/s\n"
        '"Late,\nagain",Incident,Done,02/Mar/26 11:30 AM,02/Mar/26 1:00 PM,,Billing\n'
    )
    [billing] = priced(folder.write({"pipelint.toml": settings}), export)["domains"]
    assert (billing["domain"], billing["buckets"][0]["bucket"]) == ("billing", "pipeline failures")
    assert hours(billing) == [1, 0, 1.5, 0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("shop,Cost,03/04/2026,05/04/2026,code,,", "ambiguous"),
        ("shop,Cost,2026-03-04,2026-03-03,code,,", "before it is opened"),
        ("shop,Cost,2026-03-04,2026-03-05,Done,,", "[tickets.resolutions]"),
        ("shop,Cost,2026-03-04,2026-03-05,code,two,", "not a number"),
        ("shop,Cost,,2026-03-05,code,,", "nothing under `Opened`"),
    ],
)
def test_a_bad_row_is_refused_at_its_line(folder, row, cause):
    done = folder.write({"tickets.csv": f"{HEADER}\n{row}\n"}).pipelint("tickets", "tickets.csv")
    assert done.returncode == 2
    assert "tickets.csv:3" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_caveat_is_said_once(folder, form):
    done = folder.write({"tickets.csv": CLEAN}).pipelint("tickets", "tickets.csv", "--format", form)
    assert done.stdout.count("elapsed hours") == 1
    assert "Still open" in done.stdout
