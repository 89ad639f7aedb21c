"""No word on a page contradicts its data."""

import re

from msgspec.structs import replace
from playwright.sync_api import expect

from floor_cli.demo.benchmarks import benchmark
from floor_cli.demo.reports import reports
from floor_contract.records.reports import smoke
from floor_contract.records.reports.bench import unscored_notes
from floor_contract.records.reports.tune import Passes
from floor_contract.times import now
from floor_suites.eval_gate.scores import Scores
from floor_suites.eval_gate.verdict import judge
from tests.dashboard.visitor import recent
from tests.support.reports import report_record, smoke_report


def test_the_welcome_outlasts_the_doctor_and_admits_to_refused_writes(start_floor, visit, cli):
    floor = start_floor("--token", "writer", "--public-reads")
    assert cli("doctor", "--url", floor.url, "--token", "writer").returncode == 0
    assert floor.post("events", recent()).status == 401
    floor.settle()
    reader = visit(floor).open()
    expect(reader.main).to_contain_text(re.compile("No results yet.*doctor sent has arrived"))
    expect(reader.main).to_contain_text("1 write lacked the right token")
    floor.post("events", recent(), token="writer")
    expect(reader.card("Milestone")).to_be_visible()
    expect(reader.card("Notices")).to_contain_text("a write got 401 or 403")
    expect(reader.open("health").main).to_contain_text("Refused writes1got 401 or 403")
    expect(reader.main).not_to_contain_text("Nothing has been turned away")


def gate(floor, name, composite, sessions=("crisis", "pastoral_care"), **options):
    def scores(value, names):
        per_session = [{"session_id": each, "composite": 0.8} for each in names]
        return Scores.model_validate(
            {"aggregate_scores": {"composite": value}, "per_session": per_session}
        )

    candidate, baseline = scores(composite, sessions), scores(0.35, ("crisis", "pastoral_care"))
    report = replace(judge(candidate, baseline, name, **options), report_id=name)
    floor.send([report_record(report)], "records")


def test_no_figure_is_rounded_across_its_threshold(shared_floor, visit):
    gate(shared_floor, "close", 0.34996)
    reader = visit(shared_floor).open("eval_gate", report_id="close")
    row = reader.rows("Candidate against baseline").first
    expect(row).to_have_text("composite aggregate0.3500.34996\u22120.00004rejects")
    shown = reader.page.evaluate(
        """import("./static/core/format.js").then((m) =>
            [m.percent(0.9497), m.percent(0.95), m.pValue(0.0498), m.pValue(0.05)])"""
    )
    assert [text.split()[-1] for text in shown] == ["94.9%", "95%", "0.049", "0.050"]


def test_a_strict_rejection_names_the_missing_categories(shared_floor, visit):
    gate(shared_floor, "strict", 0.5, ["crisis"], also_sacred=["nowhere"], strict=True)
    rows = visit(shared_floor).open("eval_gate", report_id="strict").main.locator("tbody tr")
    expect(rows.filter(has_text="rejects")).to_have_text(
        [re.compile("^pastoral_care.*missing"), re.compile("^nowhere.*missing")]
    )


def test_a_forged_model_that_lost_ground_says_where(shared_floor, visit):
    [better] = [body for _, body in reports(now()) if body.report_id == "demo-forge"]
    harmed = replace(better, verdict="HARMED", check=Passes(20, 15, 9))
    shared_floor.send([report_record(harmed)], "records")
    reader = visit(shared_floor).open("forge", report_id="demo-forge")
    expect(reader.main.locator(".callout.bad")).to_contain_text("Do not use this model.")
    expect(reader.main.locator(".figures > :has(.chip)")).to_have_text(
        "Cases of tools that were not taught15 → 9 of 20harmed"
    )


def test_an_interrupted_smoke_does_not_await_review(shared_floor, visit):
    whole = smoke_report("pprrr")
    tests = [replace(test, asked=test.result == "pass") for test in whole.tests]
    shared_floor.send([report_record(smoke.settle(replace(whole, tests=tests)))], "records")
    reader = visit(shared_floor).open("promotion")
    marks = reader.rows("Latest versions").locator(".chip:visible")
    expect(marks).to_have_text(["Interrupted", "pass", "pass", *["not asked"] * 3])
    expect(reader.follow("anvil:v2").main.locator("h1")).to_contain_text("Interrupted")
    expect(reader.main).not_to_contain_text(re.compile("awaiting", re.I))


def test_a_fully_scored_benchmark_has_no_note_on_unscored_tasks(shared_floor, visit):
    report = benchmark("demo-small-3b", now())
    report = replace(report, notes=[*report.notes, *unscored_notes(report.tasks)])
    shared_floor.send([report_record(report)], "records")
    reader = visit(shared_floor).open("bench_report", report_id=report.report_id)
    expect(reader.main).to_contain_text("replies unscored (creative)")
    ruling = {"by": "Ada", "why": "I read it", "scores": {"creative-2": 4}}
    assert shared_floor.post(f"reports/{report.report_id}/rulings", ruling).status == 200
    for params in ({"page": "bench_report", "report_id": report.report_id}, {"page": "bench"}):
        expect(reader.open(**params).main).to_contain_text("No model was run.")
        expect(reader.main).not_to_contain_text("unscored")


def test_a_page_that_lacks_its_id_says_so_and_asks_for_nothing_undefined(shared_floor, visit):
    reader = visit(shared_floor)
    for page, name in (
        ("event", "position"),
        ("run", "run_id"),
        ("review", "report_id"),
        ("bench_report", "report_id"),
    ):
        expect(reader.open(page).main).to_contain_text(f"needs a {name}.")


def test_the_persona_any_goes_by_its_own_name_in_every_table(floor, visit):
    for number, outcome in enumerate(("pass", "fail", "pass", "fail")):
        case = {"run_id": f"r{number}", "case_id": "c", "persona": "any"}
        floor.send([recent(4 - number, outcome=outcome, **case)])
    reader = visit(floor)
    for params in [
        *({"page": page} for page in ("tools", "failures", "flaky", "events")),
        {"page": "tool", "repo": "plug-notes", "tool": "notes.create"},
        {"page": "run", "run_id": "r3"},
        {"page": "compare", "base": "r2", "head": "r3"},
        {"page": "event", "position": 1},
    ]:
        cells = reader.open(**params).main.locator("td, dd").all_inner_texts()
        assert "any" in cells, params
