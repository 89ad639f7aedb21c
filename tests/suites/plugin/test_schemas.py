"""Schemas mean what JSON Schema says, are shown whole, and never take long."""

import json

import pytest

from floor_contract.calls import limits
from floor_contract.calls.schema import Schema
from floor_suites.plugin.inlining import inline
from tests.suites.plugin.configs import cable, entry, obeys, serve, shared_cases
from tests.support.scripted_model import Raw, Says, call

SENTENCE = "Please dim the hall lamp and then turn off the light on the porch, if it is on."
RUNAWAY = r"^(\w+\s?)*$"


@pytest.mark.parametrize("case", shared_cases("schemas.jsonl"))
def test_each_call_is_held_to_what_its_schema_means(run_test, case):
    config = serve({"a": case["schema"]}) | {"tools": [entry("a")]}
    ran = run_test(config, Says(calls=[("a", case["arguments"])]))
    assert (ran.event["fail_category"] or "pass") == case["want"]
    offered = ran.asked[0].tools["a"]["parameters"]["properties"]
    for name, part in case.get("offered", {}).items():
        assert offered[name].items() >= part.items()


def test_references_are_written_out_and_a_recursive_one_ends():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    named = {"$id": "named.json", "$defs": {"n": {"type": "null"}}, "items": {"$ref": "#/$defs/n"}}
    schema = {
        "$defs": {"node": node, "a/b": {"enum": [{"$ref": "data"}]}, "named": named},
        "properties": {
            "head": {"allOf": [{"$ref": "#/$defs/node"}], "description": "First"},
            "wider": {"$ref": "#/$defs/node", "properties": {"more": {}}},
            "definitions": {"$ref": "#/$defs/a~1b"},
            "by_id": {"$ref": "named.json"},
            "anything": True,
        },
    }
    stub = {"next": {"type": "object"}}
    assert inline(Schema(schema))["properties"] == {
        "head": {"type": "object", "properties": stub, "description": "First"},
        "wider": {"type": "object", "properties": stub | {"more": {}}},
        "definitions": {"enum": [{"$ref": "data"}]},
        "by_id": {"items": {"type": "null"}},
        "anything": {},
    }


@pytest.mark.parametrize("count", [10, 40])
def test_types_that_all_refer_to_each_other_make_a_small_request_and_are_checked(run_test, count):
    links = {f"t{number}": {"$ref": f"#/$defs/t{number}"} for number in range(count)}
    types = {name: {"type": "object", "properties": links} for name in links}
    config = cable({"properties": {"t0": links["t0"]}, "$defs": types}, expected_tool_args={})
    ran = run_test(config, call("cable_size", t0={"t1": {"t2": {"t3": {"t4": 5}}}}))
    assert "t0.t1.t2.t3.t4: 5 is not of type 'object'" in ran.event["fail_detail"]
    assert len(json.dumps(ran.asked[0].body)) < 10_000
    assert "t9" in ran.asked[0].tools["cable_size"]["parameters"]["properties"]["t0"]["properties"]


@pytest.mark.parametrize(
    ("schema", "expected", "arguments"),
    [
        ({"properties": {"a": {"pattern": RUNAWAY}}}, {}, {"a": SENTENCE}),
        ({"properties": {"a": {"pattern": RUNAWAY}}}, {"a": SENTENCE}, {}),
        ({"patternProperties": {RUNAWAY: {}}, "unevaluatedProperties": False}, {}, {SENTENCE: 1}),
        ({}, {"a": {"$regex": RUNAWAY}}, {"a": SENTENCE}),
        (
            {"properties": {"a": {"allOf": [{"$ref": "#"}] * 2}}},
            {},
            json.loads('{"a":' * 50 + "{}" + "}" * 50),
        ),
    ],
)
def test_a_check_that_would_never_end_is_the_configs_error_and_the_others_go_on(
    run_test, monkeypatch, schema, expected, arguments
):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.2)
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.2)
    config = [cable(schema, expected_tool_args=expected)[0], entry("b")]
    made = Says(calls=[("cable_size", arguments)])
    ran = run_test(config, lambda asked: obeys(asked) if asked.prompt == "b" else made)
    assert (ran.status, ran.event["tool"]) == (2, "b")
    assert "tools[0].cases[0]" in ran.err
    assert "the limit of 0.2 s" in ran.err


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
@pytest.mark.parametrize("depth", [200, 900, 5_000])
def test_a_call_nested_past_the_limit_fails(run_test, dialect, depth):
    tree = {"properties": {"amps": {}, "child": {"$ref": "#"}}}
    runaway = '{"amps": 16, "child":' * depth + "{}" + "}" * depth
    body = '{"message": {"tool_calls": [{"function": {"name": "cable_size", "arguments": %s}}]}}'
    answers = {"ollama": Raw(200, body % runaway), "openai": Says("", [("cable_size", runaway)])}
    ran = run_test(cable(tree), answers[dialect], dialect=dialect)
    assert (ran.status, ran.event["outcome"]) == (1, "fail")
    assert depth > 900 or "128 levels" in ran.event["fail_detail"]


@pytest.mark.parametrize("name", ["c.json", "c.yaml", "c.mjs"])
@pytest.mark.parametrize("depth", [100, 200, 2_000])
def test_a_config_nested_past_the_limit_is_refused(run_test, tmp_path, name, depth):
    text = json.dumps(cable(None, expected_tool_args="DEEP"))
    text = text.replace('"DEEP"', '{"a":' * depth + "1" + "}" * depth)
    (tmp_path / name).write_text(("export default " if name == "c.mjs" else "") + text)
    ran = run_test(name)
    assert (ran.status, ran.model.asked) == (2, [])
    assert ran.err.splitlines()[-1].startswith(name)
    assert "128 levels" in ran.err or (name, depth) == ("c.mjs", 2_000)
