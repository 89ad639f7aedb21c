"""What real instrumentations exported gives each call once, graded as the model wrote it."""

import gzip
import json

import pytest

from floor_ingest.traces.judging import judge
from tests.api.senders.record import HERE
from tests.api.test_traces import PROTOBUF, stored, verdicts
from tests.support.spans import LAMP, export, span

RIGHT, NOT_JSON = ("lamp_set", None, None), ("lamp_set", "invalid-json", None)
JSON = [
    RIGHT,
    ("lamp_set", "schema-violation", "level"),
    ("(unknown)", "unknown-tool", "lamp_dim"),
    ("lamp_set", "schema-violation", "room"),
    ("lamp_list", None, None),
]
ALL = [*JSON, NOT_JSON, NOT_JSON, NOT_JSON, RIGHT]
GIVES = {
    "openinference": ALL,
    "openinference-stream": ALL,
    # Its spans do not name a call that is not JSON, and show no sign of one beside a valid call.
    "openllmetry": [*JSON, *[("(unknown)", "invalid-json", None)] * 2, RIGHT],
    "ollama": JSON,
    "litellm": ALL,
    "litellm-openinference": ALL,
    "vercel-5": ALL,
}
NEEDS = dict.fromkeys(("vercel-5-stream", "vercel-7", "vercel-7-legacy"), "Zod")
NEEDS["openllmetry-stream"] = "mended"


def recorded(sender):
    return gzip.decompress((HERE / f"{sender}.gz").read_bytes())


@pytest.mark.parametrize("sender", GIVES)
def test_each_call_is_stored_once_with_its_grade_and_none_of_its_words(shared_floor, sender):
    body = recorded(sender)
    for _ in range(2):
        reply = shared_floor.post("/v1/traces", body, headers={} if body[:1] == b"{" else PROTOBUF)
        assert (reply.status, reply.body in (b"", b"{}")) == (200, True)
    assert verdicts(shared_floor, sender) == GIVES[sender]
    events = stored(shared_floor, repo=sender)
    assert {event["model"] for event in events} == {"tiny"}
    assert (b"zeppelin" in body, "zeppelin" in str(events)) == (True, False)


@pytest.mark.parametrize("sender", NEEDS)
def test_arguments_that_the_host_has_changed_are_not_judged_and_the_notice_says_so(sender):
    body = recorded(sender)
    found = judge(body, body[:1] == b"{")
    counts = found.counts[sender]
    assert (found.spans, counts.unjudged, counts.shown_at) == ([], 9, None)
    assert NEEDS[sender] in counts.setting


def test_langchains_own_record_shows_every_call_without_a_second_instrumentation():
    for sender in ("openinference", "openinference-stream"):
        calls = [call for each in judge(recorded(sender), False).spans for call in each.calls]
        by_witness = {call.sighting.witness: [] for call in calls}
        for call in calls:
            by_witness[call.sighting.witness].append((call.name, call.fault))
        openai, langchain = (sorted(each, key=str) for each in by_witness.values())
        assert (langchain, len(langchain)) == (openai, len(ALL))


def faults(*spans, scope=""):
    found = judge(json.dumps(export(*spans, scope=scope)).encode(), True)
    return [call.fault and call.fault.kind for each in found.spans for call in each.calls]


def test_null_arguments_are_empty_and_a_lost_call_is_not_json_only_under_langchain():
    lost = {"gen_ai.output.messages": '[{"parts": [], "finish_reason": "tool_call"}]'}
    spans = span(arguments=None), span(more=lost)
    langchain = "opentelemetry.instrumentation.langchain"
    assert faults(*spans, scope=langchain) == ["schema-violation", "invalid-json"]
    assert faults(*spans) == []


GOOGLES = {
    "type": "OBJECT",
    "properties": {
        "room": {"type": "STRING", "enum": ["hall"], "nullable": True},
        "level": {"any_of": [{"type": "INTEGER", "enum": ["1", "2"]}]},
        "type": {"type": "ARRAY", "items": {"type": "STRING"}, "min_items": "1"},
    },
    "required": ["room"],
}


@pytest.mark.parametrize(
    "definition",
    [
        {"toolSpec": {"name": "lamp_set", "inputSchema": {"json": LAMP}}},
        {"name": "lamp_set", "parameters": GOOGLES},
        {"function_declarations": [{"name": "lamp_set", "parameters_json_schema": LAMP}]},
    ],
)
def test_a_tool_is_read_in_the_form_of_its_provider(definition):
    offer = {"gen_ai.tool.definitions": json.dumps([definition])}
    calls = ({"room": "hall", "level": 1}, {"room": "hall", "level": "1"}, {})
    wrong = "schema-violation"
    assert faults(*(span(arguments=each, more=offer) for each in calls)) == [None, wrong, wrong]


def test_googles_own_keywords_keep_their_meaning():
    calls = ({"room": None, "type": ["a"]}, {"room": None, "type": []}, {"room": None, "level": 3})
    spans = (span(arguments=each, tools={"lamp_set": GOOGLES}) for each in calls)
    assert faults(*spans) == [None, "schema-violation", "schema-violation"]


@pytest.mark.parametrize(
    ("length", "others", "is_cut"),
    [(333, 333, True), (1_000, 20, True), (333, 20, False), (1_000, 1_001, False)],
)
def test_arguments_that_a_limit_cut_are_no_fault_of_the_models(length, others, is_cut):
    attributes = {
        "gen_ai.output.messages": None,
        "gen_ai.completion.0.function_call.name": "lamp_set",
        "gen_ai.completion.0.function_call.arguments": '{"room": "'.ljust(length, "é"),
        "gen_ai.input.messages": "a" * others,
    }
    assert faults(span(more=attributes)) == ([] if is_cut else ["invalid-json"])
