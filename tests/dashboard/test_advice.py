"""The step that "Fix first" suggests is one that will work."""

import json
import shlex

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from floor_cli.demo.reports import reports
from floor_contract.times import DAY, format_time, now
from tests.dashboard.visitor import CLIPBOARD, recent
from tests.suites.plugin.configs import cable
from tests.support.reports import report_record
from tests.support.scripted_model import ScriptedModel, call

SILENT = {"fail_category": "silent-fail"}
DRAWN = {"fail_category": "hallucination", "called_tool": "find"}
TEST = "test --only bad --model {0}"
TUNE = "tune --model {0} --repo {0} --writer {0} --url {1}"


def send(floor, name, passing, fail, **fields):
    """One failing case, in a repo and under a model of that name."""
    named = {"repo": name, "model": name, "tool": "bad"}
    floor.send(recent(2, case_id=str(n), **named, **fields) for n in range(passing))
    floor.send([recent(2, case_id="x", outcome="fail", **named, **fail)])


def assert_step(visit, floor, model, advice, command):
    row = visit(floor).open(model=model).rows("Fix first")
    expect(row.locator(".advice")).to_contain_text(advice)
    expect(row.locator(".next code")).to_have_text(f"granite-floor {command}")


@pytest.mark.parametrize(
    ("name", "passing", "fail", "advice", "command"),
    [
        ("small", 9, SILENT, "and would have 3.", "cases --writer {0} --per-tool 51"),
        ("large", 60, SILENT, "description of bad", TUNE),
        ("drawn", 9, DRAWN, "descriptions of bad and find", TEST),
        ("rivals", 60, DRAWN, "descriptions of bad and find", TUNE),
        ("value", 60, {"wrong_argument": "day", "curable": False}, "the argument “day”", TEST),
        ("curable", 60, {"curable": True}, "A repair cures this", TEST + " --repair"),
        ("untold", 9, {}, "A repair may cure this", TEST + " --repair"),
        ("beyond", 60, {"outcome_post_repair": "unrepairable"}, "when to call it", TUNE),
        ("slow", 60, {"fail_category": "latency-spike"}, "raise max_latency_ms", TEST),
        ("imported", 60, {"fail_sub_category": "unknown-cause"}, "read why", TEST),
    ],
)
def test_each_cause_has_its_step(shared_floor, visit, name, passing, fail, advice, command):
    send(shared_floor, name, passing, fail)
    assert_step(visit, shared_floor, name, advice, command.format(name, shared_floor.url))


def test_the_step_is_the_one_that_cures_most_fails(shared_floor, visit):
    named = {"repo": "most", "model": "most", "tool": "bad", "outcome": "fail"}
    shared_floor.send(recent(curable=True, wrong_argument=name, **named) for name in "abc")
    shared_floor.send(recent(**named, **SILENT) for _ in range(2))
    assert_step(visit, shared_floor, "most", "A repair cures", TEST.format("most") + " --repair")


def test_a_redacted_fail_is_not_guessed_at(shared_floor, visit):
    send(shared_floor, "erased", 60, SILENT | {"fail_sub_category": "unparsed-call"})
    assert_step(visit, shared_floor, "erased", "chat template", TEST.format("erased"))
    [fail] = shared_floor.get("failures", repo="erased")["failures"]
    shared_floor.post(f"events/{fail['position']}/redact", {"reason": "A key."})
    assert_step(visit, shared_floor, "erased", "read why", TEST.format("erased"))


def test_starters_are_not_enough_to_tune_on(shared_floor, visit):
    send(shared_floor, "starters", 60, SILENT | {"case_source": "starter"}, case_source="starter")
    assert_step(
        visit, shared_floor, "starters", "would have 0", "cases --writer starters --per-tool 50"
    )


def test_once_tune_has_been_tried_its_changes_come_first_and_then_forge(shared_floor, visit):
    send(shared_floor, "tuned", 60, DRAWN)
    [found] = [body for _, body in reports(now()) if body.report_id == "demo-tune"]
    fields = {"repo": "tuned", "model": "tuned", "created_at": format_time(now() - DAY)}
    found = replace(found, changes=[replace(found.changes[0], tool="find")], **fields)
    shared_floor.send([report_record(found)], "records")
    assert_step(visit, shared_floor, "tuned", "changes that tune found", TEST.format("tuned"))

    again = recent(run_id="next", repo="tuned", model="tuned", tool="bad", case_id="x")
    shared_floor.send([again | DRAWN | {"outcome": "fail"}])
    forge = f"forge --base BASE --out forged-{again['timestamp'][:10]} --url {shared_floor.url}"
    assert_step(visit, shared_floor, "tuned", "not enough. Teach the model", forge)


def test_a_stale_tool_is_not_one_to_fix_first(floor, visit):
    floor.send([recent(20, tool="old", run_id="old", outcome="fail"), recent(outcome="fail")])
    hosted = {"tool": "shared", "target_host": "desk"}
    floor.send([recent(20, repo="a", outcome="fail", **hosted), recent(repo="b", **hosted)])
    reader = visit(floor).open()
    expect(reader.rows("Fix first").locator("td:first-child a")).to_have_text(
        ["shared", "notes.create"]
    )
    reader.open("tool", repo="plug-notes", tool="old")
    expect(reader.card("Why it failed when last run")).to_be_visible()


@pytest.mark.parametrize(
    ("cases", "reply", "step", "status"),
    [
        (1, call("cable_size", amps="16"), "test", 0),
        (60, "No.", "tune", 1),
        (20, "No.", "cases", 1),
    ],
)
def test_the_suggested_command_is_not_refused(
    shared_floor, visit, cli, tmp_path, cases, reply, step, status
):
    """The model is none the wiser, so `tune` gains nothing and `cases` keeps no draft."""
    config = cable()
    [case] = config[0]["cases"]
    config[0]["cases"] = [case | {"case_id": f"c{n}", "prompt": f"Ask {n}"} for n in range(cases)]
    (tmp_path / "granite-test.config.json").write_text(json.dumps(config))
    with ScriptedModel(reply, "openai") as model:

        def run(*words):
            return cli(*words, "--endpoint", model.url, cwd=tmp_path)

        sent = ["--repo", step, "--branch", "main", "--url", shared_floor.url]
        assert run("test", "--model", step, *sent).returncode == 1
        words = shlex.split(visit(shared_floor, **CLIPBOARD).open(model=step).copy("command"))
        done = run(*words[1:])
        assert (words[1], done.returncode) == (step, status), done.stderr
        if step == "tune":
            assert shared_floor.get("diagnoses", model=step)["diagnoses"][0]["step"] == "forge"
        if step == "cases":
            assert "cases are held out" in run("tune", "--model", step).stderr
