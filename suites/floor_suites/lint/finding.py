"""One thing that `lint` found."""

from dataclasses import dataclass
from typing import Literal

from floor_suites.plugin.config import LintRule

_ERRORS = ("bad-name", "breaks-runtime")
_MOST_NAMES = 8


@dataclass(frozen=True)
class Finding:
    rule: LintRule
    severity: Literal["error", "warning"]
    tool: str | None
    path: str | None  # An argument of the tool, or the place of a case.
    message: str
    fix: str


def found(rule: LintRule, tool: str | None, path: str | None, message: str, fix: str) -> Finding:
    return Finding(rule, "error" if rule in _ERRORS else "warning", tool, path, message, fix)


def some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
