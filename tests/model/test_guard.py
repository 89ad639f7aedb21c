"""The official client, through the guard, before each real server."""

import json

import pytest

from tests.support.floor import wait_for
from tests.support.guard import complete, function, guarding

CONFIG = """
timezone: Europe/Berlin
repair: {aliases: {high: p1, urgent: p1, hoch: p1, dringend: p1}}
"""
TOOLS = [
    function("book_room", ["start"], start={"type": "string", "format": "date-time"}),
    function("set_priority", ["priority"], priority={"type": "string", "enum": ["p1", "p2"]}),
]
PROMPTS = [
    "Book the room. The start is 2027-06-01T09:00:00.",
    "Book the room for 1 June 2027 at 09:00.",
    "Set the priority to urgent.",
    "Set the priority to P1.",
]


@pytest.fixture
def guard(served, floor, tmp_path):
    key = ("--api-key", served.key)
    with guarding(served.url, tmp_path, "--url", floor.url, *key, config=CONFIG) as process:
        yield process


@pytest.mark.parametrize("stream", [False, True])
def test_real_calls_are_repaired_and_reach_the_floor(served, guard, floor, request, stream):
    options = {"model": served.model, "temperature": 0, "max_tokens": 200, "tools": TOOLS}
    choices = [complete(guard.client(), stream, each, **options).choices[0] for each in PROMPTS]
    calls = [call.function for choice in choices for call in choice.message.tool_calls or ()]

    def stored():
        lines = floor.request("GET", "records").body.splitlines()
        return len(lines) >= len(calls) and [json.loads(line)["body"] for line in lines]

    assert calls
    events = wait_for(stored, "the events")
    passed = [each for each in events if each["outcome"] == "pass"]
    assert passed, calls
    # llama.cpp holds the model to the schema, and so may leave nothing to repair.
    if request.node.callspec.params["served"] == "ollama":
        assert any(each["applied_repairs"] for each in passed), calls
        repaired = [{"start": "2027-06-01T09:00:00+02:00"}, {"priority": "p1"}]
        assert any(json.loads(call.arguments) in repaired for call in calls), calls


def test_real_prose_streams_through(served, guard):
    options = {"model": served.model, "temperature": 0, "max_tokens": 30, "tools": TOOLS}
    [choice] = complete(guard.client(), True, "Hello! Who are you?", **options).choices
    assert choice.message.content
