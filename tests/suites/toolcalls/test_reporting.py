"""What a run leaves on a real floor."""

import json
import socket

import pytest

from floor_cli.main import main
from floor_contract.errors import Refused
from floor_emitter import Client
from tests.suites.plugin.configs import PAGED_SERVER, entry, obeys
from tests.support.scripted_model import Raw, call

HOST_TOOL = entry("image.generate", target_kind="host-tool", target_host="v8")


def catalog(floor):
    return Client(floor.url).get("catalog", "r")


def test_a_run_arrives_whole_with_the_servers_tools_as_its_catalog(run_test, floor):
    config = {"mcpCommand": PAGED_SERVER, "tools": [entry("plug.notes.find"), HOST_TOOL]}
    ran = run_test(config, obeys, "--url", floor.url, "--repo", "r")
    for event in ran.events:
        del event["replay_bundle"]  # A pass's is in the file alone.
    assert [row["event"] for row in floor.get("events")["events"]] == ran.events
    [run] = floor.get("runs")["runs"]
    assert (run["passed"], run["complete"]) == (2, True)
    assert {(t["tool"], t["target_host"], t["state"]) for t in floor.get("milestone")["tools"]} == {
        ("plug.notes.find", None, "callable"),
        ("image.generate", "v8", "callable"),
        ("notes.create", None, "untested"),
        ("notes.delete", None, "untested"),
    }


def test_only_a_complete_full_run_on_the_main_line_sends_a_catalog(run_test, floor, monkeypatch):
    tools, to_floor = [entry("a"), entry("b")], ["--url", floor.url, "--repo", "r"]
    run_test(tools, obeys, *to_floor, "--only", "a")
    run_test(tools, obeys, *to_floor, "--sweep", "1")
    run_test(tools, lambda asked: Raw(500) if asked.prompt == "b" else obeys(asked), *to_floor)
    monkeypatch.setenv("GITHUB_REF_NAME", "trunk")
    run_test(tools, obeys, *to_floor)
    assert floor.get("health")["events_total"] == 6
    with pytest.raises(Refused):
        catalog(floor)
    Client(floor.url).put("catalog", "r", body={"tools": ["old"], "branch": "trunk"})
    run_test(tools, obeys, *to_floor)
    assert (catalog(floor)["tools"], catalog(floor)["branch"]) == (["old", "a", "b"], "trunk")


def test_a_run_id_used_twice_is_pointed_out(run_test, floor):
    flags = ["--url", floor.url, "--run-id", "7"]
    assert run_test([entry("a")], obeys, *flags).err == ""
    ran = run_test([entry("a")], "No.", *flags)
    [warning] = ran.err.splitlines()
    assert "A new run needs a new run_id" in warning
    assert "does not count for the main line: the floor kept earlier results" in ran.out
    assert "does not count" in run_test([entry("a")], "No.", *flags, "--markdown").out
    assert json.loads(run_test([entry("a")], "No.", *flags, "--json").out)["main_line"] is False


def test_with_the_floor_away_the_status_is_still_the_suites(run_test):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ran = run_test([entry("a")], obeys, "--url", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert ran.status == 0
    assert "spool" in ran.err
    assert "does not count for the main line: it waits in the spool" in ran.out


def test_our_junit_imports_with_the_same_outcomes_and_causes(run_test, tmp_path):
    script = {"b": call("a"), "c": Raw(500)}
    tools = [entry("a"), entry("b"), entry("c")]
    run_test(tools, lambda asked: script.get(asked.prompt) or obeys(asked), "--junit", "j.xml")
    assert main(["import", "junit", "j.xml", "--model", "m", "--events", "back.jsonl"]) == 0
    events = map(json.loads, (tmp_path / "back.jsonl").read_text().splitlines())
    assert [(e["tool"], e.get("fail_category")) for e in events] == [
        ("a", None),
        ("b", "hallucination"),
    ]


def imported(tmp_path):
    assert main(["import", "junit", "j.xml", "--events", "back.jsonl"]) == 0
    return [json.loads(line) for line in (tmp_path / "back.jsonl").read_text().splitlines()]


def test_our_junit_imports_as_incomplete_where_a_case_was_not_measured(run_test, tmp_path):
    tools = [entry("a"), entry("b")]
    run_test(
        tools, lambda asked: Raw(500) if asked.prompt == "b" else obeys(asked), "--junit=j.xml"
    )
    assert [event["run_planned"] for event in imported(tmp_path)] == [2]


def test_our_junit_imports_with_no_more_proof_than_the_run_had(run_test, tmp_path):
    starter = entry("a")
    starter["cases"][0] |= {"source": "starter", "expect": "no-call"}
    run_test([starter], obeys, "--repeat=2", "--only=a", "--junit=j.xml")
    names = ("case_id", "case_source", "expect", "run_scope", "tools_in_context")
    first, second = [[event[name] for name in names] for event in imported(tmp_path)]
    assert first == second == [starter["cases"][0]["case_id"], "starter", "no-call", "partial", 1]
