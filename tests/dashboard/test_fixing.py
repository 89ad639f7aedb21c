"""From a red tool to its fix, and the decisions that can be made on the way."""

import json
import re
import shlex
import subprocess
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from floor_contract.times import DAY, format_day, now
from tests.dashboard.visitor import CLIPBOARD, recent
from tests.suites.plugin.configs import obeys
from tests.support.scripted_model import ScriptedModel

SOON = {"timeout": 15_000}  # Sooner than the page would look by itself.


def decide(reader, title, reason="It measured nothing."):
    reader.page.get_by_role("button", name=title).click()
    dialog = reader.page.get_by_role("dialog", name=title)
    dialog.get_by_label("Reason").fill(reason)
    dialog.get_by_role("button", name=title.split()[0], exact=True).click()
    return dialog


def test_the_overview_sets_the_pace_against_the_deadline(start_floor, visit):
    deadline = date.fromisoformat(format_day(now() // DAY)) + timedelta(days=14)
    floor = start_floor("--deadline", deadline)
    floor.request("PUT", "catalog/plug-notes", {"tools": [f"t{n}" for n in range(41)]})
    floor.send(recent(tool=f"t{n}") for n in range(29))
    hero = visit(floor).open().card("Milestone")
    expect(hero).to_contain_text(re.compile(r"Pace: \+7\.0 callable tools a week .* were none"))
    expect(hero).to_contain_text(f"100% by {deadline} takes 6.0 a week.")
    expect(hero).not_to_contain_text("behind")


def test_a_gone_case_says_so_and_a_failing_one_names_its_job(floor, visit):
    job = {"job": "nightly", "run_planned": 1, "outcome": "fail"}
    floor.send([recent(2, run_id="before", case_id="deleted", **job)])
    floor.send([recent(1, run_id="after", case_id="kept", **job)])
    reader = visit(floor).open("failures")
    expect(reader.rows("Failing now")).to_contain_text([re.compile("kept.*nightly")])
    reader.open("tool", repo="plug-notes", tool="notes.create")
    expect(reader.rows("Cases")).to_contain_text(
        [re.compile("kept.*fail"), re.compile("deleted.*gone")]
    )


def test_a_tool_says_since_when_it_fails_and_why_now(floor, visit):
    def run(days_ago, commit, **fields):
        named = {"run_id": f"run-{commit}", "commit": commit, "case_id": "a"}
        return recent(days_ago, **named | fields)

    drawn = {"outcome": "fail", "fail_category": "hallucination", "called_tool": "notes.find"}
    began = run(3, "bad1", **drawn)
    floor.send([*(run(9, "old", outcome="fail", trial=n) for n in range(1, 9)), run(5, "good")])
    floor.send([began, run(2.9, "bad1", trial=2), run(1, "bad2", **drawn)])
    floor.send([recent(tool="notes.tag", outcome="fail", wrong_argument="label")])

    reader = visit(floor).open()
    expect(reader.rows("Fix first")).to_contain_text(
        [
            re.compile("notes.create.*calls notes.find instead"),
            re.compile("notes.tag.*The argument label is wrong"),
        ]
    )
    why = reader.follow("notes.create", within=reader.card("Fix first")).card("Why it fails now")
    since = began["timestamp"][:19].replace("T", " ")
    expect(why).to_contain_text(re.compile(f"calls notes.find instead.*{since} UTCAt commitbad1"))
    expect(why).not_to_contain_text("schema-issue")


@pytest.mark.parametrize("case_id", ["c", "it's $(echo x) [a]*"])
def test_a_failure_copies_its_prompt_its_output_and_a_command_that_runs_it_alone(
    shared_floor, visit, cli, tmp_path, case_id
):
    bundle = {"user_prompt": "Note <this>\n  down", "granite_output": {"name": "other"}}
    named = {"repo": case_id, "tool": "-a.x", "model": "m:1", "case_id": case_id}
    shared_floor.send([recent(outcome="fail", replay_bundle=bundle, **named)])
    reader = visit(shared_floor, **CLIPBOARD).open("failures", repo=case_id).follow(case_id)
    assert reader.copy("prompt") == bundle["user_prompt"]
    assert json.loads(reader.copy("output")) == bundle["granite_output"]

    line = reader.copy("command")
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    assert words == shlex.split(line)
    cases = [{"case_id": name, "prompt": "?"} for name in (case_id, f"{case_id}2")]
    config = [{"tool": tool, "cases": cases} for tool in ("-a.x", "-a.xy")]
    (tmp_path / "granite-test.config.json").write_text(json.dumps(config))
    with ScriptedModel(obeys, "openai") as model:
        done = cli(*words[1:], "--endpoint", model.url, "--json", cwd=tmp_path)
    ran = [(e["tool"], e["case_id"], e["model"]) for e in json.loads(done.stdout)["events"]]
    assert ran == [("-a.x", case_id, "m:1")]


def test_a_run_has_the_gates_verdict_and_can_be_retracted_and_restored(floor, visit):
    floor.send([recent(2, run_id="base", case_id="a")])
    floor.send([recent(1, run_id="head", case_id="a", outcome="fail")])
    reader, other = visit(floor).open("run", run_id="base"), visit(floor).open("events")
    expect(reader.card("The gate")).to_contain_text("Gate passed for run base, but nothing was")
    gate = reader.open("run", run_id="head").card("The gate")
    expect(gate).to_contain_text(re.compile("Gate FAILED.*1 case regressed from base"))

    decide(reader, "Retract this run")
    expect(reader.main.locator("h1")).to_contain_text("retracted")
    at = list(map(json.loads, floor.request("GET", "records").body.splitlines()))[-1]["recorded_at"]
    why = f"Retracted {at[:19].replace('T', ' ')} UTC: It measured nothing."
    expect(reader.main).to_contain_text(why)
    expect(gate).to_contain_text("the run is retracted")
    expect(other.rows("Events").first).to_contain_text("retracted", **SOON)
    expect(other.rows("Events").last).not_to_contain_text("retracted")
    expect(other.follow("a").main).to_contain_text(f"so it counts in no figure.{why}")
    expect(other.open("compare").main).to_contain_text("head (retracted)")

    decide(reader, "Restore this run")
    expect(gate).to_contain_text("1 case regressed")
    expect(reader.main).not_to_contain_text("It measured nothing.")
    expect(other.main).not_to_contain_text("(retracted)", **SOON)


def test_a_redaction_tells_each_token_apart_and_is_marked_at_once(start_floor, visit):
    floor = start_floor("--token", "writer", "--token", "scoped:other", "--read-token", "reader")
    floor.token = "writer"
    secret = {"fail_detail": "sk-leaked", "replay_bundle": {"user_prompt": "sk-leaked"}}
    floor.send([recent(outcome="fail", **secret)])
    reader, other = (visit(floor).allow_failed_requests() for _ in range(2))
    for each, params in ((reader, {"page": "event", "position": 1}), (other, {"page": "failures"})):
        each.open(**params).page.get_by_label("Token").fill("reader")
        each.page.get_by_label("Remember it").check()
        each.page.keyboard.press("Enter")
        expect(each.main).to_contain_text("sk-leaked")

    dialog = decide(reader, "Redact this event", "A key.")
    for words, token in (
        ("That token may only read.", "wrong"),
        ("The server does not know that token.", "scoped"),
        ("may not write for", "writer"),
    ):
        expect(dialog.get_by_role("alert")).to_contain_text(words)
        floor.send([recent()])  # News redraws the page, and leaves the dialog alone.
        dialog.get_by_label("A token that may write").fill(token)
        expect(dialog.get_by_label("Reason")).to_have_value("A key.")
        dialog.get_by_role("button", name="Redact").click()
    for each in (reader, other):
        expect(each.main.locator(".tag")).to_have_text("redacted", **SOON)
        assert "sk-leaked" not in each.page.content()
    assert reader.page.evaluate("document.querySelector('main').contains(document.activeElement)")
    assert reader.page.evaluate("localStorage.getItem('granite-floor.token')") == "reader"


def test_all_results_of_a_case_are_redacted_at_once_and_only_with_a_reason(floor, visit):
    leak = {"outcome": "fail", "fail_detail": "sk-leaked"}
    floor.send(recent(run_id=f"r{n}", case_id=case, **leak) for n, case in enumerate("aaab"))
    reader = visit(floor).open("event", position=2)
    dialog = decide(reader, "Redact this case", "  ")
    expect(dialog.get_by_role("alert")).to_have_text(
        "Nothing was recorded.Write something under “Reason”."
    )
    expect(dialog.get_by_label("Reason")).to_be_focused()
    dialog.get_by_label("Reason").fill("A key.")
    dialog.get_by_role("button", name="Redact").click()
    expect(reader.main.locator(".tag")).to_have_text("redacted")
    expect(reader.page.get_by_role("button", name="Redact this case")).to_be_focused()
    assert [row["redacted"] for row in floor.get("events")["events"]] == [True, True, True, False]


def test_new_and_flaky_failures_are_each_one_click_away(floor, visit):
    stories = {"always": "fffff", "fresh": "ppppf", "shaky": "fpfpff", "mended": "pfppp"}
    floor.send(
        recent(9 - n, run_id=f"r{n}", case_id=case, outcome="pass" if letter == "p" else "fail")
        for case, outcomes in stories.items()
        for n, letter in enumerate(outcomes)
    )
    reader = visit(floor).open().follow("1 newly failing case")
    expect(reader.rows("Failing now")).to_have_text([re.compile("^fresh schema")])
    cases = reader.open("failures").rows("Failing now")
    expect(cases.filter(has_text="flaky")).to_have_text([re.compile("^shaky")])
    expect(reader.open("flaky").rows("Flaky cases")).to_have_count(2)
    expect(reader.follow("mended").main.locator("h1")).to_have_text("mended fail")
    expect(reader.open().follow("1 flaky case").rows("Flaky cases")).to_contain_text(["shaky"])
    expect(reader.follow("Every result").rows("Events")).to_have_count(6)


def test_a_tool_that_passes_in_ci_and_fails_in_real_use_is_listed(floor, visit):
    def used(tool, outcomes, **fields):
        wild = {"tool": tool, "mode": "wild", "run_id": "use"} | fields
        return [recent(outcome="pass" if ok == "p" else "fail", **wild) for ok in outcomes]

    tools = ("bad", "good", "once", "mended", "by-another")
    floor.send([*(recent(tool=tool) for tool in tools), recent(tool="red", outcome="fail")])
    floor.send(
        used("bad", "ppffff")
        + used("good", "pppp")
        + used("once", "p" * 9 + "f")
        + used("red", "ffff")
        + used("mended", "ffff", days_ago=20)
        + used("by-another", "ffff", model="another")
    )
    reader = visit(floor).open().follow("1 callable tool")
    rows = reader.rows("Passing in CI, failing in real use")
    expect(rows).to_have_count(1)
    reader.page.get_by_label("Evidence").select_option(label="All")
    expect(rows).to_have_text(
        [re.compile("bad.*100%.*33%.*Clearly under"), re.compile("once.*90%.*Could be chance")]
    )
    expect(reader.follow("See the failures").rows("Events")).to_have_count(4)

    expect(reader.open().main).to_contain_text("failing in real use")
    floor.post("runs/use/retract", {"reason": "A trial."})
    expect(reader.main).not_to_contain_text("failing in real use", **SOON)
