"""What tells the floor that two cases ask the same, and that a case still expects the same.

Floors compare these across releases. To change either is to change every case of every user.
"""

import json
import math
import unicodedata
from hashlib import sha256
from typing import Any

from floor_suites.plugin.config import Case
from floor_suites.plugin.matching import operator
from floor_suites.plugin.toolbox import BoundCase, Step

_CLOSING = ".!?,;:\u3002\u3001\u061f\u0964"  # With the Chinese, Arabic and Hindi marks.


def prompt_hash(case: Case) -> str:
    """Only the user's words count, so that other tool results cannot make one prompt many."""
    said = list(map(_plain, case.users_turns))
    return _digest(said if said[1:] else said[0])


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(_CLOSING)


def expect_hash(test: BoundCase, latency_limit_ms: float | None) -> str:
    """The case's own tool goes unnamed, so that a renamed tool's cases expect the same."""
    case = test.case

    def call(step: Step) -> list[Any]:
        name = None if step.offer.name == test.entry.tool else step.offer.name
        return [name, step.expected if case.match_mode == "exact" else step.expected or None]

    steps = [{"$oneOf": list(map(call, (step, *step.also_right)))} for step in test.steps]
    calls = {"$unordered": steps} if test.is_parallel else steps
    limit = None if latency_limit_ms == math.inf else latency_limit_ms
    return _digest([calls, case.expect, case.match_mode, limit, case.permit_prose])


def _digest(value: Any) -> str:
    return sha256(json.dumps(_canonical(value)).encode()).hexdigest()[:32]


def _canonical(value: Any) -> Any:
    """One spelling for all that are graded alike."""
    if (name := operator(value)) in ("$oneOf", "$unordered"):
        return {name: sorted(map(_canonical, value[name]), key=json.dumps)}
    if isinstance(value, dict):
        return {key: _canonical(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_canonical, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
