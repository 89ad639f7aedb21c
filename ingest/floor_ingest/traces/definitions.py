"""A tool's name and JSON Schema, out of the form that its provider gives them."""

import json
import re
from typing import Any

from floor_contract.calls.limits import children

_SCHEMA_KEYS = (
    *("parameters", "input_schema", "inputSchema"),
    *("parameters_json_schema", "parametersJsonSchema"),
)


def named_in(node: Any) -> list[dict[str, Any]]:
    """The definitions inside an envelope, such as `function`, `toolSpec` or a list of them."""
    own = node if isinstance(node, dict) else {}
    if (
        isinstance(own.get("name"), str)
        and own["name"]
        and not isinstance(own.get("function"), dict)
    ):
        return [own]
    return [each for child in children(node) for each in named_in(child)]


def document_of(definition: dict[str, Any]) -> Any:
    """None if it shows no schema. Raises `ValueError` for a text that is not JSON."""
    document = next((d for key in _SCHEMA_KEYS if (d := definition.get(key)) is not None), None)
    if isinstance(document, str):
        document = json.loads(document)
    if isinstance(document, dict) and document.keys() == {"json"}:  # Bedrock's.
        return document_of({"parameters": document["json"]})
    is_googles = isinstance(document, dict) and document.get("type") == "OBJECT"
    return _from_google(document) if is_googles else document


def _from_google(node: Any) -> Any:
    """Google's has types in capitals, `nullable`, and text for any number in an enum or a limit."""
    if isinstance(node, list):
        return list(map(_from_google, node))
    if not isinstance(node, dict):
        return node
    schema: dict[str, Any] = {}
    for name, value in node.items():
        key = re.sub("_(.)", lambda found: found[1].upper(), name)
        if value is None or value == "TYPE_UNSPECIFIED":
            continue
        if key in ("properties", "defs") and isinstance(value, dict):
            value = {each: _from_google(part) for each, part in value.items()}
        elif key in ("items", "anyOf", "additionalProperties"):
            value = _from_google(value)
        elif key == "type" and isinstance(value, str):
            value = value.lower()
        elif key.startswith(("min", "max")) and isinstance(value, str):
            value = json.loads(value)
        elif key == "enum" and node.get("type") in ("INTEGER", "NUMBER"):
            value = [json.loads(str(each)) for each in children(value)]
        schema["$ref" if key == "ref" else key] = value
    if schema.get("nullable"):
        if isinstance(schema.get("type"), str):
            schema["type"] = list({schema["type"], "null"})
        for key, null in (("enum", None), ("anyOf", {"type": "null"})):
            if key in schema:
                schema[key] = [*children(schema[key]), null]
    return schema
