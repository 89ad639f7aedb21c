"""Extraction: is the reply JSON of the shape that was asked for?"""

import json
from typing import Any

from floor_contract.calls.limits import Unchecked
from floor_contract.calls.schema import Schema
from floor_suites.bench.fences import fenced
from floor_suites.bench.grade import Grade

TEMPERATURES = (0.0, 0.5, 1.0)

_FAULTS = {"required": "missing-key", "type": "wrong-type"}


def prompt(text: str, schema: dict[str, Any]) -> str:
    return (
        "Extract the data in the text as JSON that fits the JSON Schema. Reply with the data "
        "alone: no code fence, no comment.\n\n"
        f"JSON Schema: {json.dumps(schema, ensure_ascii=False)}\n\nText: {text}"
    )


def check(schema: dict[str, Any]) -> None:
    """Raises ValueError for a schema that could not judge a reply."""
    if unreadable := Schema(schema, of_tool=False).unreadable_patterns():
        raise ValueError(f"the pattern /{unreadable[0]}/ cannot be read")


def grade(schema: dict[str, Any], reply: str) -> Grade:
    """A failure has one fault, the first of: syntax, missing-key, wrong-type, other, fenced."""
    if _problem(schema, reply) is None:
        return Grade(1.0, lenient=True)
    problem = _problem(schema, fenced(reply)[0])
    fault, detail = problem or ("fenced", "valid, but inside a code fence")
    return Grade(0.0, fault=fault, detail=detail, lenient=problem is None)


def _problem(schema: dict[str, Any], text: str) -> tuple[str, str] | None:
    try:
        errors = Schema(schema, of_tool=False).violations(json.loads(text, parse_constant=_refuse))
    except Unchecked as error:
        return "other", str(error)
    except (ValueError, RecursionError, OverflowError) as error:
        return "syntax", str(error)
    for keyword, fault in _FAULTS.items():
        for found in errors:
            if found.validator == keyword:
                return fault, f"{found.json_path}: {found.message}"
    return ("other", f"{errors[0].json_path}: {errors[0].message}") if errors else None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
