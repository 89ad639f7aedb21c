"""Reads the calls of a reply that is nothing but calls, as the common models write them."""

import re
from typing import Any

from floor_suites.repair import loose_json
from floor_suites.runtimes import ToolCall

# What Hermes, Qwen, Granite, Llama, LFM, Mistral, LM Studio and Phi put around a call.
_MARKS = re.compile(
    r"</?tool_calls?>|<\|/?(?:tool_call(?:_start|_end)?|python_tag|eom_id|eot_id)\|>"
    r"|\[(?:TOOL_CALLS|(?:END_)?TOOL_REQUEST)\]|functools(?=\[)"
)
_NAME = r"[A-Za-z_][A-Za-z0-9_.:/-]{0,200}+"
_FUNCTION = re.compile(rf"\s*+<function=({_NAME})>(.*?)</function>\s*+", re.S)
_PARAMETER = re.compile(r"\s*+<parameter=([^<>]++)>\n?(.*?)\n?</parameter>\s*+", re.S)
_KEY_AND_VALUE = re.compile(
    r"\s*+<arg_key>([^<>]++)</arg_key>\s*+<arg_value>(.*?)</arg_value>\s*+", re.S
)
_NAME_FIRST = re.compile(rf"({_NAME})(?:\[ARGS\]|\s*+(?=\{{|<arg_key>))(.*)", re.S)
_PYTHON = re.compile(rf"\s*+({_NAME})\(((?:{loose_json.STRING}|[^\"'()])*+)\)\s*+,?", re.S)
_ENDS_EARLY = re.compile(r"(<\|?tool_call(_start)?\|?>|\[(TOOL_CALLS|TOOL_REQUEST|ARGS)\])\Z")
_OPENS_A_VALUE = re.compile("<parameter=|<arg_key>|<arg_value>")
# The start of one of these notations, or as much of one as has come.
_OPENING = re.compile(
    rf"(?:```\w*+\s*+)?(?:{_MARKS.pattern}|<function=|\[?\s*+\{{|\[?\s*+{_NAME}[(]"
    rf"|\[?\s*+(?:{_NAME})?\Z|[<`][|`\w]{{0,20}}\Z)"
)


def may_be_a_call(text: str) -> bool:
    """Whether a reply that starts so could turn out to be one."""
    return bool(_OPENING.match(text.lstrip()))


def calls_in(text: str) -> list[ToolCall]:
    """None if anything else stands beside them."""
    if not may_be_a_call(text) or _ENDS_EARLY.search(text.rstrip()[-30:]):
        return []
    pieces = filter(None, map(loose_json.unfenced, _MARKS.split(loose_json.unfenced(text))))
    found = [_as_json(p) or _as_xml(p) or _as_python(p) or _name_first(p) for p in pieces]
    written = [call for calls in found for call in calls] if all(found) else []
    return [ToolCall(*call, id=f"call{number:05}") for number, call in enumerate(written)]


Written = list[tuple[str, Any]]


def _as_json(text: str) -> Written:
    value = loose_json.read(text)
    calls = []
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict):
            return []
        said = entry["function"] if isinstance(entry.get("function"), dict) else entry
        match [(key, said[key]) for key in sorted(said.keys() - {"id", "type"})]:
            case [("name", _), ("parameters", {"type": "object", "properties": _})]:
                return []  # The model repeats the tool's definition.
            case [("arguments", arguments), ("name", str(name))]:
                calls.append((name, arguments))
            case [("name", str(name)), ("parameters", arguments)]:
                calls.append((name, arguments))
            case _:
                return []
    return calls


def _as_xml(text: str) -> Written:
    calls = _tiled(_FUNCTION, text) or []
    return [(name, _tagged(_PARAMETER, body)) for name, body in calls]


def _name_first(text: str) -> Written:
    found = _NAME_FIRST.fullmatch(text)
    return [(found[1], _tagged(_KEY_AND_VALUE, found[2]))] if found else []


def _as_python(text: str) -> Written:
    """Keyword arguments become an object's members. Any other leaves text that is no JSON."""

    def members(arguments: str) -> str:
        colons = re.sub(f"({loose_json.STRING})|=", lambda found: found[1] or ":", arguments)
        return f"{{{colons}}}"

    listed = text[1:-1] if text[:1] + text[-1:] == "[]" else text
    calls = [
        (name, loose_json.read(members(each)))
        for name, each in _tiled(_PYTHON, listed.strip()) or []
    ]
    return calls if all(arguments is not None for _, arguments in calls) else []


def _tagged(member: re.Pattern[str], text: str) -> Any:
    """Arguments in tags, of which every value is text; else the text, which may be JSON."""
    pairs = _tiled(member, text.strip())
    values = {key: value for key, value in pairs or () if not _OPENS_A_VALUE.search(value)}
    if pairs is not None and len(values) == len(pairs):
        return values
    return text if (arguments := loose_json.read(text)) is None else arguments


def _tiled(pattern: re.Pattern[str], text: str) -> list[tuple[str, str]] | None:
    """The two groups of each match, if the matches make up the whole text."""
    pairs, at = [], 0
    while found := pattern.match(text, at):
        pairs.append((found[1], found[2]))
        at = found.end()
    return pairs if at == len(text) else None
