"""The schemas that llama.cpp cannot make a grammar of.

It makes one grammar of all the tools on offer. Depending on its version, one such schema makes it
refuse the request, or leaves some or all of the call unconstrained.
"""

import re
from collections.abc import Iterator
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.clipping import shown
from floor_suites.lint.finding import Finding, found

_TYPES = ("string", "number", "integer", "boolean", "null", "array", "object")
_MOST_REPEATS = 1_999
# The escapes that its grammars know, inside and outside of a character class.
_IN_CLASS, _OUTSIDE = "tnrxu\\[]", "tnrxu\\[]^$.(){}|*+?"
_TOKEN = re.compile(r"\[(?:\\.|[^\]\\])*\]|\\.|\(\?<?[=!]|\{[\d,]{4,20}\}", re.S)

Break = tuple[str, str, str]  # Its place, the problem, and the fix.


def breaks_runtime(tool: str, schema: Any) -> Iterator[Finding]:
    for place, problem, fix in _breaks(schema, ""):
        message = f"llama.cpp cannot make a grammar of {problem}, which can fail every request"
        yield found("breaks-runtime", tool, place.removeprefix(".") or None, message, fix)


def _breaks(node: Any, place: str) -> Iterator[Break]:
    if not isinstance(node, dict):
        yield place, f"the schema {shown(node)}", "write {} for any value, or leave it out"
        return
    kinds = children(node.get("type")) or [node.get("type", "string")]
    if unknown := [kind for kind in kinds if kind not in _TYPES]:
        yield place, f"the type {shown(unknown[0])}", f"use one of {', '.join(_TYPES)}"
    if "$ref" in node and not str(node["$ref"]).startswith("#/"):
        yield place, f"the $ref {shown(node['$ref'])}", "put its target under $defs"
    if "enum" in node and not children(node["enum"]):
        yield place, "an enum with no values", "list them, or leave the enum out"
    if "enum" in node or "const" in node:  # It reads nothing else of such a schema.
        return
    if "string" in kinds and isinstance(pattern := node.get("pattern"), str):
        for problem, fix in _of_pattern(pattern):
            yield place, f"the pattern {shown(pattern, 60)} with {problem}", fix
            break
    for key in ("minLength", "maxLength", "minItems", "maxItems"):
        if isinstance(node.get(key), int) and node[key] > _MOST_REPEATS:
            yield place, f"{key} {node[key]}", "check that limit in the server, not in the schema"
    for key, prefix in (("properties", place), ("$defs", "$defs"), ("definitions", "definitions")):
        for name, part in node[key].items() if isinstance(node.get(key), dict) else ():
            yield from _breaks(part, f"{prefix}.{name}")
    for items in [node[key] for key in ("items", "prefixItems") if key in node]:
        for part in items if isinstance(items, list) else [items]:
            yield from _breaks(part, f"{place}[]")
    for part in [each for key in ("anyOf", "oneOf", "allOf") for each in children(node.get(key))]:
        yield from _breaks(part, place)
    if isinstance(others := node.get("additionalProperties"), dict):
        yield from _breaks(others, f"{place}.*")


def _of_pattern(pattern: str) -> Iterator[tuple[str, str]]:
    if not (pattern.startswith("^") and pattern.endswith("$")):
        yield "no anchors", "start it with ^ and end it with $"
    for token in _TOKEN.findall(pattern):
        known = _IN_CLASS if token[0] == "[" else _OUTSIDE
        for escaped in re.findall(r"\\(.)", token, re.S):
            if escaped not in known:
                yield f"the escape \\{escaped}", "write the characters out, as in [0-9] for \\d"
        if token[0] == "(":
            yield "a lookaround", "check that part in the server, not in the pattern"
        if token[0] == "{" and any(int(n) > _MOST_REPEATS for n in re.findall(r"\d+", token)):
            yield f"the count {token}", "use + or *, and check the length in the server"
