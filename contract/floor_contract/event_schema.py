"""The event as a JSON Schema. `python -m floor_contract.event_schema` prints it."""

import json
from typing import Any

import msgspec

from floor_contract.event import EVENT_KIND, Event
from floor_contract.times import TIME_PATTERN


def _has(**properties: object) -> dict[str, Any]:
    return {"required": list(properties), "properties": properties}


_NULL = {"type": "null"}
_TEXT = {"type": "string"}
# The rule on fail_sub_categories compares two values, which JSON Schema cannot.
_RULES = [
    {
        "if": _has(outcome={"const": "fail"}),
        "then": _has(fail_category=_TEXT),
        "else": {"properties": {"fail_category": _NULL}},
    },
    {
        "if": _has(target_kind={"const": "host-tool"}),
        "then": _has(target_host=_TEXT),
        "else": {"properties": {"target_host": _NULL}},
    },
    {
        "if": _has(mode={"const": "wild"}, replay_bundle={"type": "object"}),
        "then": _has(
            replay_bundle={
                "required": ["user_prompt_hash"],
                "properties": {"user_prompt": _NULL, "user_prompt_hash": {"not": _NULL}},
            }
        ),
    },
    {
        "if": _has(outcome_raw={"const": "fail"}, outcome_post_repair={"const": "pass"}),
        "then": _has(applied_repairs={"type": "array", "minItems": 1}),
    },
]


def event_definitions(ref_template: str) -> dict[str, Any]:
    """The schemas of `Event` and its parts, by name."""
    _, definitions = msgspec.json.schema_components([Event], ref_template=ref_template)
    for name in ("timestamp", "commit_time"):
        definitions["Event"]["properties"][name]["pattern"] = TIME_PATTERN
    definitions["Event"]["allOf"] = _RULES
    return definitions


def event_schema() -> dict[str, Any]:
    definitions = event_definitions("#/$defs/{name}")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **definitions.pop("Event"),
        "title": EVENT_KIND,
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(event_schema(), indent=2))
