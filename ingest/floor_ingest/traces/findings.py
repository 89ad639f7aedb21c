"""What a worker finds in an export. It holds names and times, and none of a user's words."""

from collections import Counter
from typing import NamedTuple

from floor_contract.event import FailCategory
from floor_store.traces import SpanCounts


class BadSpan(Exception):
    """Its message is stored, and so must quote nothing from the span."""


class Fault(NamedTuple):
    category: FailCategory
    kind: str
    detail: str
    wrong_argument: str | None = None


class JudgedCall(NamedTuple):
    name: str
    fault: Fault | None
    fingerprint: bytes  # Of its trace, id, name and arguments. Another span may show it again.


class JudgedSpan(NamedTuple):
    service: str
    model: str
    id: str
    parent: str
    is_agents: bool
    start: int
    end: int
    offered: int
    calls: list[JudgedCall]


class Findings(NamedTuple):
    spans: list[JudgedSpan]
    bad: Counter[tuple[str, str]]  # By service and reason.
    counts: dict[str, SpanCounts]  # By service.
