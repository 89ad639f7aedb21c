"""What is said of one reply."""

from dataclasses import dataclass

from floor_contract.records.reports.bench import Unscored


@dataclass(frozen=True)
class Grade:
    """A score, or the reason why there is none. `fault` is the kind of a failure."""

    score: float | None = None
    unscored: Unscored | None = None
    fault: str | None = None
    detail: str | None = None
    lenient: bool | None = None


PASSED = Grade(1.0)


def failed(fault: str, detail: str) -> Grade:
    return Grade(0.0, fault=fault, detail=detail)
