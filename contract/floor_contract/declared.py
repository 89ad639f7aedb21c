"""The fields that a sender declares, whose names were once free for any use.

A wrong value is rejected in what is new. In what an earlier release may have accepted, which is the
log, an export, a spool and the gateway's queue, it is kept and read as absent.
"""

from functools import lru_cache
from typing import Any

import msgspec

from floor_contract.event import Event
from floor_contract.text import storable
from floor_contract.times import parse_time

DECLARED = (
    *("job", "commit_time", "prompt_hash", "expect_hash"),
    *("case_source", "expect", "called_tool", "wrong_argument", "curable", "tags"),
)
UNNAMED_TOOL = "[redacted]"
"""Stands for the tool that a pass called instead, so that the pass still proves nothing."""


def without_misfits(fields: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in fields.items() if key not in DECLARED or _fits(key, value)}
    if fields.get("outcome") == "pass" and fields.get("called_tool") and "called_tool" not in kept:
        kept["called_tool"] = UNNAMED_TOOL
    return kept


@lru_cache(maxsize=64)  # All of a run's events give the same one.
def is_commit_time(text: str | None) -> bool:
    return text is None or parse_time(text) is not None


def _fits(name: str, value: Any) -> bool:
    value = storable(value) if isinstance(value, str) else value
    try:
        msgspec.convert(value, Event.__annotations__[name])
    except msgspec.ValidationError:
        return False
    return name != "commit_time" or is_commit_time(value)
