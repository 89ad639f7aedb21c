"""Whether a model's pass rate drops as it is offered more tools."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct

from floor_contract.statistics import SIGNIFICANT, fisher
from floor_projections.tally import Stats

LEAST_CASES = 5  # A count with fewer neither shows a drop nor hides one.
_LEAST_DROP = 0.1  # A smaller one is not worth a cap on tools.


class ToolCountPoint(Stats, kw_only=True):
    tools_in_context: int


class Saturation(Struct):
    """The rate holds up to `up_to` tools. With no drop, that is the largest count judged."""

    up_to: int
    rate_up_to: float
    drops_at: int | None = None
    rate_beyond: float | None = None
    repo: str | None = None  # Whose sweep it is.
    model: str | None = None
    points: list[ToolCountPoint] = []  # Its rate at each count, over the cases that all have.


def saturation(by_count: Mapping[int, Stats]) -> Saturation | None:
    """Finds the first count from which the rate is well under what went before, beyond chance."""
    # With no tools to choose from, 0 is another task and no point on this curve.
    counts = sorted(n for n, point in by_count.items() if n and point.cases >= LEAST_CASES)
    points = [by_count[n] for n in counts]
    for index in range(1, len(points)):
        before, beyond = points[:index], points[index:]
        surest, low = max(before, key=lambda point: point.cases), _pooled(before) - _LEAST_DROP
        if (
            max(_pooled(beyond[:1]), _pooled(beyond)) <= low
            and not any((point.by_case_low or 0) > low for point in beyond)
            and _pooled(beyond[:1]) < _pooled([surest])
            and fisher(_by_case(surest), _by_case(beyond[0])) < SIGNIFICANT
        ):
            return Saturation(counts[index - 1], _pooled(before), counts[index], _pooled(beyond))
    return Saturation(counts[-1], _pooled(points)) if len(points) > 1 else None


def _by_case(point: Stats) -> tuple[int, int]:
    """Its passes and fails, scaled to its cases, since reruns are no evidence."""
    passed = round(point.cases * point.passed / point.total)
    return passed, point.cases - passed


def _pooled(points: Sequence[Stats]) -> float:
    """Weighted by cases, so that reruns at one count do not outweigh the others."""
    return fmean([p.passed / p.total for p in points], [p.cases for p in points])
