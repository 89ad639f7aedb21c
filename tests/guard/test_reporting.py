"""What the floor learns of the calls that pass the guard."""

import json
import os
import signal
import threading
from pathlib import Path

import pytest

from floor_contract.times import format_time, now
from tests.guard.runtime import LAMP, called, says
from tests.support.events import event
from tests.support.floor import wait_for
from tests.support.guard import complete
from tests.support.scripted_floor import HANG_UP, ScriptedFloor
from tests.support.spans import export, span

pytestmark = pytest.mark.server

REPAIRED = {"tool_calls": [called({"level": "16", "room": "s3cret"})]}


def wild_events(floor):
    lines = floor.request("GET", "records").body.splitlines()
    return [line for line in lines if b'"wild"' in line]


def test_calls_show_in_real_use_under_their_catalogs_names(floor, start_guard, runtime, stream):
    assert floor.request("PUT", "catalog/home", {"tools": ["lamp.dim"]}).status == 200
    tested = {"repo": "home", "tool": "lamp.dim", "model": "granite"}
    floor.send(event(**tested, case_id=f"c{n}", timestamp=format_time(now())) for n in range(20))
    guard = start_guard("--url", floor.url, "--repo", "host")
    calls = [called({"level": 1}), *REPAIRED["tool_calls"], called({"level": "s3cret"})]
    for call in [*calls, called({}, "wipe(s3cret)")]:
        runtime.will(says(stream, {"content": "s3cret", "tool_calls": [call]}))
        complete(guard.client(), stream, "s3cret", tools=[LAMP])
    wait_for(lambda: len(wild_events(floor)) == 4, "the events")
    events = [json.loads(line)["body"] for line in wild_events(floor)]
    assert [(e["repo"], e["tool"], e["outcome_raw"], e["outcome_post_repair"]) for e in events] == [
        ("home", "lamp.dim", "pass", "pass"),
        ("home", "lamp.dim", "fail", "pass"),
        ("home", "lamp.dim", "fail", "unrepairable"),
        ("host", "(unknown)", "fail", "unrepairable"),
    ]
    assert [repair["rule_id"] for repair in events[1]["applied_repairs"]] == ["type-coerce"]
    assert "s3cret" not in json.dumps(events) + guard.log_file.read_text()
    [row] = floor.get("real-use")["tools"]
    assert (row["tool"], row["wild"]["total"], row["wild"]["passed"]) == ("lamp.dim", 3, 2)


def test_a_call_that_stays_in_the_text_is_a_failure(floor, start_guard, runtime):
    guard = start_guard("--url", floor.url)
    runtime.will(says(False, {"content": 'lamp_dim(level="dark")'}))
    complete(guard.client(), False, tools=[LAMP])
    [line] = wait_for(lambda: wild_events(floor), "the event")
    stored = json.loads(line)["body"]
    assert (stored["tool"], stored["fail_sub_category"]) == ("lamp_dim", "unparsed-call")


def test_a_value_is_not_taken_for_the_name_of_a_broken_call(floor, start_guard, runtime):
    guard = start_guard("--url", floor.url)
    runtime.will(says(False, {"content": '<tool_call>{"arguments": {"name": "s3cret"}, "na'}))
    complete(guard.client(), False, tools=[LAMP])
    [line] = wait_for(lambda: wild_events(floor), "the event")
    assert (b"(unknown)" in line, b"s3cret" in line) == (True, False)


def test_a_call_that_the_host_also_traces_counts_once(floor, start_guard, runtime):
    guard = start_guard("--url", floor.url, "--repo", "lamp-host")
    runtime.will(says(False, REPAIRED))
    [choice] = complete(guard.client(), False, tools=[LAMP]).choices
    wait_for(lambda: wild_events(floor), "the event")
    [made], tools = choice.message.tool_calls, {"lamp_dim": LAMP["function"]["parameters"]}
    for call_id, total in ((made.id, 1), ("call_another", 2)):
        traced = span("lamp_dim", made.function.arguments, tools, call_id=call_id)
        assert floor.post("/v1/traces", export(traced)).status == 200
        assert len(wild_events(floor)) == total


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_floor_that_hangs_delays_no_reply_and_loses_no_call(start_guard, runtime, number):
    freed = threading.Event()
    with ScriptedFloor(then=lambda request: freed.wait() and HANG_UP) as floor:
        guard = start_guard("--url", floor.url)
        for _ in range(2):
            runtime.will(says(False, REPAIRED))
            complete(guard.client(), False, "s3cret", tools=[LAMP])
            wait_for(lambda: floor.requests, "the guard to try the floor")
        guard.process.send_signal(number)
        assert guard.process.wait(60) == 0
        freed.set()
    spool = Path(os.environ["GRANITE_FLOOR_SPOOL_DIR"])
    kept = "".join(path.read_text() for path in spool.glob("*/*.jsonl"))
    assert (kept.count("type-coerce"), "s3cret" in kept) == (2, False)
