"""What every report has, and the ruling that a person makes on one."""

import os
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct, field

from floor_contract.event import Count, Name
from floor_contract.records.record import Reason
from floor_contract.times import format_time, now

REPORT_KIND: Final = "granite-floor.report.v1"
RULING_KIND: Final = "granite-floor.ruling.v1"

Decision = Literal["promote", "reforge"]
Score = Annotated[int, Meta(ge=1, le=5)]


class Judgement(Struct, frozen=True, kw_only=True):
    """What a person says of a report: reviews and a decision on a smoke, scores on a bench."""

    by: Name
    why: Reason
    passed: list[Name] = field(default_factory=list, name="pass")
    failed: list[Name] = field(default_factory=list, name="fail")
    format_issues: list[Name] = field(default_factory=list)
    decision: Decision | None = None
    scores: dict[Name, Score] = field(default_factory=dict)

    def said(self) -> dict[str, Any]:
        """These fields alone, to make one of the structs that add to them."""
        return {name: getattr(self, name) for name in Judgement.__struct_fields__}


class PostedRuling(Judgement, frozen=True, kw_only=True):
    """`seen` is how many rulings the report had when the person read it."""

    seen: Count | None = None


class Ruling(Judgement, frozen=True, kw_only=True):
    """The body of a ruling record."""

    report_id: Name


class RecordedRuling(Judgement, frozen=True, kw_only=True):
    """A ruling as its report lists it. `void` says why it, or its decision, does not count."""

    ruling_id: str
    at: str
    void: str | None = None


class Report(Struct, frozen=True, kw_only=True):
    """The fields that all suites share. A suite sends `rulings` empty, and the log fills it."""

    report_id: Name = field(default_factory=lambda: os.urandom(8).hex())
    report_version: Literal[1] = 1
    suite: str
    model: Name
    created_at: str = field(default_factory=lambda: format_time(now()))
    verdict: str
    rulings: list[RecordedRuling] = field(default_factory=list)
