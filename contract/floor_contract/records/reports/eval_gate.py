"""The eval gate's report."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from floor_contract.records.reports.base import Report


class SacredCheck(Struct, frozen=True, kw_only=True):
    """One sacred category. `pass` is null where a file lacks it, so that nothing was checked."""

    passed: bool | None = field(name="pass")
    baseline: float | None
    candidate: float | None
    delta: float | None


class Delta(Struct, frozen=True, kw_only=True):
    """An aggregate metric or a session, in both files. `effect` is what it did to the verdict."""

    name: str
    scope: Literal["aggregate", "session"]
    baseline: float | None
    candidate: float | None
    delta: float | None
    effect: Literal["none", "warns", "rejects"]


class EvalGateReport(Report, frozen=True, kw_only=True):
    """`verdict` is a sentence that starts with PASSED or REJECTED."""

    suite: Literal["eval-gate"] = "eval-gate"
    passed: bool = field(name="pass")
    candidate_id: str
    rollback_model: str | None
    warnings: list[str]
    sacred_check: dict[str, SacredCheck]
    deltas: list[Delta]


def settle(report: EvalGateReport) -> EvalGateReport:
    """The report with a delta for each sacred category, and the effect of any that a file lacks."""
    listed = {delta.name for delta in report.deltas}
    absent = [
        Delta(name=name, scope="session", baseline=None, candidate=None, delta=None, effect="none")
        for name in report.sacred_check
        if name not in listed
    ]
    unchecked = {name for name, check in report.sacred_check.items() if check.passed is None}
    effect = "rejects" if "the gate is strict" in report.verdict else "warns"
    deltas = [
        replace(each, effect=effect) if each.effect == "none" and each.name in unchecked else each
        for each in [*report.deltas, *absent]
    ]
    return replace(report, deltas=deltas)
