"""Counts that add up in any order, and the stats that a reply makes of them."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, TypeVar

from msgspec import Struct

from floor_contract.statistics import by_case, wilson
from floor_contract.times import format_time
from floor_projections.items import Sample

_CARRY = 2**62  # A state holds 64-bit numbers, and 2,048 of the largest latency would not fit.
KEPT_CASES = 2_048  # Past that many, their number is an estimate, typically within 2%.


class Tally(Struct, array_like=True, gc=False):
    total: int = 0
    passed: int = 0
    passed_raw: int = 0
    passed_post_repair: int = 0
    categories: dict[str, int] = {}
    unknown_cause: dict[str, int] = {}
    last_seen: int = 0
    latencies: dict[int, int] = {}  # how many, by the middle of their bucket
    latency_max: int = 0
    latency_sum: int = 0
    latency_carries: int = 0
    wild: int = 0
    cases: set[int] = set()  # The smallest hashes of its `ci` cases.


T = TypeVar("T", bound=Tally)


def count(tally: Tally, samples: list[Sample]) -> None:
    latencies = tally.latencies
    passed = raw = repaired = latency_sum = 0
    latency_max, last_seen = tally.latency_max, tally.last_seen
    for sample in samples:
        if (category := sample.category) is None:
            passed += 1
        else:
            tally.categories[category] = tally.categories.get(category, 0) + 1
            if sample.unknown_cause:
                tally.unknown_cause[category] = tally.unknown_cause.get(category, 0) + 1
        raw += sample.passed_raw
        repaired += sample.passed_post_repair
        if sample.is_wild:
            tally.wild += 1
        else:
            tally.cases.add(sample.case_hash)
        if sample.time > last_seen:
            last_seen = sample.time
        if (latency := sample.latency) is not None:
            latency_sum += latency
            if latency > latency_max:
                latency_max = latency
            if latency >= 64:
                # The six leading bits name a bucket, whose middle is within 1/64 of all in it.
                shift = latency.bit_length() - 7
                latency = (latency >> shift | 1) << shift
            latencies[latency] = latencies.get(latency, 0) + 1
    tally.total += len(samples)
    tally.passed += passed
    tally.passed_raw += raw
    tally.passed_post_repair += repaired
    tally.latency_max, tally.last_seen = latency_max, last_seen
    tally.latency_sum += latency_sum
    _bound(tally)


def merged(tallies: Iterable[T]) -> T:
    """Their sum. It is built in the first of them."""
    whole = next(rest := iter(tallies))
    for part in rest:
        add(whole, part)
    _bound(whole)
    return whole


def add(whole: Tally, part: Tally) -> None:
    """Only `merged` or `count` brings the sum back within its bounds."""
    whole.total += part.total
    whole.passed += part.passed
    whole.passed_raw += part.passed_raw
    whole.passed_post_repair += part.passed_post_repair
    whole.last_seen = max(whole.last_seen, part.last_seen)
    whole.latency_max = max(whole.latency_max, part.latency_max)
    whole.latency_sum += part.latency_sum
    whole.latency_carries += part.latency_carries
    whole.wild += part.wild
    whole.cases |= part.cases
    _add(whole.categories, part.categories)
    _add(whole.unknown_cause, part.unknown_cause)
    _add(whole.latencies, part.latencies)


def _bound(tally: Tally) -> None:
    if tally.latency_sum >= _CARRY:
        carries, tally.latency_sum = divmod(tally.latency_sum, _CARRY)
        tally.latency_carries += carries
    if len(tally.cases) > KEPT_CASES:
        tally.cases = set(sorted(tally.cases)[:KEPT_CASES])


def _cases(tally: Tally) -> int:
    """Hashes are spread evenly, so how small the kept ones are tells how many there were."""
    distinct = len(tally.cases)
    if distinct == KEPT_CASES:
        distinct = max(distinct, (distinct - 1) * 2**63 // max(tally.cases))
    return min(tally.total, distinct + tally.wild)


def _add(whole: dict[Any, int], part: dict[Any, int]) -> None:
    for key, number in part.items():
        whole[key] = whole.get(key, 0) + number


class Latency(Struct):
    """Percentiles are nearest-rank, within 2%."""

    mean: float | None = None
    p50: int | None = None
    p95: int | None = None
    max: int | None = None


class Stats(Struct, kw_only=True):
    """With no results, rates and latencies are null."""

    total: int
    passed: int
    failed: int
    pass_rate: float | None
    pass_rate_low: float | None
    pass_rate_high: float | None
    cases: int
    by_case_low: float | None
    by_case_high: float | None
    pass_rate_raw: float | None
    pass_rate_post_repair: float | None
    fail_categories: dict[str, int]
    unknown_cause: int
    unknown_cause_categories: dict[str, int]
    latency_ms: Latency
    last_seen: str | None


def stats(tally: Tally) -> dict[str, Any]:
    """The fields of `Stats`, to make a row with."""
    total, cases = tally.total, _cases(tally)
    low, high = wilson(tally.passed, total) if total else (None, None)
    by_case_low, by_case_high = by_case(tally.passed, total, cases) if total else (None, None)
    return {
        "total": total,
        "passed": tally.passed,
        "failed": total - tally.passed,
        "pass_rate": rate(tally.passed, total),
        "pass_rate_low": low,
        "pass_rate_high": high,
        "cases": cases,
        "by_case_low": by_case_low,
        "by_case_high": by_case_high,
        "pass_rate_raw": rate(tally.passed_raw, total),
        "pass_rate_post_repair": rate(tally.passed_post_repair, total),
        "fail_categories": dict(sorted(tally.categories.items())),
        "unknown_cause": sum(tally.unknown_cause.values()),
        "unknown_cause_categories": dict(sorted(tally.unknown_cause.items())),
        "latency_ms": _latency(tally),
        "last_seen": format_time(tally.last_seen) if total else None,
    }


def rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _latency(tally: Tally) -> Latency:
    if not tally.latencies:
        return Latency()
    buckets = sorted(tally.latencies)
    ranks = list(accumulate(map(tally.latencies.__getitem__, buckets)))
    measured = ranks[-1]

    def percentile(percent: int) -> int:
        rank = -(-measured * percent // 100)
        if rank == measured:
            return tally.latency_max
        return min(buckets[bisect_left(ranks, rank)], tally.latency_max)

    mean = (tally.latency_carries * _CARRY + tally.latency_sum) / measured
    return Latency(mean, percentile(50), percentile(95), tally.latency_max)
