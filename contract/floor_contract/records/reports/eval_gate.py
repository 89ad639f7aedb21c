"""The eval gate's report."""

from typing import Literal

from msgspec import Struct, field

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
