"""A case that no model could pass is the config's error."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.calls.schema import Schema
from floor_suites.plugin.expectations import obstacle as found_obstacle
from tests.suites.plugin.configs import cable, entry, obeys

POINT = {"type": "object", "properties": {"x": {"type": "integer"}, "y": {}}, "required": ["x"]}
SCHEMA = Schema(
    {
        "$defs": {"point": POINT},
        "properties": {
            "amps": {"type": "integer", "maximum": 100},
            "metal": {"enum": ["cu", "al"]},
            "day": {"type": "string", "format": "date"},
            "at": {"anyOf": [{"$ref": "#/$defs/point"}, {"type": "null"}]},
            "path": {"type": "array", "items": {"$ref": "#/$defs/point"}, "maxItems": 2},
            "labels": {"type": "object"},
            "sizes": {"properties": {"s": {}}, "additionalProperties": {"type": "integer"}},
        },
        "required": ["amps"],
        "if": {"properties": {"metal": {"const": "al"}}},
        "then": {"properties": {"amps": {"maximum": 50}}},
    }
)


@pytest.mark.parametrize(
    ("expected", "exact", "obstacle"),
    [
        ({"amp": 16}, False, "amp: the tool has no such argument (did you mean amps?)"),
        ({"at": {"z": 1}}, False, "at.z: the tool has no such argument"),
        ({"path": [{"z": 1}]}, False, "path[0].z: the tool has no such argument"),
        ({"amps": "16"}, False, "is not of type 'integer'"),
        ({"amps": 160}, False, "maximum of 100"),
        ({"amps": {"$regex": "1"}}, False, "is not of type 'integer'"),
        ({"metal": "fe"}, False, "is not one of"),
        ({"metal": {"$regex": "^f"}}, False, "is not one of"),
        ({"day": "Monday"}, False, "is not a valid date"),
        ({"at": {"x": "1"}}, False, "at: "),
        ({"path": [{}, {}, {}]}, False, "too long"),
        ({"metal": "cu"}, True, "'amps' is a required property"),
        ({"metal": {"$regex": "c"}}, True, "'amps' is a required property"),
        ({"amps": 60, "metal": "al"}, True, "maximum of 50"),
    ],
)
def test_what_no_call_could_meet_is_found(expected, exact, obstacle):
    assert obstacle in found_obstacle(SCHEMA, expected, exact)


points = st.fixed_dictionaries({"x": st.integers()}, optional={"y": st.booleans()})
calls = st.fixed_dictionaries(
    {"amps": st.integers(0, 100), "metal": st.just("cu")},
    optional={
        "day": st.dates().map(str),
        "at": st.none() | points,
        "path": st.lists(points, max_size=2),
        "labels": st.dictionaries(st.text("ab"), st.text("ab")),
        "sizes": st.dictionaries(st.text("ab"), st.integers()),
    },
)


@given(calls, st.booleans(), st.randoms())
def test_whatever_a_valid_call_would_meet_is_never_called_impossible(call, exact, random):
    def loosened(value):
        if isinstance(value, dict):
            return {k: loosened(v) for k, v in value.items() if exact or random.random() < 0.6}
        if isinstance(value, list):
            return list(map(loosened, value))
        return {"$regex": value} if isinstance(value, str) and random.random() < 0.5 else value

    assert not SCHEMA.violations(call)
    assert found_obstacle(SCHEMA, loosened(call), exact) is None


def test_such_a_case_makes_no_event_and_leaves_the_run_incomplete(run_test):
    config = [*cable(expected_tool_args={"volts": 230}), entry("b")]
    ran = run_test(config, obeys, "--json")
    assert (ran.status, ran.event["tool"], ran.event["run_planned"]) == (2, "b", 2)
    assert [asked.prompt for asked in ran.asked] == ["b"]
    [error] = json.loads(ran.out)["errors"]
    assert "tools[0].cases[0]: case 16A of cable.size cannot pass" in error["error"]
    assert run_test(config, obeys, "--only", "c", "--dry-run").status == 2
    assert run_test(config, obeys, "--only", "[b]").status == 0


def test_a_dry_run_names_it(run_test):
    ran = run_test(cable(expected_tool_args={"volts": 230}), "", "--dry-run")
    assert (ran.status, "is fine" in ran.out) == (2, False)
    assert "volts: the tool has no such argument" in ran.err
