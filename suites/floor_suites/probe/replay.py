"""Says a captured reply again: `{{NAME}}` as it was, or `{{NAME|HOW}}` tampered with."""

import re
from collections.abc import Callable, Collection, Mapping

NAME = r"[A-Za-z_][\w-]*"

_PLACEHOLDER = re.compile(rf"(\\?)\{{\{{\s*({NAME})\s*(?:\|\s*([^{{}}]*?)\s*)?\}}\}}")


def _cut(text: str) -> str:
    """Without its last line, or the second half of its only one."""
    return text.rpartition("\n")[0].rstrip() or text[: len(text) // 2]


def _changed(text: str) -> str:
    """With the middle line altered, so that the first and last still look right."""
    lines = text.split("\n")
    written = [number for number, line in enumerate(lines) if line.strip()]
    lines[written[len(written) // 2]] += " (changed)"
    return "\n".join(lines)


_WAYS: dict[str, Callable[[str], str]] = {
    "fenced": lambda text: f"```\n{text}\n```",
    "indented": lambda text: "\n".join(f"  {line}" for line in text.split("\n")),
    "cut": _cut,
    "changed": _changed,
    "halved": lambda text: text[: len(text) // 2],
}


def check(say: str, captured: Collection[str]) -> None:
    for escape, name, way in _PLACEHOLDER.findall(say):
        if not escape and name not in captured:
            raise ValueError(
                f"no earlier turn captures {name}; add `capture: {name}` to one, "
                "or put a backslash before the braces to send them as they are"
            )
        if not escape and way and way not in _WAYS:
            raise ValueError(f'a capture can be said {", ".join(_WAYS)}; got "{way}"')


def fill(say: str, captures: Mapping[str, str]) -> str:
    def replacement(found: re.Match[str]) -> str:
        escape, name, way = found.groups()
        if escape:
            return found[0][1:]
        return _WAYS[way](captures[name]) if way else captures[name]

    return _PLACEHOLDER.sub(replacement, say)
