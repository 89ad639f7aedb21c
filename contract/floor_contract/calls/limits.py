"""How much work one check may take, and what is raised when it would take more."""

from typing import Any

from floor_contract.limits import MAX_DEPTH

# Seconds of processor time, so that a busy machine changes no answer.
PATTERN_SECONDS = 1.0
CHECK_SECONDS = 2.0
MAX_SCHEMA_VALUES = 50_000
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"


class Unchecked(ValueError):
    """A check was given up or cannot be made, so the call is neither right nor wrong."""


class UnreadablePattern(Unchecked):
    """The call has a value for a pattern that cannot be parsed."""


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in children(parent)]
    return any(isinstance(each, dict | list) for each in level)


def children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
