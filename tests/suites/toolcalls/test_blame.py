"""The server's fault is never the model's, and the model's is never the server's."""

import json
import re

import pytest

from tests.suites.plugin.configs import cable, entry, obeys, shared_cases
from tests.support.scripted_model import Raw, Says, call

ROOM = {"room": {"type": "string"}, "level": {"type": "integer"}}
LAMP = {
    "tool": "lamp.set",
    "parameters": {"type": "object", "properties": ROOM, "required": ["room"]},
    "cases": [{"case_id": "c", "prompt": "p", "expected_tool_args": {"room": "hall", "level": 3}}],
}
RIGHT = call("cable_size", amps=16)


@pytest.mark.parametrize("case", shared_cases("replies.jsonl"))
def test_each_reply_is_blamed_on_the_right_party(run_test, case):
    replies, want = [Raw(**reply) for reply in case["replies"]], dict(case["want"])
    warm_up = replies[0] if case.get("any_prompt") else "Hi"
    ran = run_test([LAMP], replies, dialect=case["runtime"], warm_up=warm_up)
    says = want.pop("says", "")
    if want["outcome"] == "error":
        assert (ran.status, ran.events) == (3, [])
        assert re.search(says, ran.err)
    else:
        assert {key: ran.event.get(key) for key in want} == want
        assert re.search(says, ran.event["fail_detail"] or "")


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
@pytest.mark.parametrize(
    ("status", "error"),
    [
        (500, "XML syntax error on line 8: element <function> closed by </parameter>"),
        (200, "XML syntax error on line 7: expected element name after <"),
        (500, "expected element type <function> but have <parameter>"),
        (500, "failed to parse XML: unexpected EOF"),
        (500, "incomplete GLM tool call: empty argument name"),
        (500, "empty function name"),
        (500, "empty Laguna tool call name"),
        (500, "failed to parse Laguna JSON tool call arguments: unexpected end of JSON input"),
        (500, "parse Glimmer call to cable_size: missing ATEM invoke wrapper"),
        (500, 'undeclared Glimmer function "wire_size"'),
        (500, 'Glimmer recipient "cable_size" does not match ATEM invoke "size"'),
        (500, "invalid character '<' looking for beginning of value"),
        (500, 'llama-server returned invalid tool call arguments for "cable_size": unexpected end'),
        (500, "llama-server chat error: map[message:The model produced output that does not match"),
        (500, "tool 'wire_size' not found"),
        (500, {"message": "Failed to parse tool call arguments as JSON: parse error at line 1"}),
        (500, {"message": "unexpected tokens remaining in message header"}),
        (400, {"message": "Failed to call a function.", "code": "tool_use_failed"}),
    ],
)
def test_a_garbled_call_fails_and_is_not_tried_again(run_test, dialect, status, error):
    ran = run_test(cable(), [Raw(status, {"error": error}), RIGHT], dialect=dialect)
    assert (ran.verdict, len(ran.asked)) == (("silent-fail", "unparsed-call"), 1)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(500, {"error": "error loading model: failed to parse JSON in its header"}),
        Raw(400, {"error": "failed to parse JSON: the request body is cut short"}),
        Raw(500, {"error": "error unmarshalling llama-server response: invalid character 'e'"}),
        Raw(500, {"error": "Context size has been exceeded."}),
        Raw(502, "upstream said: error parsing tool call"),
        Raw(200, {"message": {"content": "The cable should be"}, "done": False}),
    ],
)
def test_a_fault_that_only_sounds_like_the_models_makes_no_event(run_test, answer):
    ran = run_test(cable(), answer, dialect="ollama")
    assert (ran.status, ran.events) == (3, [])


@pytest.mark.parametrize("field", ["content", "thinking"])
@pytest.mark.parametrize("said", ["Well" + " the" * 31, "Well" + "\n" * 31, "ha ha\n" * 16])
def test_a_loop_of_any_token_is_the_models_fault(run_test, field, said):
    ran = run_test(cable(), Raw(200, {"message": {field: said}, "done": False}), dialect="ollama")
    assert ran.verdict == ("length-exceeded", "token-loop")


@pytest.mark.parametrize("said", ["Failed to parse grammar", "JSON schema error at #/properties/a"])
@pytest.mark.parametrize("refused", ['"a": {}', '"a": {}|"properties": {}'])
def test_a_schema_that_the_server_refuses_stops_only_its_own_tools_cases(run_test, refused, said):
    def compile_first(asked):
        if re.search(refused, json.dumps(asked.tools)):
            return Raw(400, {"error": {"message": said}})
        return obeys(asked)

    cases = [{"case_id": str(number), "prompt": "odd"} for number in range(4)]
    odd = entry("odd", parameters={"properties": {"a": {}}}, cases=cases)
    ran = run_test([odd, entry("fine")], compile_first, warm_up=compile_first)
    assert (ran.status, ran.event["tool"], ran.event["outcome"]) == (3, "fine", "pass")
    assert set(ran.asked[0].tools) == {"odd", "fine"}
    assert "the schema of odd was refused" in ran.err
    assert "the schema of fine" not in ran.err


def test_a_chain_gives_the_model_its_reasoning_back(run_test):
    def thinker(asked):
        earlier = [turn for turn in asked.messages if turn["role"] == "assistant"]
        if not all(turn.get("reasoning_content") for turn in earlier):
            return Raw(400, {"error": {"message": "reasoning_content is missing"}})
        return Says(calls=[("remove" if earlier else "find", {})], more={"reasoning_content": "Hm"})

    case = {"case_id": "c", "prompt": "p", "expected_multiturn": ["find", "remove"]}
    ran = run_test([entry("find", cases=[]), entry("remove", cases=[case])], thinker)
    assert ran.event["outcome"] == "pass"
