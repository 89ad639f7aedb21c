"""The pace, and where a model saturates."""

from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.statistics import wilson
from floor_contract.times import DAY, day_number
from floor_projections.rules.pace import pace
from floor_projections.rules.saturation import saturation


@pytest.mark.parametrize(
    ("history", "deadline", "expected"),
    [
        ([2, 3, 4], 29, (7, 1.5, False)),
        ([4, 4, 4], 29, (0, 1.5, True)),
        ([6, 5, 4], 1, (-7, 42, True)),
        ([4], 29, (None, 1.5, True)),
        ([9, 10], 29, (7, 0, False)),
    ],
)
def test_the_pace_of_ten_tools(history, deadline, expected):
    found = pace(history, 10, date(2027, 3, deadline), day_number(date(2027, 3, 1)) * DAY + 5)
    assert (found.per_week, found.needed_per_week, found.behind) == expected


def test_no_pace_meets_a_deadline_that_has_passed():
    late = day_number(date(2027, 3, 2)) * DAY
    found = [pace([0, done], 10, date(2027, 3, 1), late) for done in (9, 10)]
    assert [(each.needed_per_week, each.behind) for each in found] == [(None, True), (0, False)]


def judged(points):
    def point(passed, total):
        low, high = wilson(passed, total)
        counts = {"passed": passed, "total": total, "cases": total}
        return SimpleNamespace(by_case_low=low, by_case_high=high, **counts)

    found = saturation({size: point(*counts) for size, counts in points.items()})
    return found and (found.up_to, found.drops_at)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ({5: (40, 40), 10: (39, 40), 20: (16, 40)}, (10, 20)),
        ({5: (10, 10), 10: (10, 10), 20: (5, 10), 40: (5, 10)}, (10, 20)),
        ({5: (40, 40), 20: (16, 40), 25: (5, 5)}, (5, 20)),
        ({5: (40, 40), 10: (16, 40), 20: (99, 100)}, (20, None)),  # A dip, and no drop.
        ({5: (980, 1000), 10: (930, 1000)}, (10, None)),  # Sure, but small.
        ({5: (5, 5), 10: (3, 5)}, (10, None)),  # Large, but unsure.
        ({0: (40, 40), 10: (4, 40)}, None),
    ],
)
@given(single=st.dictionaries(st.sampled_from([1, 7, 15, 30]), st.sampled_from([(0, 1), (1, 1)])))
def test_single_results_neither_show_a_drop_nor_hide_one(points, expected, single):
    assert judged(points | single) == expected
