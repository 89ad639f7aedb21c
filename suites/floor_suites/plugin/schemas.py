"""Schemas for those who read them: inferring one, and putting one or its violation in words."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from jsonschema import ValidationError

from floor_contract.calls.limits import children
from floor_contract.calls.violations import place_of
from floor_suites.clipping import shown
from floor_suites.plugin.matching import is_absent, is_text

_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}


def describe(violation: ValidationError) -> str:
    place = place_of(violation) or "arguments"
    message = violation.message.replace(repr(violation.instance), shown(violation.instance))
    return f"{place}: {message}"


def infer(samples: Sequence[Any], *, require: bool = False, is_top: bool = True) -> dict[str, Any]:
    """The schema that these values' types suggest. It holds none of the values.

    With `require`, the keys that all the samples have are required. Below the top, a key that
    starts with $ is left out, since it is far more often a mistaken operator than an argument.
    """
    inner = partial(infer, require=require, is_top=False)
    samples = [sample for sample in samples if not is_absent(sample)]
    kinds = sorted({_type_of(sample) for sample in samples})
    if kinds in ([], ["null"]):
        return {}
    schema: dict[str, Any] = {"type": kinds[0] if len(kinds) == 1 else kinds}
    if objects := [sample for sample in samples if _type_of(sample) == "object"]:
        keys = dict.fromkeys(key for each in objects for key in each if is_top or key[:1] != "$")
        values = {key: [each[key] for each in objects if key in each] for key in keys}
        schema["properties"] = {key: inner(values[key]) for key in keys}
        if require:
            schema["required"] = [
                key
                for key in keys
                if len(values[key]) == len(objects) and not any(map(is_absent, values[key]))
            ]
    if "array" in kinds:
        lists = (sample for sample in samples if isinstance(sample, list))
        schema["items"] = inner([item for each in lists for item in each])
    return schema


def _type_of(value: Any) -> str:
    if isinstance(value, dict):
        return "string" if is_text(value) else "object"
    return _TYPES.get(type(value), "array")


def outline(schema: Any) -> str:
    """Names, types and enum values on one line, such as `{amps: integer, unit?: "m"|"ft"}`."""
    if not isinstance(schema, dict):
        return "any"
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return "|".join(json.dumps(value, ensure_ascii=False) for value in values)
    # Beside properties, branches only say which of them go together.
    if not schema.get("properties") and (options := schema.get("anyOf") or schema.get("oneOf")):
        return "|".join(map(outline, options))
    if "properties" in schema:
        required = children(schema.get("required"))
        fields = (
            f"{name}{'' if name in required else '?'}: {outline(part)}"
            for name, part in schema["properties"].items()
        )
        return f"{{{', '.join(fields)}}}"
    kind = schema.get("type", "any")
    if kind == "array":
        return f"[{outline(schema.get('items'))}]"
    return "|".join(map(str, kind)) if isinstance(kind, list) else str(kind)
