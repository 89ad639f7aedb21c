"""A tool's page says how each case stands, and why it does not count towards proof."""

import re

from playwright.sync_api import expect

from floor_contract.times import DAY, format_day, now
from tests.dashboard.visitor import recent


def cases_of(reader):
    """Each case's state, and what it is worth as proof."""
    rows = [row.locator("td").all_text_contents() for row in reader.rows("Cases").all()]
    return {row[0].split()[0]: tuple(row[-3:-1]) for row in rows}


def test_a_case_that_failed_one_trial_of_three_is_failing_in_any_period(shared_floor, visit):
    named = {"repo": "trials", "case_id": "c"}
    shared_floor.send([recent(9, run_id="old", **named)])
    shared_floor.send(
        recent(1 - trial / 100, trial=trial, outcome=outcome, **named)
        for trial, outcome in enumerate(("fail", "pass", "pass"), 1)
    )
    shared_floor.send([recent(29, run_id="older", model="another", **named)])
    reader, tool = visit(shared_floor), {"repo": "trials", "tool": "notes.create"}
    for days, words in ((10, "No result in this period is a failure."), (30, "has no result")):
        since, until = (format_day(now() // DAY - ago) for ago in (days, days - 3))
        expect(reader.open("tool", since=since, until=until, **tool).main).to_contain_text(words)
        expect(reader.card("Why it fails now")).to_be_visible()
        assert cases_of(reader) == {"c": ("failing", "no: it fails")}
    expect(reader.follow("c").main.locator("h1")).to_have_text("c fail")


def test_a_deleted_case_does_not_fail_a_proven_tool(shared_floor, visit):
    job = {"repo": "deleted", "job": "ci"}
    shared_floor.send([recent(2, run_id="1", case_id="deleted", outcome="fail", **job)])
    for run_id in "23456":
        fields = job | {"run_id": run_id, "run_planned": 10}
        shared_floor.send(recent(1 - int(run_id) / 9, case_id=f"c{n}", **fields) for n in range(10))
    reader = visit(shared_floor).open("tool", repo="deleted", tool="notes.create")
    expect(reader.main.locator("h1")).to_have_text("notes.create callable proven")
    assert cases_of(reader) == {"deleted": ("gone", "no: it was deleted")} | {
        f"c{n}": ("passing", "counts") for n in range(10)
    }


def test_each_passing_case_that_is_no_proof_says_why(shared_floor, visit):
    cases = {f"good{n}": ({}, "counts") for n in range(5)} | {
        "starter": ({"case_source": "starter"}, "no: a starter gives its answer away"),
        "taught": ({"case_source": "trained"}, "no: the model was taught it"),
        "words": ({"expect": "no-call"}, "no: it expects no call"),
        "other": ({"called_tool": "rival"}, "no: it passed by calling another tool"),
        "alone": ({"tools_in_context": 1}, "no: the model was offered no other tool"),
        "twin": ({"prompt_hash": "good0"}, "no: another case has the same prompt"),
    }
    shared_floor.send(
        recent(**{"repo": "why", "case_id": name, "prompt_hash": name} | fields)
        for name, (fields, _) in cases.items()
    )
    cut = {"run_id": "cut", "run_planned": 9}
    shared_floor.send([recent(repo="why", tool="rival"), recent(repo="why", case_id="cut", **cut)])
    reader = visit(shared_floor).open("tool", repo="why", tool="notes.create")
    expect(reader.main.locator("h1")).to_have_text("notes.create callable needs 5 more cases")
    assert cases_of(reader) == {name: ("passing", why) for name, (_, why) in cases.items()} | {
        "cut": ("unfinished", "no: it has passed only in an unfinished run")
    }


def test_proven_tools_have_a_filter_and_a_failing_one_needs_fixes(floor, visit):
    floor.send(recent(tool=tool, case_id=str(n)) for tool in ("good", "bad") for n in range(5))
    floor.send(recent(tool="good", case_id=str(n)) for n in range(5, 10))
    floor.send(recent(tool="bad", case_id=str(n), outcome="fail") for n in range(5, 10))
    floor.send([recent(tool="young"), recent(20, tool="old", run_id="old")])
    reader = visit(floor).open("states")
    rows = reader.rows("Milestone states")
    expect(rows.locator("td:nth-child(3)")).to_have_text(
        ["needs fixes", "needs a finished run", "needs 9 more cases", "proven"]
    )
    reader.page.get_by_label("Proof").select_option(label="not proven")
    expect(rows.locator("a")).to_have_text(["bad", "old", "young"])
    reader.open().follow("See which.")
    expect(rows).to_have_text([re.compile("^good")])
    reader.allow_failed_requests().open(
        "states", **{"states.q": "proven", "states.sort": "nothing"}
    )
    expect(rows).to_have_text([re.compile("^good")])
