"""Names the argument that a violation of a schema is about."""

from typing import Any

from jsonschema import ValidationError


def place_of(violation: ValidationError) -> str:
    """A path such as `edits[0].text`. It is empty for the arguments as a whole."""
    return path_of(list(violation.absolute_path))


def argument_at_fault(violation: ValidationError) -> str:
    return path_of(steps_to_fault(violation))


def steps_to_fault(violation: ValidationError) -> list[str | int]:
    """Its place; or, where a key is missing or has no business there, that key's."""
    keys: list[str] = []
    given: Any = violation.instance
    match violation.validator, violation.validator_value, violation.schema:
        case "required", list(required), _:
            keys = [key for key in required if key not in given]
        case "additionalProperties", _, dict(schema) if "patternProperties" not in schema:
            keys = [key for key in given if key not in schema.get("properties", ())]
    return [*violation.absolute_path, *keys[:1]]


def path_of(steps: list[str | int]) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).removeprefix(".")
