"""The tallies behind the rollups, and the version of the tables."""

import math
import re
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.limits import MAX_COUNT
from floor_projections.tables import SCHEMA, VERSION
from floor_projections.tally import Tally, add, count, decode, encode, stats
from tests.support.events import event


def tally_of(latencies):
    return count([(None, False, True, True, None, latency, 0, 0) for latency in latencies])


@given(st.lists(st.integers(0, 300) | st.integers(0, MAX_COUNT), min_size=1), st.integers(0, 30))
def test_percentiles_are_nearest_rank_within_two_percent_however_they_are_split(latencies, cut):
    whole = add(tally_of(latencies[cut:]), tally_of(latencies[:cut]))
    assert encode(whole) == encode(tally_of(latencies))
    latency, ordered = stats(whole, 1)["latency_ms"], sorted(latencies)
    assert latency.p50 == pytest.approx(ordered[math.ceil(len(ordered) / 2) - 1], rel=0.02)
    assert latency.p95 == pytest.approx(ordered[math.ceil(len(ordered) * 95 / 100) - 1], rel=0.02)
    assert (latency.max, latency.mean) == (ordered[-1], sum(ordered) / len(ordered))


def test_latencies_that_add_up_past_64_bits_can_be_stored():
    stored = encode(tally_of([MAX_COUNT] * 3_000))
    assert stats(decode(stored), 1)["latency_ms"].mean == MAX_COUNT


def stats_after(floor, repo, events):
    floor.send(each | {"repo": repo} for each in events)
    (row,) = floor.get("repos", repo=repo)["repos"]
    return row


def test_cases_are_counted_exactly_however_many_there_are(shared_floor, repo):
    for run, cases in enumerate([range(0, 2_500, 2), range(2_500), range(9)]):
        events = [event(run_id=f"r{run}", case_id=f"c{number}") for number in cases]
        row = stats_after(shared_floor, repo, events)
    assert (row["total"], row["cases"]) == (3_759, 2_500)


def test_reruns_do_not_narrow_the_interval_by_case_but_each_wild_result_does(shared_floor, repo):
    runs = [event(run_id=f"r{run}", case_id=case) for run in range(40) for case in "abcd"]
    few, rerun = stats_after(shared_floor, repo, runs[:4]), stats_after(shared_floor, repo, runs)
    assert rerun["by_case_low"] == few["by_case_low"] == pytest.approx(0.51, abs=0.001)
    wild = [event(run_id=f"w{run}", case_id="a", mode="wild") for run in range(3)]
    assert stats_after(shared_floor, repo, wild)["cases"] == 7


def test_a_latency_that_stands_in_enters_no_figure(shared_floor, repo):
    unmeasured = event(latency_ms=0, latency_unmeasured=True)
    assert stats_after(shared_floor, repo, [unmeasured])["latency_ms"]["mean"] is None
    both = stats_after(shared_floor, repo, [event(latency_ms=40)])
    assert (both["total"], both["latency_ms"]["mean"], both["latency_ms"]["p50"]) == (2, 40, 40)


def test_with_no_results_rates_are_null_and_not_zero():
    empty = stats(Tally(), 0)
    assert {empty[name] for name in empty if name.startswith("pass_rate")} == {None}
    assert empty["last_seen"] is None


def test_the_tables_change_only_with_their_version():
    """If this fails, raise `tables.VERSION`, so that servers rebuild, and then this digest."""
    statements = " ".join(re.sub("--.*", "", SCHEMA).split())
    assert (VERSION, sha256(statements.encode()).hexdigest()[:12]) == (8, "adde1ee61a27")
