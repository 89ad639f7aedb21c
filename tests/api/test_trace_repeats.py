"""A call counts once, however many spans show it, and two calls never count as one."""

import json
import os
import random
import time

import pytest

from floor_store.database import Database
from floor_store.sightings import _SENT_BEFORE
from tests.api.test_traces import stored
from tests.support.events import event
from tests.support.spans import export, span

WRONG = '{"room": 1}'
NOW = time.time_ns() // 10**9 * 10**9


def during(start_ms, end_ms, **fields):
    times = {"startTimeUnixNano": start_ms, "endTimeUnixNano": end_ms}
    return span(**fields, **{key: str(NOW + ms * 10**6) for key, ms in times.items()})


def outcomes(floor, repo):
    return [each["outcome"] for each in stored(floor, repo=repo, limit=1_000)]


@pytest.mark.parametrize("ids", ["unique", "call_0", None])
def test_calls_that_overlap_count_once_each_under_two_instrumentations(shared_floor, ids):
    chance, service = random.Random(1), f"overlapping {ids}"
    spans, made = [], []
    for _ in range(80):
        start, passes = chance.randrange(2_000), chance.random() < 0.7
        end = start + chance.randrange(50, 500)
        call = {"call_id": f"call_x{os.urandom(8).hex()}" if ids == "unique" else ids}
        call |= {} if passes else {"arguments": WRONG}
        made.append("pass" if passes else "fail")
        spans.append((end, "client", during(start, end, **call)))
        spans.append((end + 3, "framework", during(start - 20, end + 3, **call)))
    spans.sort(key=lambda each: each[0])
    for first in 2 * [*range(0, len(spans), 23)]:
        batch = spans[first : first + 23]
        parts = [export(each, service=service, scope=scope) for _, scope, each in batch]
        body = {"resourceSpans": [part["resourceSpans"][0] for part in parts]}
        assert shared_floor.post("/v1/traces", body).json == {}
    assert sorted(outcomes(shared_floor, service)) == sorted(made)


def replied(number):
    return {"more": {"gen_ai.response.id": f"chatcmpl-{number}"}}


UNIQUE = {"call_id": "call_k3f9x2ab"}
OTHER_MODEL = {"more": {"gen_ai.request.model": "other"}}
FAILED = UNIQUE | {"arguments": WRONG}


@pytest.mark.parametrize(
    ("name", "first", "later", "counted"),
    [
        ("one after another", during(0, 9), during(10, 19), ["pass", "pass"]),
        ("other ids", during(0, 9), during(0, 9, call_id="call_2"), ["pass", "pass"]),
        ("other replies", during(0, 9, **replied(1)), during(0, 9, **replied(2)), ["pass", "pass"]),
        ("only one has an id", during(0, 9, **UNIQUE), during(1, 8, call_id=None), ["pass"]),
        ("clocks that differ", during(0, 9, **UNIQUE), during(50, 70, **UNIQUE), ["pass"]),
        ("inside a long one", during(0, 5_000), during(9, 999, call_id=None), ["pass", "pass"]),
        ("other models", during(0, 9), during(0, 9, **OTHER_MODEL), ["pass", "pass"]),
        ("a late fail", during(0, 9, **UNIQUE), during(0, 9, **FAILED), ["pass", "fail"]),
        ("a mended fail", during(0, 9, **FAILED), during(0, 9, **UNIQUE), ["fail"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_only_the_same_call_is_a_repeat(shared_floor, name, first, later, counted):
    shared_floor.post("/v1/traces", export(first, service=name, scope="one"))
    shared_floor.post("/v1/traces", export(later, service=name, scope="another"))
    assert outcomes(shared_floor, name) == counted


def test_a_pattern_that_cannot_be_read_costs_only_the_calls_that_use_it(shared_floor):
    schema = {"properties": {"code": {"pattern": "^a++$"}}}
    offered = {"gen_ai.tool.definitions": json.dumps([{"name": "lamp_set", "parameters": schema}])}
    spans = [span(arguments=each, more=offered) for each in ('{"code": "a"}', "{}")]
    reply = shared_floor.post("/v1/traces", export(*spans, service="pattern")).json
    assert "not JavaScript's" in reply["partialSuccess"]["errorMessage"]
    assert outcomes(shared_floor, "pattern") == ["pass"]


async def test_a_span_that_is_sent_again_is_found_by_an_index(shared_floor):
    async with Database(shared_floor.database_url) as database, database.connection(None) as own:
        assert "log_by_span" in str(await own.fetch(f"EXPLAIN {_SENT_BEFORE}", ["a"]))


def test_an_event_of_an_earlier_release_stands_for_its_span_and_its_twin(shared_floor):
    inner, outer = during(1, 8), during(0, 9)
    start = time.gmtime(NOW // 10**9)
    old = {"run_id": time.strftime("old-%F", start), "timestamp": time.strftime("%FT%TZ", start)}
    shared_floor.send([event(repo="old", mode="wild", case_id=f"{outer['spanId']}-0", **old)])
    for scope, each in (("framework", outer), ("client", inner)):
        shared_floor.post("/v1/traces", export(each, service="old", scope=scope))
    assert len(stored(shared_floor, repo="old")) == 1


def test_a_repeat_is_known_after_a_restart_a_new_catalog_and_a_restore(floor, start_floor):
    first, twin = export(during(1, 8), scope="client"), export(during(0, 9), scope="framework")
    floor.post("/v1/traces", first)
    floor.request("PUT", "catalog/lamps", {"tools": ["lamp.set"]})
    restored = start_floor()
    restored.send(
        list(map(json.loads, floor.request("GET", "records").body.splitlines())), "records"
    )
    for each in (floor.restart(), restored):
        assert [each.post("/v1/traces", body).json for body in (twin, first)] == [{}, {}]
        health = each.get("health")
        counts = [health[f"{name}_total"] for name in ("duplicates", "conflicts", "rejected")]
        assert (len(stored(each)), counts) == (1, [2, 0, 0])


def test_a_host_tool_of_two_repos_is_in_real_use_under_either_name_of_its_model(start_floor):
    floor = start_floor("--token", "all", "--token", "scoped:two", "--public-reads")
    tool = {"tool": "lamp.set", "target_host": "home"}
    for repo in ("one", "two"):
        floor.request("PUT", f"catalog/{repo}", {"tools": [tool]}, token="all")
    now = time.strftime("%FT%TZ", time.gmtime())
    for model, used in (("small", "small:latest"), ("big:latest", "big")):
        tested = event(repo="one", model=model, target_kind="host-tool", timestamp=now, **tool)
        assert floor.post("events", tested, token="all").status == 200
        sent = export(span(arguments=WRONG, more={"gen_ai.request.model": used}))
        assert floor.post("/v1/traces", sent, token="scoped").json == {}
        [row] = floor.get("real-use", model=model)["tools"]
        assert (row["target_host"], row["wild"]["failed"], row["wild_model"]) == ("home", 1, used)
