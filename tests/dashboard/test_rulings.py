"""Reviews, rulings and scores, made in the browser."""

import re

import msgspec
import pytest
from playwright.sync_api import expect

from floor_cli.demo.reports import reports
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.base import Report
from floor_contract.times import now


@pytest.fixture(scope="module")
def floor(start_module_floor):
    """Open to read, and closed to write."""
    floor = start_module_floor("--token", "writer-secret")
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
    expect(page.get_by_role("alert")).to_contain_text("Nothing was recorded.")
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


def test_a_person_can_score_a_task_that_the_judge_could_not(floor, visit):
    reader = visit(floor).allow_failed_requests()
    reader.open("bench_report", report_id="demo-small-3b-bench", task="creative-2")
    reader.page.get_by_label("4", exact=True).check()
    record(reader, "It keeps every constraint.")
    expect(reader.main).to_contain_text("<b>Reviewer</b> scored this 4 of 5.")
    creative = floor.get("reports/demo-small-3b-bench")["categories"]["creative"]
    assert (creative["unscored"], creative["human_labelled"]) == (0, 1)
