"""A run's page lists the cases that the gate judged it by, and the list of runs its verdict."""

import re

from playwright.sync_api import expect

from tests.dashboard.visitor import PHONE, recent

MAIN, PULL = {"branch": "main"}, {"branch": "pull"}


def run(run_id, days_ago, cases, **fields):
    """A case for each letter: a capital passes and a small one fails."""
    return [
        recent(days_ago, run_id=run_id, commit=run_id, case_id=case.lower(), **fields)
        | ({} if case.isupper() else {"outcome": "fail", "fail_category": "silent-fail"})
        for case in cases
    ]


def assert_lists(reader, **lists):
    """Each list has a row's case, baseline and result now. Those not given must be absent."""
    for title in ("Regressed", "Fixed", "Changed", "Removed", "New and failing"):
        rows = reader.rows(title).all()
        cells = [[each.text_content().strip() for each in r.locator("td").all()] for r in rows]
        assert [(row[0], *row[-2:]) for row in cells] == lists.get(title.split()[0].lower(), [])


def test_each_case_stands_beside_its_own_baseline_after_a_cancelled_run(shared_floor, visit):
    repo = {"repo": "cancelled"}
    shared_floor.send(run("full", 3, "aBCdE", run_planned=5, **repo, **MAIN))
    shared_floor.send(run("cut", 2, "ABc", run_planned=5, **repo, **MAIN))
    shared_floor.send(run("pr", 1, "aBcDef", **repo, **PULL))
    reader = visit(shared_floor).open("run", run_id="pr", **repo)
    assert_lists(
        reader,
        regressed=[("a", "passin cut", "fail"), ("e", "passin full", "fail")],
        fixed=[("d", "failin full", "pass")],
        new=[("f", "none", "fail")],
    )
    expect(reader.card("The gate")).to_contain_text("2 cases regressed from cut and 1 other run")
    reader.follow("pass", within=reader.card("Regressed"))
    expect(reader.card("Context")).to_contain_text("Runcut")


def test_with_two_jobs_a_case_has_the_baseline_of_the_job_where_it_broke(shared_floor, visit):
    for job, before, now in (("a", "XY", "xY"), ("b", "xy", "xY")):
        fields = {"repo": "jobs", "job": job, "trial": ord(job)}
        shared_floor.send(run(f"main-{job}", 2, before, **fields, **MAIN))
        shared_floor.send(run("pr", 1, now, **fields, **PULL))
    assert_lists(
        visit(shared_floor).open("run", run_id="pr", repo="jobs"),
        regressed=[("x", "passin main-a", "fail")],
        fixed=[("y", "failin main-b", "pass")],
    )


def test_a_renamed_tool_keeps_its_baselines_and_a_partial_run_removes_nothing(shared_floor, visit):
    fields = {"repo": "renamed", "expect_hash": "1"}
    shared_floor.send(run("main", 2, "AB", tool="old", **fields, **MAIN))
    shared_floor.send(run("pr", 1, "a", tool="new", **fields, **PULL))
    edited = fields | {"expect_hash": "2", "run_scope": "partial"}
    shared_floor.send(run("part", 1, "A", tool="old", **edited, **PULL))
    reader = visit(shared_floor, **PHONE).open("run", run_id="pr", repo="renamed")
    assert reader.card("Removed").locator(".scroll").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert_lists(
        reader,
        regressed=[("a", "passin main, as a of old", "fail")],
        removed=[("b", "passin main", "not run"), ("a", "passin main", "renamedto a of new")],
    )
    reader.open("run", run_id="part", repo="renamed")
    assert_lists(reader, changed=[("a", "passin main", "pass")])


def test_a_run_of_two_models_was_planned_for_each(shared_floor, visit):
    for model in "ab":
        shared_floor.send(run("both", 1, "AB", repo="two", model=model, job="j", run_planned=2))
    figures = visit(shared_floor).open("run", run_id="both").main.locator(".figures")
    expect(figures).to_contain_text("Results4of 4 planned")


def test_runs_show_their_verdicts_and_are_filtered_searched_and_paged(floor, visit):
    floor.send(run("first", 9, "A", **MAIN) + run("broken", 8, "a", **PULL))
    floor.send(each for n in range(30) for each in run(f"good-{n}", 1, "A", **MAIN))
    floor.send(run("use", 0, "a", mode="wild"))
    reader = visit(floor).open("runs")
    rows, card = reader.rows("Runs"), reader.card("Runs")
    verdicts = rows.locator("td:nth-child(2)")
    expect(verdicts).to_have_text(["\u2013", *["passed"] * 24])
    card.get_by_role("button", name="Next").click()
    expect(verdicts).to_have_text([*["passed"] * 6, "failed", "nothing compared"])
    expect(card.get_by_role("button", name="Previous")).to_be_focused()
    reader.page.keyboard.press("Enter")
    expect(rows).to_have_count(25)
    reader.page.get_by_label("Search Runs").fill("PULL broken")
    expect(rows).to_have_text([re.compile("^broken")])
    reader.open("runs")
    for verdict, run_id in (("failed", "broken"), ("nothing compared", "first")):
        reader.page.get_by_label("Gate").select_option(label=verdict)
        expect(rows).to_have_text([re.compile(f"^{run_id}")])
