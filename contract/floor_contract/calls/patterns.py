"""Regular expressions as ECMA-262 defines them, run by a JavaScript engine that can be stopped."""

import json
import re
from functools import lru_cache

import quickjs

from floor_contract.calls import limits

_MOST_BYTES = 64 * 1024 * 1024
# Servers written in Python, Rust or Go publish these spellings too.
_FOREIGN = {r"\A": "(?<![^])", r"\Z": "(?![^])", r"\z": "(?![^])", "(?P<": "(?<"}


def is_readable(pattern: str, flags: str = "") -> bool:
    return _expression(pattern, flags) is not None


def matches(pattern: str, text: str, flags: str = "") -> bool:
    """Whether a readable pattern matches anywhere in the text. Raises `Unchecked`."""
    try:
        return _run(f"{_expression(pattern, flags)}.test({json.dumps(text)})")
    except quickjs.JSException:
        raise limits.Unchecked(
            f"matching /{pattern}/ takes more than the limit of {limits.PATTERN_SECONDS:g} s and "
            f"{_MOST_BYTES >> 20} MB; rewrite it with no repetition inside a repetition"
        ) from None


@lru_cache(1_024)
def _expression(pattern: str, flags: str) -> str | None:
    """JavaScript for the pattern: in Unicode mode, unless only the older syntax allows it."""
    if leading := re.match(r"\(\?([ims]+)\)", pattern):
        pattern, flags = pattern[leading.end() :], flags + leading[1]
    source = re.sub(r"\\.|\(\?P<|\(\?P=(\w+)\)", _respelled, pattern)
    # The older syntax would take `\p{L}` for the letter p.
    for mode in ["u"] if "\\p" in source.lower() and "v" not in flags else ["u", ""]:
        arguments = json.dumps([source, "".join(set(flags + mode))])
        try:
            _run(expression := f"new RegExp(...{arguments})")
        except quickjs.JSException:
            continue
        return expression
    return None


def _respelled(found: re.Match[str]) -> str:
    if found[1]:
        return rf"\k<{found[1]}>"
    # Unicode mode refuses a needless backslash before punctuation.
    if re.fullmatch(r"\\[ -/:-@_`~]", found[0]):
        return rf"\x{ord(found[0][1]):02x}"
    return _FOREIGN.get(found[0], found[0])


def _run(script: str) -> bool:
    engine = quickjs.Context()  # One for each run, since threads cannot share one.
    engine.set_time_limit(limits.PATTERN_SECONDS)
    engine.set_memory_limit(_MOST_BYTES)
    return engine.eval(script) is True
