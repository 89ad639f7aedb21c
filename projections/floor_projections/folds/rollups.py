"""Tallies by every dimension that a rollup filters or groups by: for all time, and by day."""

from floor_projections.items import Result
from floor_projections.projection import Key, Projection
from floor_projections.tally import Tally, count

_DIMENSIONS = {
    "repo": "text",
    "tool": "text",
    "target_host": "text",
    "persona": "text",
    "mode": "text",
    "model": "text",
    "tools_in_context": "bigint",
    "chunk_id": "text",
    "chunk_size": "bigint",
}


class AllTime(Tally):
    judged: int = 0  # How many are on the main line. The milestone finds its tools by this.


def _all_time(result: Result) -> Key | None:
    if not result.counted:
        return None
    e = result.event
    context = (e.tools_in_context, e.chunk_id, e.chunk_size)
    return (e.repo, e.tool, e.target_host, e.persona, e.mode, e.model, *context)


def _by_day(result: Result) -> Key | None:
    key = _all_time(result)
    return key and (*key, result.day)


def _whole_day(result: Result) -> Key | None:
    e = result.event
    return (e.persona, e.mode, e.model, result.day) if result.counted else None


def _fold(tally: Tally, results: list[Result]) -> None:
    count(tally, [result.sample for result in results])


def _fold_all_time(state: AllTime, results: list[Result]) -> None:
    _fold(state, results)
    state.judged += sum([result.judged for result in results])


ALL_TIME = Projection(
    "all_time",
    _DIMENSIONS,
    _all_time,
    AllTime,
    _fold_all_time,
    columns={"judged": "bigint"},
    derive=lambda key, state: (state.judged,),
    indexes=["repo, tool"],
)

DAYS = Projection(
    "days", _DIMENSIONS | {"day": "int"}, _by_day, Tally, _fold, indexes=["repo, tool", "day"]
)

# The sum of `days` over all repos and tools, so that a trend of everything reads few rows.
WHOLE_DAYS = Projection(
    "whole_days",
    {"persona": "text", "mode": "text", "model": "text", "day": "int"},
    _whole_day,
    Tally,
    _fold,
)
