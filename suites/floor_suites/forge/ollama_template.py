"""Derives the Go template that Ollama needs from a model's own chat template.

Conversations of marked texts are rendered and cut at the marks. That leaves the head, and the
gap between each kind of turn and the next. They fill the «blanks» of `ollama.gotmpl`.
"""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from itertools import pairwise, product
from typing import Any

Render = Callable[[list[dict[str, Any]], list[dict[str, Any]] | None, bool], str]

_MARK = "Zq7"
_SYSTEM, _USER, _TEXT, _NAME, _ID = (_MARK + word for word in ("s", "u", "t", "n", "000000"))
_RESULT = f'{_MARK}"r'  # The quote shows whether the template writes a result as JSON.
_ARGUMENTS = {"a": _MARK, "b": [1, 2]}
_SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
_FUNCTION = {"name": _NAME, "description": _MARK, "parameters": _SCHEMA}
_TOOL = {"type": "function", "function": _FUNCTION}
_CALL = {"id": _ID, "type": "function", "function": {"name": _NAME, "arguments": _ARGUMENTS}}

# Each way in which a marked text may come out: its kind, and what fills that kind's blank.
_FORMS = {
    _SYSTEM: ("system", ""),
    _USER: ("user", ""),
    _TEXT: ("text", ""),
    _RESULT: ("result", "{{ .Content }}"),
    json.dumps(_RESULT): ("result", '{{ template "spaced" json .Content }}'),
    **{json.dumps(_TOOL, indent=n or None): ("tool", " " * n) for n in (0, 2, 4)},
    **{
        json.dumps({"name": _NAME, key: _ARGUMENTS}): ("call", key)
        for key in ("arguments", "parameters")
    },
}
_CUT = re.compile(f"({'|'.join(map(re.escape, _FORMS))})")

_NEEDED = ("user", "user text user call result call result text user", "user call result user")
# A template may refuse these, and Ollama will then refuse them too.
_OPTIONAL = ("user call call result result", "user user", "user call user", "user result")
_TEXT_BESIDE_CALL = "user text call result"


def go_template(render: Render) -> str | None:
    """The TEMPLATE of a Modelfile, safe between triple quotes; None if no faithful one is found."""
    beside = _TEXT in (_rendered(render, _TEXT_BESIDE_CALL.split(), None) or "")
    conversations = [*_NEEDED, *_OPTIONAL, *[_TEXT_BESIDE_CALL] * beside]
    found: dict[str, set[str]] = {}
    for system, tools, turns in product((0, 1), (0, 2), conversations):
        kinds = ["system"] * system + turns.split()
        prompt = _rendered(render, kinds, [_TOOL] * tools or None)
        if prompt is None and turns in _OPTIONAL:
            continue
        pieces = _CUT.split(prompt or "")
        gaps, forms = pieces[::2], [_FORMS[piece] for piece in pieces[1::2]]
        seen, start = [kind for kind, _ in forms], system + tools
        in_head = sorted(seen[:start]) == ["system"] * system + ["tool"] * tools
        if not in_head or seen[start:] != turns.split() or _MARK in "".join(gaps):
            return None
        head = " ".join(["head", *sorted(set(seen[:start]))]), _head(gaps, seen[:start])
        pairs = map(" then ".join, pairwise([*seen[start:], "end"]))
        for name, value in [head, *forms, *zip(pairs, gaps[start + 1 :], strict=True)]:
            found.setdefault(name, set()).add(value)
    if any(len(values) > 1 for values in found.values()):
        return None  # What it writes depends on more than the two neighbouring turns.
    return _assembled({name: value for name, (value,) in found.items()}, beside)


def _rendered(render: Render, kinds: list[str], tools: list[dict[str, Any]] | None) -> str | None:
    messages: list[dict[str, Any]] = []
    for last, kind in pairwise(["", *kinds]):
        if kind == "call":
            if last not in ("text", "call"):
                messages.append({"role": "assistant", "content": ""})
            messages[-1].setdefault("tool_calls", []).append(_CALL)
        elif kind == "result":
            messages.append({"role": "tool", "content": _RESULT, "tool_call_id": _ID})
        elif kind == "text":
            messages.append({"role": "assistant", "content": _TEXT})
        else:
            messages.append({"role": kind, "content": _USER if kind == "user" else _SYSTEM})
    try:
        return render(messages, tools, True)
    except Exception:  # A template is a program, and may refuse with any error.
        return None


def _head(gaps: list[str], kinds: list[str]) -> str:
    head = _literal(gaps[0])
    for (last, kind), gap in zip(pairwise(["", *kinds]), gaps[1:], strict=False):
        if kind == "system":
            head += "{{ .System }}" + _literal(gap)
        elif last != "tool":
            head += "{{ range $at, $_ := .Tools }}{{ if $at }}" + _literal(gap) + "{{ end }}"
        else:
            head += '{{ template "tool" .Function }}{{ end }}' + _literal(gap)
    return head


def _assembled(found: dict[str, str], text_beside_calls: bool) -> str | None:
    tag = found["user then call"].removeprefix(found["user then text"])
    if tag == found["user then call"] or "{" in tag or '"' in tag:
        return None  # Ollama would not know a call by its opening.
    gaps = "".join(
        f'{{{{- else if eq . "{name}" }}}}{_literal(gap)}\n'
        for name, gap in found.items()
        if " then " in name
    )
    blanks = found | {"tag": tag, "gaps": gaps, "text beside calls": json.dumps(text_beside_calls)}
    skeleton = files(__package__).joinpath("ollama.gotmpl").read_text("utf-8").strip()
    return re.sub("«(.+?)»", lambda blank: blanks[blank[1]], skeleton)


def _literal(text: str) -> str:
    """A Go string: a Modelfile drops what is unprintable, and ends at three quotes."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "{{ " + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted) + " }}"
