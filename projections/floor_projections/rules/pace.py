"""How fast tools have become callable, beside how fast they must for a deadline."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from floor_contract.times import DAY, day_number


class Pace(Struct):
    deadline: date
    per_week: float | None  # null for a history of one day
    needed_per_week: float | None  # null once the deadline has passed with tools left
    behind: bool


def pace(callable_by_day: Sequence[int], total: int, deadline: date, now: int) -> Pace:
    days, days_left = len(callable_by_day) - 1, day_number(deadline) - now // DAY
    per_week = 7 * (callable_by_day[-1] - callable_by_day[0]) / days if days else None
    left = total - callable_by_day[-1]
    # On the day itself there is still that day.
    needed = None if left and days_left < 0 else 7 * left / max(days_left, 1)
    behind = left > 0 and (needed is None or (per_week or 0) < needed)
    return Pace(deadline, per_week, needed, behind)
