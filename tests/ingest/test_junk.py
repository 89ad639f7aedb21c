"""Junk costs little, and holds up nothing else."""

import asyncio
import json
import re

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import Refused
from floor_contract.event_parsing import parse_event
from floor_contract.json import values
from floor_contract.limits import MAX_BODY_BYTES
from floor_ingest.screening import parse_enveloped, screen_message
from tests.ingest.test_verdicts import publish
from tests.support.events import event

TRICKY = st.text('[]{}"\\a', max_size=6)
NESTED = st.recursive(TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner))


def depth_of(value):
    if isinstance(value, str):
        return 0
    return 1 + max(map(depth_of, value.values() if isinstance(value, dict) else value), default=0)


@given(NESTED)
def test_depth_counts_the_brackets_outside_strings(value):
    raw = json.dumps([value]).encode()
    values.check_depth(raw, depth_of(value) + 1)
    with pytest.raises(Refused, match="deep"):
        values.check_depth(raw, depth_of(value))


def test_a_type_is_not_described_anew_for_each_reject(monkeypatch):
    with pytest.raises(Refused):
        parse_event(b"{}")
    monkeypatch.setattr(msgspec.inspect, "multi_type_info", None)
    for latency in (1.5, -1):
        with pytest.raises(Refused, match=f"latency_ms must be a whole number .*; got {latency}"):
            parse_event(json.dumps(event(latency_ms=latency)).encode())


@pytest.mark.parametrize(
    ("start", "filler", "code"),
    [(b"", b"[", "too-large"), (b'{"a":', b"[", "too-large"), (b'{"a":[', b"1,", "malformed")],
)
def test_a_huge_broken_envelope_is_refused_without_building_it(monkeypatch, start, filler, code):
    monkeypatch.setattr(values, "load", None)
    with pytest.raises(Refused) as refusal:
        parse_enveloped((start + filler * MAX_BODY_BYTES)[:MAX_BODY_BYTES])
    assert refusal.value.code == code


def test_every_route_that_takes_a_body_refuses_a_huge_nest_cheaply(floor):
    server = psutil.Process(floor.process.pid)
    routes = [
        (method.upper(), re.sub("{.*?}", "1", path))
        for path, operations in floor.get("/openapi.json")["paths"].items()
        for method, operation in operations.items()
        if "requestBody" in operation
    ]
    assert len(routes) >= 8
    for method, path in routes:
        before = server.cpu_times().user
        refusal = (
            b"nested too deep" if path == "/v1/traces" else b'"too-large"'
        )  # OTLP has no code.
        assert refusal in floor.request(method, path, b"[" * MAX_BODY_BYTES).body, path
        assert server.cpu_times().user - before < 3, path
    assert floor.request("PUT", "catalog/wide", {"tools": [[]] * 2**21}).status == 413


async def test_other_tasks_run_while_a_large_message_is_screened():
    screening = asyncio.create_task(screen_message(b"{}\n" * 5_000))
    turns = 0
    while not screening.done():
        turns += 1
        await asyncio.sleep(0)
    assert (len(screening.result()[1]), turns > 2) == (5_000, True)


def test_a_message_of_one_event_is_screened_without_a_pause():
    with pytest.raises(StopIteration):
        screen_message(json.dumps(event()).encode()).send(None)


async def test_messages_full_of_rejects_are_counted_exactly_and_spare_the_next(floor):
    health = await publish(floor, [*["{}\n" * 20_000] * 3, "[" * 2**20, json.dumps(event())])
    assert (health["events_total"], health["rejected_total"]) == (1, 60_001)


def test_emit_names_the_first_invalid_events_and_counts_the_rest(cli):
    junk = "junk\n" * 1_500 + json.dumps(event())
    done = cli("emit", "-", "--dry-run", "--json", input=junk)
    answer = json.loads(done.stdout)
    assert (done.returncode, len(answer["rejected"]), answer["rejected_total"]) == (1, 1_000, 1_500)
    assert (done.stderr.count("stdin:"), "and 1,400 more" in done.stderr) == (100, True)
    assert "1 valid, 1,500 rejected" in cli("emit", "-", "--dry-run", input=junk).stdout
