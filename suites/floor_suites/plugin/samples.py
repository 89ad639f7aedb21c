"""Makes up values that fit a schema, as far as that can be done without understanding it."""

from collections.abc import Callable, Sequence
from typing import Any

_FORMAT_SAMPLES = {
    "date": "2030-01-31",
    "date-time": "2030-01-31T09:00:00Z",
    "email": "name@example.com",
    "uri": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


def sample(
    schema: Any,
    name: str = "",
    pick: Callable[[Sequence[Any]], Any] = lambda options: options[0],
    text: Callable[[str], str] = lambda name: f"sample {name}",
) -> Any:
    """For an object, one with the required keys. `text` gives free text for an argument's name."""
    if not isinstance(schema, dict):
        return text(name)
    if "const" in schema:
        return schema["const"]
    if name and (values := schema.get("examples") or schema.get("enum")):
        return pick(list(values))
    if name and (options := schema.get("anyOf") or schema.get("oneOf")):
        return sample(options[0], name, pick, text)
    kind = schema.get("type")
    match kind[0] if isinstance(kind, list) else kind:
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
    return _FORMAT_SAMPLES.get(schema.get("format", "")) or text(name)
