"""The schemas that llama.cpp cannot make a grammar of.

It makes one grammar of all the tools on offer, so one such schema fails every request. What only
older builds fail on is a warning.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from floor_contract.calls.limits import children
from floor_suites.clipping import shown

_TYPES = ("string", "number", "integer", "boolean", "null", "array", "object")
# The keywords by which it tells a type that is not given, in its order.
_SIGNS = {
    "object": {"properties", "additionalProperties"},
    "array": {"items", "prefixItems"},
    "string": {"pattern", "minLength", "maxLength"},
}
_FORMATS = ("date", "time", "date-time", "uuid")
_MOST_REPEATS = 2_000
# A list that may be empty takes a few rules more. Beyond these counts, it is left unbounded.
_TOO_MANY_RULES = range(1_999, 2_002)
# The escapes that its grammars know, inside and outside of a character class.
_IN_CLASS, _OUTSIDE = 'tnrxuU"-\\[]', 'tnrxuU"-\\[]^$.(){}|*+?'
_TOKEN = re.compile(r"\[(?:\\.|[^\]\\])*\]?|\\.|\(\?:?|\{\d{0,9},?\d{0,9}\}|.", re.S)
_IN_THE_SERVER = "check that in the server, not in the schema"


class Break(NamedTuple):
    place: str
    problem: str
    fix: str
    is_current: bool = True


def breaks(schema: Any) -> Iterator[Break]:
    waiting, followed = [(schema, "")], set()
    for part, start in waiting:
        references: list[tuple[str, Any]] = []
        yield from _breaks(part, start, references)
        for place, reference in references:
            if (target := _target(schema, reference)) is None:
                fix = "put its target under $defs, with a plain name"
                yield Break(place, f"the $ref {shown(reference)}", fix)
            elif reference not in followed:
                followed.add(reference)
                waiting.append((target, reference[2:].replace("/", ".")))


def _target(node: Any, reference: Any) -> Any:
    """llama.cpp knows no anchors, and undoes no escapes."""
    if not str(reference).startswith("#/"):
        return None
    for step in reference[2:].split("/"):
        if isinstance(node, list):
            node = {str(index): item for index, item in enumerate(node)}
        node = node.get(step) if isinstance(node, dict) else None
    return node


def _breaks(node: Any, place: str, references: list[tuple[str, Any]]) -> Iterator[Break]:
    """It reads one aspect of a schema, and ignores the keywords of the others."""
    parts: list[tuple[Any, str]] = []
    if not isinstance(node, dict):
        yield Break(place, f"the schema {shown(node)}", "write {} for any value, or leave it out")
    elif "$ref" in node:
        references.append((place, node["$ref"]))
    elif key := next((key for key in ("oneOf", "anyOf", "const", "enum") if key in node), None):
        if key != "const" and not children(node[key]):
            yield Break(place, f"an empty {key}", "fill it, or leave it out")
        parts += [(part, place) for part in children(node[key]) if key.endswith("Of")]
    else:
        implied = [kind for kind, signs in _SIGNS.items() if signs & node.keys()][:1]
        kinds = children(node["type"]) or [node["type"]] if "type" in node else implied
        if unknown := [kind for kind in kinds if kind not in _TYPES]:
            yield Break(place, f"the type {shown(unknown[0])}", f"use one of {', '.join(_TYPES)}")
        if "object" in kinds:
            named = node["properties"] if isinstance(node.get("properties"), dict) else {}
            parts += [(part, f"{place}.{name}") for name, part in named.items()]
            if isinstance(others := node.get("additionalProperties"), dict):
                parts.append((others, f"{place}.*"))
        if "array" in kinds:
            items = node.get("items", node.get("prefixItems", {}))
            parts += [
                (part, f"{place}[]") for part in (items if isinstance(items, list) else [items])
            ]
            if not isinstance(items, list):
                yield from _of_counts(node, "Items", place, are_held=True)
        if "string" in kinds:
            pattern = node.get("pattern")
            is_free = not pattern and node.get("format") not in _FORMATS
            yield from _of_counts(node, "Length", place, are_held=is_free)
            if pattern and isinstance(pattern, str) and (flaw := _of_pattern(pattern)):
                yield Break(place, f"the pattern {shown(pattern, 60)} with {flaw[0]}", *flaw[1:])
        if "properties" not in node:
            parts += [(part, place) for part in children(node.get("allOf"))]
    for part, at in parts:
        yield from _breaks(part, at, references)


def _of_counts(node: dict[str, Any], of: str, place: str, *, are_held: bool) -> Iterator[Break]:
    for key in [key for key in (f"min{of}", f"max{of}") if key in node]:
        count, problem = node[key], f"{key} {shown(node[key])}"
        # It reads a count into 32 bits, and refuses it if that makes it negative.
        if type(count) is not int or count & 2**31:
            fix = "write a whole number under 2147483648, with no decimal point"
            yield Break(place, problem, fix)
        elif key == "maxItems" and count in _TOO_MANY_RULES and not node.get("minItems"):
            yield Break(place, problem, _IN_THE_SERVER)
        elif are_held and count >= _MOST_REPEATS:
            repeats = count - (of == "Items")  # The first item has no comma, and is written apart.
            yield Break(place, problem, _IN_THE_SERVER, "min" in key and repeats > _MOST_REPEATS)


def _of_pattern(pattern: str) -> tuple[str, str, bool] | None:
    """A current build takes any string in place of a pattern that is beyond it."""
    if not (pattern.startswith("^") and pattern.endswith("$")):
        return "no anchors", "start it with ^ and end it with $", False
    depth, previous, large = 0, "(", []
    for token in _TOKEN.findall(pattern[1:-1]):
        known = _IN_CLASS if token[0] == "[" else _OUTSIDE
        if unknown := [each for each in re.findall(r"\\(.)", token, re.S) if each not in known]:
            return (
                f"the escape \\{unknown[0]}",
                "write the characters out, as in [0-9] for \\d",
                False,
            )
        if token == "(?":
            return "a lookaround or a named group", _IN_THE_SERVER, False
        if token in ("^", "$", "]", "{", "}"):
            return f"a {token} inside", "escape it, or put anchors only at the ends", False
        depth += (token[0] == "(") - (token == ")")
        is_open = token == "\\" or (token[0] == "[" and not re.sub(r"\\.", "", token).endswith("]"))
        if depth < 0 or is_open or (token[0] in "*+?{" and previous[0] in "(|"):
            return f"a stray {token[0]}", "correct the pattern", True
        if token[0] == "{" and any(int(n) >= _MOST_REPEATS for n in re.findall(r"\d+", token)):
            large.append((int(token[1:-1].partition(",")[0] or 0) > _MOST_REPEATS, token))
        previous = token
    if depth:
        return "a stray (", "correct the pattern", True
    return (f"the count {max(large)[1]}", _IN_THE_SERVER, max(large)[0]) if large else None
