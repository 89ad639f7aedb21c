"""Reviews, rulings and scores, made in the browser."""

import json
import re

import msgspec
import pytest
from playwright.sync_api import expect

from floor_cli.demo.reports import reports
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.base import Report
from floor_contract.times import now
from tests.suites.bench.scripts import factual
from tests.support.reports import report_record, smoke_report
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def floor(start_module_floor):
    """Open to read, and closed to write."""
    floor = start_module_floor("--token", "writer-secret", "--public-reads")
    floor.token = "writer-secret"
    bodies = [msgspec.to_builtins(body) for _, body in reports(now()) if isinstance(body, Report)]
    floor.send([new_record(REPORT_KIND, body, body["report_id"]) for body in bodies], "records")
    return floor


def record(reader, why):
    """Signs the form. The first try has no token, and must keep all that was filled in."""
    page = reader.page
    page.get_by_label("Your name").fill("<b>Reviewer</b>")
    page.get_by_label("Why").fill(why)
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_role("alert")).to_have_text("Nothing was recorded.This needs a token.")
    page.get_by_label("A token that may write").fill("writer-secret")
    page.get_by_role("button", name="Record").click()


def test_reviews_and_a_ruling_are_recorded_and_outlive_a_rebuild(floor, visit, cli):
    reader = visit(floor).allow_failed_requests().open("promotion")
    anvil = reader.rows("Latest versions").filter(has_text="demo-anvil")
    marks = anvil.locator(".chip:visible")
    expect(marks).to_have_text(["Awaiting review", "pass", "pass", "pass", "review", "review"])
    reader.follow("demo-anvil:v3")
    expect(reader.card("T4")).to_contain_text(re.compile("Do we ship?.*this guards money"))
    reader.card("T4").get_by_label("Pass", exact=True).check()
    reader.card("T5").get_by_label("Fail", exact=True).check()
    reader.page.get_by_label("Promote").check()
    record(reader, "Sound on what matters.")
    expect(reader.main).to_contain_text("<b>Reviewer</b> ruled to promote")

    report = floor.get("reports/demo-smoke-anvil-3")
    assert [test["result"] for test in report["tests"]] == ["pass"] * 4 + ["fail"]
    assert (report["ruling"]["decision"], len(report["rulings"])) == ("promote", 1)

    assert cli("rebuild", "--database-url", floor.database_url).returncode == 0
    reader.open("promotion")
    expect(marks).to_have_text(["Ruled: promote", "pass", "pass", "pass", "pass", "fail"])
    expect(reader.rows("Earlier versions").locator("a")).to_have_text(
        ["demo-anvil:v2", "demo-anvil:v1"]
    )
    reader.follow("demo-anvil:v3")
    expect(reader.card("Rulings")).to_contain_text("Sound on what matters.")


def test_a_forbidden_promotion_is_refused_with_its_reason(floor, visit):
    reader = visit(floor).allow_failed_requests().open("review", report_id="demo-smoke-loom-1")
    reader.page.get_by_label("Promote").check()
    record(reader, "It feels fine.")
    expect(reader.page.get_by_role("alert")).to_contain_text("a mandatory test has not passed: T1")
    expect(reader.page.get_by_label("Why")).to_have_value("It feels fine.")
    assert floor.get("reports/demo-smoke-loom-1")["rulings"] == []


def test_a_refusal_speaks_of_the_form_and_not_of_flags_or_fields(floor, visit):
    report = smoke_report("pppff", report_id="slips", name="slips")
    older = msgspec.structs.replace(report, promotion_blocked="mark it (--format-issue)")
    floor.send([report_record(older)], "records")
    reader = visit(floor).allow_failed_requests().open("review", report_id="slips")
    reader.page.get_by_label("Promote").check()
    record(reader, "Only slips.")
    alert = reader.page.get_by_role("alert")
    expect(alert).to_contain_text("each must be marked a format issue; not marked: T4, T5")
    expect(reader.main).not_to_contain_text("--")
    reader.page.get_by_label("Why").fill(" ")
    reader.page.get_by_role("button", name="Record").click()
    expect(alert).to_have_text("Nothing was recorded.Write something under “Why”.")


def test_a_person_can_score_a_task_that_the_judge_could_not(floor, visit):
    reader = visit(floor).allow_failed_requests()
    reader.open("bench_report", report_id="demo-small-3b-bench", task="creative-2")
    reader.page.get_by_label("4", exact=True).check()
    record(reader, "It keeps every constraint.")
    expect(reader.main).to_contain_text("<b>Reviewer</b> scored this 4 of 5.")
    creative = floor.get("reports/demo-small-3b-bench")["categories"]["creative"]
    assert (creative["unscored"], creative["human_labelled"]) == (0, 1)


def test_a_second_tab_cannot_overturn_a_ruling_that_it_never_saw(floor, visit):
    floor.send([report_record(smoke_report("ppppp", report_id="two", name="two"))], "records")
    tabs = [visit(floor).allow_failed_requests().open("review", report_id="two") for _ in range(2)]
    first, second = tabs
    first.page.get_by_label("Promote").check()
    record(first, "Ship it.")
    expect(first.main).to_contain_text("ruled to promote")

    second.card("T3").get_by_text("Overrule this result").click()
    second.card("T3").get_by_label("Fail", exact=True).check()
    second.page.get_by_label("Reforge").check()
    record(second, "T3 is wrong.")
    alert = second.page.get_by_role("alert").first
    expect(alert).to_contain_text(re.compile("someone ruled while you were reading.*Ship it."))
    expect(second.main.locator("h1")).to_contain_text("Ruled: promote")
    assert len(floor.get("reports/two")["rulings"]) == 1

    expect(second.card("T3").get_by_label("Fail", exact=True)).to_be_visible()
    second.page.get_by_role("button", name="Record").click()
    expect(second.main.locator("h1")).to_contain_text("Ruled: reforge")
    ruled = floor.get("reports/two")["rulings"][-1]
    assert (ruled["why"], ruled["fail"]) == ("T3 is wrong.", ["T3"])


def test_a_score_given_on_the_page_outlives_a_resume(floor, visit, cli, tmp_path):
    (tmp_path / "tasks.json").write_text(json.dumps(factual("a", "b")))

    def bench(*more):
        with ScriptedModel("5", "openai") as model:
            flags = ["--model", "m", "--endpoint", model.url, "--tasks", "tasks.json", "--out", "o"]
            flags += ["--url", floor.url, "--token", floor.token, "--json", *more]
            return json.loads(cli("bench", *flags, cwd=tmp_path).stdout)["report_id"]

    reader = visit(floor).allow_failed_requests()
    reader.open("bench_report", report_id=bench(), task="a")
    reader.page.get_by_label("2", exact=True).check()
    record(reader, "Too thin.")
    expect(reader.main).to_contain_text("scored this 2 of 5.")
    reader.open("bench_report", report_id=bench("--resume", "--judge", "j"))
    expect(reader.rows("Tasks")).to_have_text(
        ["aFactual2 of 5<b>Reviewer</b>", "bFactual5 of 5the judge model"]
    )
