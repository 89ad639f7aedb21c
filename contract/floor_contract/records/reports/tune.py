"""The report of a search for better definitions, and the rule for its verdict."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Count, Name
from floor_contract.records.reports.base import Report
from floor_contract.statistics import SIGNIFICANT, mcnemar, pairs_to_settle

TuneVerdict = Literal["BETTER", "UNPROVEN", "NO_GAIN"]
_Case = TypeVar("_Case")


class Definition(Struct, frozen=True):
    """`arguments` has the descriptions of those that were changed."""

    name: str
    description: str
    arguments: dict[str, str]


class ToolChange(Struct, frozen=True):
    """`after` is null for a hidden tool. `fixed` and `broken` name cases that the search saw."""

    tool: str
    before: Definition
    after: Definition | None
    fixed: list[str]
    broken: list[str]


class Passes(Struct, frozen=True):
    total: Count
    before: Count
    after: Count


class HeldOut(Passes, frozen=True):
    fixed: Count
    broken: Count
    p_value: float


class TuneReport(Report, frozen=True, kw_only=True):
    suite: Literal["tune"] = "tune"
    verdict: TuneVerdict
    repo: Name | None = None
    changes: list[ToolChange]
    tuning: Passes
    held_out: HeldOut
    # With UNPROVEN: about how many held-out cases would settle it, were they to go as these did.
    cases_to_settle: Count | None = None


def passes_of(before: Mapping[_Case, bool], after: Mapping[_Case, bool]) -> Passes:
    """Each says whether a case passed. The cases are those of `before`."""
    return Passes(len(before), sum(before.values()), sum(after[case] for case in before))


def held_out_of(before: Mapping[_Case, bool], after: Mapping[_Case, bool]) -> HeldOut:
    passes = passes_of(before, after)
    fixed = sum(after[case] > before[case] for case in before)
    broken = sum(after[case] < before[case] for case in before)
    return HeldOut(passes.total, passes.before, passes.after, fixed, broken, mcnemar(broken, fixed))


def cases_to_settle(held: HeldOut) -> int | None:
    """None unless the gain is UNPROVEN."""
    is_open = verdict_of(held.fixed, held.broken) == "UNPROVEN"
    return pairs_to_settle(held.total, held.broken, held.fixed) if is_open else None


def verdict_of(fixed: int, broken: int) -> TuneVerdict:
    if fixed <= broken:
        return "NO_GAIN"
    return "BETTER" if mcnemar(broken, fixed) < SIGNIFICANT else "UNPROVEN"


def check_size(held: HeldOut) -> None:
    if not held.fixed + held.broken <= held.total <= 1_000_000:
        raise Refused("invalid", "held_out must count up to 1,000,000 cases in all", "held_out")


def check(report: TuneReport) -> None:
    check_size(held := report.held_out)
    if report.verdict != (earned := verdict_of(held.fixed, held.broken)):
        raise Refused("invalid", f"verdict must be {earned}, given held_out", "verdict")
