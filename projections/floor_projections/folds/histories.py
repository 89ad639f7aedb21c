"""Reads as much of the main line as a judgement needs, and none of the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from floor_projections.folds import slices
from floor_projections.items import time_of
from floor_projections.rules.cases import WINDOW, Result, is_enough
from floor_projections.rules.milestone import RunCount, left_out
from floor_projections.rules.runs import Slice
from floor_projections.tables import Key, fetch_each, in_thread
from floor_projections.tally import SAMPLE
from floor_store.database import Connection

# With ties, so that a commit's results come whole.
_LATEST = """
    SELECT number, found.* FROM unnest($1::bigint[], $2::bigint[], $3::bigint[])
        WITH ORDINALITY AS asked (its_case, its_series, most, number), LATERAL (
        SELECT slice, mark, position, category IS NULL, worth, prompt_hash FROM results
        WHERE case_key = its_case AND series = its_series AND place IS NOT NULL
        ORDER BY place DESC FETCH FIRST (most) ROWS WITH TIES
    ) AS found
"""
# A pass in an unfinished run does not count.
_COUNTED = """
    SELECT its_tool, found.* FROM unnest($1::bigint[], $2::bigint[]) AS asked (its_slice, its_tool),
    LATERAL (
        SELECT {} FROM results WHERE slice = its_slice AND tool_key = its_tool
            AND persona = coalesce($3, persona)
            AND (category IS NOT NULL OR (SELECT finished FROM slices WHERE id = its_slice))
        OFFSET 0
    ) AS found
"""
_JOBS_SINCE = """
    SELECT * FROM slices
    WHERE line = $1 AND mode = (SELECT 'ci') AND last_day > $2 AND day > $2 AND (SELECT on_line)
    UNION (
        SELECT * FROM slices
        WHERE on_line AND line = $1 AND day <= $2 AND finished AND scope = 'full'
        ORDER BY place DESC, first DESC LIMIT 1
    )
    UNION SELECT latest.* FROM unnest($3::bigint[]) AS its_series, LATERAL (
        SELECT * FROM slices WHERE on_line AND line = $1 AND series = its_series AND day <= $2
        ORDER BY place DESC, first DESC LIMIT 1
    ) AS latest
    ORDER BY place, first
"""


async def histories(
    connection: Connection,
    asked: Mapping[Key, tuple[int | None, int]],
    runs: dict[int, Slice],
    most_runs: int,
    without: str | None = None,
) -> dict[Key, list[Result]]:
    """Each case's last results in order, but for those of the run `without`.

    `asked` is by tool, case and series. It has the day from which the results must tell the case's
    story, and about how many are later than that. `runs` gains their runs.
    """
    found: dict[Key, list[Result]] = {}
    wanted = {key: WINDOW + 4 + later for key, (_, later) in asked.items()}

    def sort_out(rows: list[Any]) -> dict[Key, int]:
        keys, ranks = list(wanted), {run.id: run.rank for run in runs.values()}
        by_case: list[list[Any]] = [[] for _ in keys]
        for row in rows:
            by_case[row[0] - 1].append(row)
        short = {}
        for key, its in zip(keys, by_case, strict=True):
            found[key] = sorted(
                [
                    Result(ranks[number], mark, position, passed, worth, prompt, run)
                    for _, number, mark, position, passed, worth, prompt in its
                    if (run := runs[number]).on_line and run.run_id != without
                ]
            )
            if len(its) >= wanted[key] and not is_enough(found[key], asked[key][0], most_runs):
                short[key] = 4 * len(its)
        return short

    while wanted:
        rows = await fetch_each(connection, _LATEST, [(*k[1:], n) for k, n in wanted.items()])
        runs |= await slices.read(connection, {row[1] for row in rows} - runs.keys())
        wanted = await in_thread(connection, sort_out, rows)
    return found


async def counts_of(
    connection: Connection, pairs: Iterable[Key], persona: str | None, runs: Mapping[int, Slice]
) -> dict[Key, RunCount]:
    """Takes and gives pairs of a slice and a tool."""
    sql = _COUNTED.format("its_slice, array_agg(mark), count(*) FILTER (WHERE passed_raw)")
    return {
        (run, tool): RunCount(
            time_of(max(marks or [b""])),
            run,
            len(marks or ()),
            passed,
            runs[run].is_finished_and_full,
        )
        for tool, run, marks, passed in await fetch_each(connection, sql, pairs, persona)
    }


async def samples_of(
    connection: Connection, pairs: Iterable[Key], persona: str | None
) -> defaultdict[int, list[Any]]:
    """Takes pairs of a slice and a tool, and gives the results by tool."""
    found = defaultdict(list)
    for row in await fetch_each(connection, _COUNTED.format(SAMPLE), pairs, persona):
        found[row[0]].append(row[1:])
    return found


async def jobs_left_out(
    connection: Connection, lines: Mapping[int, tuple[int, set[int]]]
) -> dict[int, dict[int, frozenset[str]]]:
    """By line and day, from a given day on. `lines` has that day, and the series that matter."""
    jobs = [(line, series) for line, (_, its) in lines.items() for series in its]
    found = {}
    for line in {line for line, _ in await slices.with_other_jobs(connection, jobs)}:
        day, series = lines[line]
        runs = [Slice(*row) for row in await connection.fetch(_JOBS_SINCE, line, day, series)]
        days = {day, *(run.day for run in runs if run.day > day)}
        found[line] = {each: left_out(runs, each) for each in days}
    return found
