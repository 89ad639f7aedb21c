"""A schema as the model is shown it. Ollama drops references, so they are written out."""

import json
from contextlib import suppress
from typing import Any

from floor_contract.calls.schema import Node, Schema
from floor_contract.limits import MAX_DEPTH

_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "dependencies")
_DATA = ("enum", "const", "default", "examples", "example", "dependentRequired")
_DROPPED = ("$ref", "$dynamicRef", "$defs", "definitions", "$id", "$anchor", "$dynamicAnchor")


def inline(schema: Schema) -> Node:
    """A reference that is recursive, or for which there is no room, stops at its type."""
    size = len(json.dumps(schema.document))
    # Types that refer to each other have more paths between them than any context could hold. So
    # each try has a number of references to follow in a row, and of characters to write.
    for depth, room in ((MAX_DEPTH, size + 64_000), (2, 8_000), (1, size + 8_000)):
        with suppress(OverflowError):
            return _written_out(schema, depth, room)
    return _written_out(schema, 0, float("inf"))


def _written_out(schema: Schema, depth: int, room: float) -> Node:
    def expand(node: Any, within: tuple[int, ...], level: int) -> Any:
        nonlocal room
        room -= 2 if isinstance(node, dict | list) else len(str(node))
        if room < 0 or level > MAX_DEPTH:
            raise OverflowError
        if isinstance(node, list):
            return [expand(item, within, level + 1) for item in node]
        if not isinstance(node, dict):
            return node
        own: Node = {}
        for key, value in node.items():
            if key in _DATA:
                room -= len(str(value))
                own[key] = value
            elif key in _SCHEMA_MAPS and isinstance(value, dict):
                room -= len(str(list(value)))
                # Ollama refuses `true` where a property's schema belongs.
                own[key] = {
                    name: {} if part is True else expand(part, within, level + 2)
                    for name, part in value.items()
                }
            elif key not in _DROPPED:
                room -= len(key) + 8
                own[key] = expand(value, within, level + 1)
        if isinstance(target := schema.target(node), dict):
            if id(target) not in within and len(within) <= depth:
                own = _merged(expand(target, (*within, id(target)), level + 1), own)
            elif "type" in target:
                room -= len('"type": "object", ')
                own = {"type": target["type"]} | own
        # Generators wrap a reference in `allOf` to describe it, and Ollama drops `allOf`.
        match own.get("allOf"):
            case [dict(only)]:
                del own["allOf"]
                return _merged(only, own)
        return own

    inlined: Node = expand(schema.document, (id(schema.document),), 0)
    return inlined


def _merged(base: Node, own: Node) -> Node:
    """Both apply, so the arguments of one must not hide those of the other."""
    merged = base | own
    match base.get("properties"), own.get("properties"):
        case dict(first), dict(second):
            merged["properties"] = first | second
    match base.get("required"), own.get("required"):
        case list(first_names), list(second_names):
            merged["required"] = first_names + [n for n in second_names if n not in first_names]
    return merged
