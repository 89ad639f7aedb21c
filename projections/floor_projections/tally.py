"""Counts that add up in any order, and the stats that a reply makes of them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Final, Literal

from msgspec import Struct, msgpack

from floor_contract.event import Event, FailCategory
from floor_contract.statistics import by_case
from floor_contract.times import format_time
from floor_projections.items import OTHER_RULES

_CARRY = 2**62  # A state holds 64-bit numbers, and 2,048 of the largest latency would not fit.
MOST_RULES = 32

# An importer's category may be only a stand-in, which must not be shown as the cause.
UNKNOWN_CAUSE: Final = "unknown-cause"
CauseName = FailCategory | Literal["unknown-cause"]

# The columns of `results` that `count` takes.
SAMPLE = "category, unknown_cause, passed_raw, passed_post_repair, rules, latency, time, case_key"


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
    rules: dict[str, int] = {}  # in how many results each repair rule fired


decode = msgpack.Decoder(Tally).decode
_encode = msgpack.Encoder().encode


def encode(tally: Tally) -> bytes:
    """Equal tallies give equal bytes, so that `verify` can compare them."""
    if tally.total > 1:
        tally.latencies = {key: tally.latencies[key] for key in sorted(tally.latencies)}
    if len(tally.categories) > 1:
        tally.categories = dict(sorted(tally.categories.items()))
        tally.unknown_cause = dict(sorted(tally.unknown_cause.items()))
    if tally.rules:
        tally.rules = _bounded(tally.rules)
    tally.latency_carries += tally.latency_sum // _CARRY
    tally.latency_sum %= _CARRY
    return _encode(tally)


def count(samples: Sequence[Any]) -> Tally:
    tally = Tally(total=len(samples))
    latencies = tally.latencies
    passed = raw = repaired = latency_sum = latency_max = last_seen = 0
    for category, unknown_cause, passed_raw, passed_post_repair, rules, latency, time, _ in samples:
        if category is None:
            passed += 1
        else:
            tally.categories[category] = tally.categories.get(category, 0) + 1
            if unknown_cause:
                tally.unknown_cause[category] = tally.unknown_cause.get(category, 0) + 1
        raw += passed_raw
        repaired += passed_post_repair
        if rules:
            _add(tally.rules, dict.fromkeys(rules, 1))
        if time > last_seen:
            last_seen = time
        if latency is not None:
            latency_sum += latency
            if latency > latency_max:
                latency_max = latency
            if latency >= 64:
                # The six leading bits name a bucket, whose middle is within 1/64 of all in it.
                shift = latency.bit_length() - 7
                latency = (latency >> shift | 1) << shift
            latencies[latency] = latencies.get(latency, 0) + 1
    tally.passed, tally.passed_raw, tally.passed_post_repair = passed, raw, repaired
    tally.latency_sum, tally.latency_max, tally.last_seen = latency_sum, latency_max, last_seen
    return tally


def add(whole: Tally, part: Tally) -> Tally:
    whole.total += part.total
    whole.passed += part.passed
    whole.passed_raw += part.passed_raw
    whole.passed_post_repair += part.passed_post_repair
    whole.last_seen = max(whole.last_seen, part.last_seen)
    whole.latency_max = max(whole.latency_max, part.latency_max)
    whole.latency_sum += part.latency_sum
    whole.latency_carries += part.latency_carries
    _add(whole.categories, part.categories)
    _add(whole.unknown_cause, part.unknown_cause)
    _add(whole.latencies, part.latencies)
    _add(whole.rules, part.rules)
    return whole


def _add(whole: dict[Any, int], part: dict[Any, int]) -> None:
    for key, number in part.items():
        whole[key] = whole.get(key, 0) + number


def _bounded(rules: dict[str, int]) -> dict[str, int]:
    """The commonest first. The shortest names stay, as any sum of parts then keeps the same."""
    named = sorted(rules.keys() - {OTHER_RULES}, key=lambda name: (len(name), name))
    kept = {name: rules[name] for name in named[:MOST_RULES]}
    if rest := sum(rules.values()) - sum(kept.values()):
        kept[OTHER_RULES] = rest
    return _commonest_first(kept)


def _commonest_first(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def cause_name(event: Event) -> CauseName | None:
    is_unknown = event.fail_category and event.fail_sub_category == UNKNOWN_CAUSE
    return UNKNOWN_CAUSE if is_unknown else event.fail_category


def _causes(tally: Tally) -> dict[str, int]:
    counts = {name: n - tally.unknown_cause.get(name, 0) for name, n in tally.categories.items()}
    counts[UNKNOWN_CAUSE] = sum(tally.unknown_cause.values())
    return _commonest_first({name: number for name, number in counts.items() if number})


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
    cases: int
    by_case_low: float | None
    by_case_high: float | None
    pass_rate_raw: float | None
    pass_rate_post_repair: float | None
    repair_rules: dict[str, int]
    causes: dict[str, int]
    fail_categories: dict[str, int]
    unknown_cause: int
    unknown_cause_categories: dict[str, int]
    latency_ms: Latency
    last_seen: str | None


def stats_of(samples: Sequence[Any], mode: str = "ci") -> dict[str, Any]:
    """Each `wild` result is a case of its own."""
    return stats(count(samples), len(samples if mode == "wild" else {row[-1] for row in samples}))


def stats(tally: Tally, cases: int) -> dict[str, Any]:
    """The fields of `Stats`, to make a row with."""
    total = tally.total
    by_case_low, by_case_high = by_case(tally.passed, total, cases) if total else (None, None)
    return {
        "total": total,
        "passed": tally.passed,
        "failed": total - tally.passed,
        "pass_rate": rate(tally.passed, total),
        "cases": cases,
        "by_case_low": by_case_low,
        "by_case_high": by_case_high,
        "pass_rate_raw": rate(tally.passed_raw, total),
        "pass_rate_post_repair": rate(tally.passed_post_repair, total),
        "repair_rules": _bounded(tally.rules) if tally.rules else {},
        "causes": _causes(tally) if tally.categories else {},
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
