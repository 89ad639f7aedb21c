"""What a reply must look like. Only trailing white space is forgiven."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from floor_suites.files import Pattern, Strict


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Patterns = Annotated[list[Pattern], BeforeValidator(listed)]


class Checks(Strict):
    """`matches` and `absent` look at one line at a time; their `_across` twins span lines."""

    lines: Annotated[list[str], BeforeValidator(listed)] | None = None
    first_line: str | None = None
    last_line: str | None = None
    line_count: int | None = Field(default=None, ge=0)
    matches: Patterns = Field(default_factory=list)
    absent: Patterns = Field(default_factory=list)
    matches_across: Patterns = Field(default_factory=list)
    absent_across: Patterns = Field(default_factory=list)
    empty: bool | None = None

    @property
    def can_fail(self) -> bool:
        needs_a_line = self.first_line is not None or bool(self.matches or self.matches_across)
        return self.needs_the_end or self.empty is False or needs_a_line

    @property
    def needs_the_end(self) -> bool:
        """Whether text after the token limit could have changed a pass into a fail."""
        exact = (self.lines, self.last_line, self.line_count)
        return exact != (None, None, None) or bool(self.absent or self.absent_across or self.empty)


def lines_of(text: str) -> list[str]:
    trimmed = text.rstrip()
    return [line.rstrip() for line in trimmed.split("\n")] if trimmed else []


def problems(checks: Checks, reply: str, cut_off: bool = False) -> Iterator[str]:
    # An unfinished last line must not pass for a whole one: "MODE: MID" may have gone on.
    lines = lines_of(f"{reply}…" if cut_off and reply.rpartition("\n")[2].strip() else reply)
    if cut_off and checks.needs_the_end:
        yield "the reply was cut off at max_tokens, so its end could not be checked"
    if checks.lines is not None and lines != (wanted := lines_of("\n".join(checks.lines))):
        yield f"the reply must be exactly {_quoted(wanted)}"
    ends = (("first", checks.first_line, lines[:1]), ("last", checks.last_line, lines[-1:]))
    for end, line, found in ends:
        if line is not None and found != [line.rstrip()]:
            got = _quoted(found[0]) if found else "an empty reply"
            yield f"the {end} line must be {_quoted(line)}; got {got}"
    if checks.line_count not in (None, len(lines)):
        yield f"the number of lines must be {checks.line_count}; got {len(lines)}"
    if checks.empty not in (None, not lines):
        yield "the reply must be empty" if checks.empty else "the reply must not be empty"
    yield from _pattern_problems(checks.matches, checks.absent, lines)
    yield from _pattern_problems(checks.matches_across, checks.absent_across, ["\n".join(lines)])


def _pattern_problems(wanted: list[str], unwanted: list[str], texts: list[str]) -> Iterator[str]:
    for pattern in wanted:
        if not any(re.search(pattern, text, re.M) for text in texts):
            yield f"nothing matches {pattern}"
    for pattern in unwanted:
        if found := next(filter(None, (re.search(pattern, text, re.M) for text in texts)), None):
            yield f"{_quoted(found[0][:200])} matches {pattern}, which must be absent"


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value[:200], ensure_ascii=False)
