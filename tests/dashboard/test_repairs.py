"""Repairs never hide in a pass rate, and failures can be picked by a tag."""

from playwright.sync_api import expect

from floor_contract.times import format_time, now
from tests.dashboard.visitor import recent
from tests.support.events import repaired

BOTH = "raw 25%, repaired 75%"
RULES = "type-coerce (2), <b>own</b> (1)"


def test_each_page_shows_both_rates_and_the_rules_of_a_tool_that_was_repaired(floor, visit):
    today = {"timestamp": format_time(now())}
    ci = [repaired("type-coerce", **today), repaired("type-coerce", "<b>own</b>", **today)]
    floor.send(
        [recent(1, run_id="plain", tool="notes.find"), *ci, recent(), recent(outcome="fail")]
    )
    wild = {"mode": "wild", "run_id": "guard", "model": "another"}
    floor.send([repaired("json-mend", **wild, **today), recent(**wild)])
    reader = visit(floor)

    for title, params in {
        "Tools that need repairs": {},
        "Plugin tools": {"page": "tools", "mode": "ci"},
        "Tools": {"page": "run", "run_id": "run-1"},
    }.items():
        row = reader.open(**params).rows(title).filter(has_text="notes.create")
        expect(row).to_contain_text(BOTH)
        expect(row).to_contain_text(RULES)
    expect(reader.main.locator(".figures").first).to_contain_text(f"Pass rate75%{BOTH}")

    runs = reader.open("runs").rows("Runs")
    expect(runs.filter(has_text="run-1")).to_contain_text(BOTH)
    expect(runs.filter(has_text="plain")).not_to_contain_text("raw")
    expect(reader.open("compare", base="plain", head="run-1").main).to_contain_text(BOTH)

    in_use = reader.open("real_use").rows("Every tool in use")
    expect(in_use).to_contain_text("2 of 2raw 50%, repaired 100%json-mend (1)")
    [row] = reader.download("Every tool in use")
    assert (row["pass_rate_raw"], row["repair_rules"]) == ("0.5", "json-mend (1)")

    tool = {"page": "tool", "repo": "plug-notes", "tool": "notes.create"}
    cells = reader.open(**tool).rows("Repair rules").locator("td")
    expect(cells).to_have_text(["type-coerce", "ci", "2", "4", "<b>own</b>", "ci", "1", "4"])
    expect(reader.card("By persona and mode")).to_contain_text(BOTH)
    cells = reader.open(**tool, model="another").rows("Repair rules").locator("td")
    expect(cells).to_have_text(["json-mend", "wild", "1", "2"])
    expect(reader.open(**tool | {"tool": "notes.find"}).main).not_to_contain_text("Repair rules")


def test_failures_show_their_tags_and_are_filtered_by_one(floor, visit):
    tagged = {"a": ["de", "<i>&dates"], "b": ["de"], "c": None}
    floor.send(recent(case_id=case, outcome="fail", tags=tags) for case, tags in tagged.items())
    reader = visit(floor).open("failures")
    expect(reader.rows("Failing now").first).to_contain_text("de, <i>&dates")
    for tag, cases in (("de", "ab"), ("<i>&dates", "a"), ("All", "abc")):
        reader.page.get_by_label("Tag", exact=True).select_option(label=tag)
        expect(reader.rows("Failing now").locator("td:first-child a")).to_have_text(list(cases))
