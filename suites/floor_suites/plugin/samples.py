"""Makes up values that fit a schema, as far as that can be done without understanding it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.plugin.dates import date_format
from floor_suites.plugin.wording import name_words

_FORMAT_SAMPLES = {
    "date": "2030-01-31",
    "date-time": "2030-01-31T09:00:00Z",
    "time": "09:00:00Z",
    "duration": "PT1H",
    "email": "name@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/",
    "uri-reference": "https://example.com/",
    "url": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
_NAME_SAMPLES = _FORMAT_SAMPLES | {"time": "09:00", "timezone": "Europe/Berlin"}
_EXAMPLE = re.compile(r"""(?i)(?:e\.g\.|example|such as)[,:]? ["'`]([^"'`]+)["'`]""")


def sample(
    schema: Any,
    name: str = "",
    pick: Callable[[Sequence[Any]], Any] = lambda options: options[0],
    text: Callable[[str], str] | None = None,
) -> Any:
    """For an object, one with the required keys.

    `text` gives free text for an argument's name. Without it, values need not vary, and so
    defaults and the examples in descriptions are taken too.
    """
    schema = schema if isinstance(schema, dict) else {}
    if "const" in schema:
        return schema["const"]
    examples = [*children(schema.get("examples")), schema.get("example")]
    if name and (given := [each for each in examples if each is not None]):
        return pick(given)
    if name and not text and schema.get("default") not in (None, "", [], {}):
        return schema["default"]
    if name and schema.get("enum"):
        return pick(list(schema["enum"]))
    if name and (options := schema.get("anyOf") or schema.get("oneOf")):
        real = [o for o in options if isinstance(o, dict) and o.get("type") != "null"] or [{}]
        return sample({"description": schema.get("description", "")} | real[0], name, pick, text)
    kind = schema.get("type")
    match next((k for k in kind if k != "null"), None) if isinstance(kind, list) else kind:
        case "object":
            parts = schema.get("properties", {})
            return {k: sample(parts.get(k), k, pick, text) for k in schema.get("required", ())}
        case "array":
            if not isinstance(parts := schema.get("prefixItems", schema.get("items")), list):
                parts = [parts] * min(schema.get("minItems") or 1, 10)
            return [sample(part, name, pick, text) for part in parts]
        case "integer" | "number":
            usual = pick(range(3, 30))
            low = max(schema.get("minimum", usual), schema.get("exclusiveMinimum", 0) + 1, usual)
            return min(low, schema.get("maximum", schema.get("exclusiveMaximum", low + 1) - 1))
        case "boolean":
            return schema.get("default") is not True
    return _FORMAT_SAMPLES.get(schema.get("format", "")) or (
        text(name) if text else _suggested(name, schema)
    )


def _suggested(name: str, schema: dict[str, Any]) -> str:
    if example := _EXAMPLE.search(str(schema.get("description", ""))):
        return example[1]
    kind = date_format(name, schema) or "".join(name_words(name)[-1:])
    return _NAME_SAMPLES.get(kind, f"sample {name}")
