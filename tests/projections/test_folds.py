"""The pure folds, with no database."""

import json
import math
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.event_parsing import parse_event
from floor_contract.limits import MAX_COUNT
from floor_projections.engine.tables import create_sql
from floor_projections.folds.rollups import decode_tally
from floor_projections.items import batch_of
from floor_projections.projection import encode
from floor_projections.registry import VERSION
from floor_projections.tally import Tally, count, merged, stats
from tests.support.events import event


def tally_of(events):
    entries = [(n, parse_event(json.dumps(each).encode())) for n, each in enumerate(events, 1)]
    tally = Tally()
    for results in batch_of(entries).results:
        count(tally, results.samples)
    return tally


@given(st.lists(st.integers(0, 300) | st.integers(0, MAX_COUNT), min_size=1), st.integers(0, 30))
def test_percentiles_are_nearest_rank_within_two_percent_however_they_are_split(latencies, cut):
    events = [event(latency_ms=latency) for latency in latencies]
    whole = stats(merged([tally_of(events[:cut]), tally_of(events[cut:])]))
    assert whole == stats(tally_of(events))
    latency, ordered = whole["latency_ms"], sorted(latencies)
    assert latency.p50 == pytest.approx(ordered[math.ceil(len(ordered) / 2) - 1], rel=0.02)
    assert latency.p95 == pytest.approx(ordered[math.ceil(len(ordered) * 95 / 100) - 1], rel=0.02)
    assert (latency.max, latency.mean) == (ordered[-1], sum(ordered) / len(ordered))


def test_latencies_that_add_up_past_64_bits_can_be_stored():
    tally = tally_of([event(latency_ms=MAX_COUNT) for _ in range(3_000)])
    assert stats(decode_tally(encode(tally)))["latency_ms"].mean == MAX_COUNT


@pytest.mark.parametrize("distinct", [1, 1_000, 2_047, 2_048, 5_000, 12_000])
def test_cases_are_counted_exactly_to_a_thousand_and_within_a_tenth_beyond(distinct):
    events = [event(case_id=f"{distinct}-{number}") for number in range(distinct)]
    whole = stats(merged([tally_of(events[::2]), tally_of(events), tally_of(events[:9])]))
    assert whole["cases"] == pytest.approx(distinct, rel=0 if distinct <= 1_000 else 0.1)


def test_reruns_do_not_narrow_the_interval_by_case_but_each_wild_result_does():
    once = [event(case_id=case) for case in "abcd"]
    few, rerun = stats(tally_of(once)), stats(tally_of(once * 40))
    assert rerun["by_case_low"] == few["by_case_low"] == pytest.approx(0.51, abs=0.001)
    assert stats(tally_of([event(case_id="a", mode="wild")] * 3 + once))["cases"] == 7


def test_a_latency_that_stands_in_enters_no_figure():
    unmeasured = event(latency_ms=0, latency_unmeasured=True)
    assert stats(tally_of([unmeasured]))["latency_ms"].mean is None
    both = stats(tally_of([unmeasured, event(latency_ms=40)]))
    assert (both["total"], both["latency_ms"].mean, both["latency_ms"].p50) == (2, 40, 40)


def test_with_no_results_rates_are_null_and_not_zero():
    empty = stats(Tally())
    assert {empty[name] for name in empty if name.startswith("pass_rate")} == {None}
    assert empty["last_seen"] is None


def test_the_tables_change_only_with_their_version():
    """If this fails, raise `registry.VERSION`, so that servers rebuild, and then this digest."""
    assert (VERSION, sha256(create_sql("s").encode()).hexdigest()[:12]) == (4, "2b90e1ccca71")
