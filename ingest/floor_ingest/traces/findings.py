"""What a worker finds in an export. It holds names and times, and none of a user's words."""

from collections import Counter
from typing import NamedTuple

from floor_contract.event import FailCategory
from floor_contract.sighting import Sighting
from floor_store.traces import SpanCounts

CUT = "its tools or its reply are not valid JSON; is a limit on attributes cutting them?"


class BadSpan(Exception):
    """Its message is stored, and so must quote nothing from the span."""


class Fault(NamedTuple):
    category: FailCategory
    kind: str
    detail: str
    wrong_argument: str | None = None


class JudgedCall(NamedTuple):
    name: str  # Empty if the span does not say.
    fault: Fault | None
    sighting: Sighting


class JudgedSpan(NamedTuple):
    model: str
    is_agents: bool
    offered: int
    calls: list[JudgedCall]


class Findings(NamedTuple):
    spans: list[JudgedSpan]
    bad: Counter[tuple[str, str]]  # By service and reason.
    counts: dict[str, SpanCounts]  # By service.
