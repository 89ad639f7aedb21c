"""A run as a whole: its events and files, and what a failing server or a signal does to it."""

import json
import os
import signal
import threading
from contextlib import nullcontext
from xml.etree import ElementTree

import pytest

from floor_contract.limits import MAX_EVENT_BYTES
from tests.suites.plugin.configs import cable, entry, obeys
from tests.support.scripted_model import HANG, Raw

THREE = [entry("a"), entry("b"), entry("c")]


def test_an_event_says_where_it_came_from(run_test, monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "abc123")
    monkeypatch.setenv("GITHUB_HEAD_REF", "topic")
    event = run_test([entry("a")], obeys, "--repo", "r", "--run-id", "7", dialect="ollama").event
    del event["latency_ms"], event["timestamp"], event["replay_bundle"]
    assert event == {
        "event_kind": "granite-floor.event.v1",
        "run_id": "7",
        "case_id": "c",
        "repo": "r",
        "tool": "a",
        "model": "m",
        "persona": "any",
        "mode": "ci",
        "outcome": "pass",
        "fail_category": None,
        "fail_detail": None,
        "tools_in_context": 1,
        "runtime": "ollama 0.24.0",
        "commit": "abc123",
        "branch": "topic",
        "run_planned": 1,
        "run_scope": "full",
        "job": "granite-test.config.json on ollama",
        # Floors compare these with those of earlier releases, so they must never change.
        "prompt_hash": "ac8d8342bbb2362d13f0a559a3621bb4",
        "expect_hash": "1a56307990aa3285f36e776c32b5b9c3",
    }


@pytest.mark.parametrize("status", [400, 429, 500])
def test_a_servers_fault_makes_no_event_and_the_other_cases_still_run(run_test, status):
    script = {"a": "No.", "b": Raw(status)}
    ran = run_test(THREE, lambda asked: script.get(asked.prompt) or obeys(asked), "--json")
    assert [(e["tool"], e["run_planned"]) for e in ran.events] == [("a", 3), ("c", 3)]
    summary = json.loads(ran.out)
    assert (ran.status, summary["complete"], summary["pass_rate"]) == (3, False, 0.5)
    assert "1 of 3 results were not measured" in ran.err


@pytest.mark.parametrize(("status", "tried"), [(401, 1), (404, 1), (503, 3)])
def test_a_server_that_is_of_no_use_ends_the_run(run_test, status, tried):
    ran = run_test([entry(f"t{number}") for number in range(10)], Raw(status))
    assert (ran.status, ran.events, len({asked.prompt for asked in ran.asked})) == (3, [], tried)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_it_had_measured(run_test, tmp_path, monkeypatch, stop):
    def interrupt_after_two():
        counted = []

        def advance(steps):
            counted.append(steps)
            if len(counted) == 2:
                os.kill(os.getpid(), stop)

        return nullcontext(advance)

    monkeypatch.setattr("floor_cli.render.output.progress", lambda *_: interrupt_after_two())
    ran = run_test(THREE, lambda a: HANG if a.prompt == "c" else obeys(a), "--junit", "j.xml")
    assert (ran.status, len(ran.events)) == (130, 2)
    assert "2/2 passed (100.0%) with m; 1 more were not measured" in ran.out
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("skipped") == "1"


def test_concurrency_has_that_many_cases_at_the_server_at_once(run_test):
    together = threading.Barrier(4, timeout=30)

    def script(asked):
        together.wait()
        return obeys(asked)

    tools = [entry(f"t{number}") for number in range(8)]
    ran = run_test(tools, script, "--concurrency", "4")
    assert (ran.status, len(ran.events), ran.model.most_at_once) == (0, 8, 4)
    assert run_test(tools, obeys).model.most_at_once == 1


def test_a_huge_or_hostile_reply_still_makes_a_valid_event_and_stays_text(run_test, tmp_path):
    said = "\x1b[2J\x00\ud83d</failure>" + "😀" * 100_000
    ran = run_test(cable(), said, "--junit", "j.xml")
    assert (tmp_path / "events.jsonl").stat().st_size <= MAX_EVENT_BYTES + 1
    bundle = ran.event["replay_bundle"]
    assert (bundle["user_prompt"], bundle["trimmed"]) == ("Size it", True)
    assert bundle["granite_response"].startswith(said[:1000])
    assert "\x1b" not in ran.out
    assert "</failure>" in ElementTree.parse(tmp_path / "j.xml").find(".//failure").get("message")


def test_junit_tells_passes_failures_and_the_unmeasured_apart(run_test, tmp_path):
    script = {"b": "No.", "c": Raw(500)}
    run_test(THREE, lambda a: script.get(a.prompt) or obeys(a), "--junit", "out/j.xml")
    root = ElementTree.parse(tmp_path / "out/j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert root.find("testsuite[@name='b']/testcase/failure").get("type") == "silent-fail"


@pytest.mark.parametrize("target", [".", "granite-test.config.json", "granite-test.config.json/x"])
def test_an_output_that_cannot_be_written_is_refused_before_any_call(run_test, tmp_path, target):
    ran = run_test(THREE, obeys, "--junit", target)
    assert (ran.status, ran.model.asked) == (2, [])
    assert json.loads((tmp_path / "granite-test.config.json").read_text()) == THREE
