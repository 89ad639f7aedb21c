"""Keeps the rollups. New results are added. A maximum cannot be subtracted from, so after a
retraction the tool's day is forgotten and counted again.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from floor_contract.times import DAY
from floor_projections import tally
from floor_projections.folds import slices
from floor_projections.folds.dirt import Dirt
from floor_projections.items import key_of
from floor_projections.rules.runs import Slice
from floor_projections.tables import Key, fetch_each, find, in_thread, insert
from floor_projections.tally import SAMPLE, Tally
from floor_store.database import Connection

_COLUMNS = f"""
    position, slice,
    tool_key, tool, target_host, persona, tools_in_context, chunk_id, chunk_size, {SAMPLE}
"""
_ADDED = f"""
    SELECT added.* FROM unnest($1::bigint[], $2::bigint[], $3::bigint[])
        AS dirt (its_slice, since, upto), LATERAL (
        SELECT {_COLUMNS} FROM results
        WHERE slice = its_slice AND position BETWEEN since AND upto OFFSET 0
    ) AS added
"""
_DAYS = f"""
    SELECT DISTINCT its_tool, day, line, mode
    FROM unnest($1::bigint[], $2::bigint[]) AS dirt (its_slice, its_tool), LATERAL (
        SELECT time / {DAY} AS day FROM results WHERE slice = its_slice AND tool_key = its_tool
        OFFSET 0
    ) AS days, LATERAL (SELECT line, mode FROM slices WHERE id = its_slice OFFSET 0) AS run
"""
_OF_DAY = f"""
    SELECT found.* FROM unnest($1::bigint[], $2::int[], $3::bigint[], $4::text[])
        AS dirt (its_tool, its_day, its_line, its_mode), LATERAL (
        SELECT id FROM slices WHERE line = its_line AND mode = its_mode AND last_day >= its_day
            AND started_at / {DAY} <= its_day AND NOT retracted
        OFFSET 0
    ) AS run, LATERAL (
        SELECT {_COLUMNS} FROM results
        WHERE slice = run.id AND tool_key = its_tool AND time / {DAY} = its_day OFFSET 0
    ) AS found
"""
# Gives the tools' cells once for each day that is left.
_FORGET = """
    WITH cells AS (
        SELECT cell AS its_cell, gone FROM (
            SELECT key, range_agg(int4range(day, day + 1)) AS gone
            FROM unnest($1::bigint[], $2::int[]) AS asked (key, day) GROUP BY key
        ) AS tools, LATERAL (SELECT cell FROM cell_totals WHERE tool_key = key OFFSET 0) AS its
    ), days AS (
        DELETE FROM cell_days USING cells WHERE cell = its_cell AND day <@ gone
    ), emptied AS (
        DELETE FROM cell_cases USING cells WHERE cell = its_cell AND days <@ gone
    ), shortened AS (
        UPDATE cell_cases SET days = days - gone FROM cells
        WHERE cell = its_cell AND days && gone AND NOT days <@ gone
    ), totals AS (
        DELETE FROM cell_totals USING cells WHERE cell = its_cell RETURNING cell_totals.*, gone
    )
    SELECT cell, tool_key, repo, tool, target_host, model, mode, persona, tools_in_context,
        chunk_id, chunk_size, kept.tally
    FROM totals, LATERAL (
        SELECT tally FROM cell_days WHERE cell = totals.cell AND NOT day <@ gone OFFSET 0
    ) AS kept
"""
# Gives each of those days once for each cell that it still has.
_FORGET_SUMS = """
    WITH asked (its_key, its_day) AS (SELECT * FROM unnest($1::bigint[], $2::int[])),
    sums AS (
        DELETE FROM repo_days USING asked WHERE (key, day) = (its_key, its_day) RETURNING *
    )
    SELECT key, day, repo, model, mode, kept.tally FROM sums, LATERAL (
        SELECT cell AS its_cell FROM cell_totals
        WHERE repo = sums.repo AND model = sums.model AND mode = sums.mode OFFSET 0
    ) AS cells, LATERAL (
        SELECT tally FROM cell_days WHERE cell = its_cell AND day = sums.day OFFSET 0
    ) AS kept
"""
_CASES = """
    INSERT INTO cell_cases AS old
    SELECT cell, case_key, range_agg(int4range(day, day + 1))
    FROM unnest($1::bigint[], $2::bigint[], $3::int[]) AS ran (cell, case_key, day) GROUP BY 1, 2
    ON CONFLICT (cell, case_key) DO UPDATE SET days = old.days + excluded.days
    WHERE NOT old.days @> excluded.days
"""
_CHANGE = """
    UPDATE {} AS old SET (total, passed, last_seen, tally) = (a, b, c, d)
    FROM unnest($1::tid[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bytea[])
        AS new (at, a, b, c, d)
    WHERE old.ctid = at
"""
_KEYS = {"cell_totals": "cell", "cell_days": "cell, day", "repo_days": "key, day"}

Tallies = dict[Key, Tally]  # By the columns that come before the counts.


async def added(connection: Connection, dirt: Iterable[Dirt]) -> list[Any]:
    """The new results of these slices, for `add`."""
    asked = [(run, each.since, each.upto) for each in dirt for run in each.slices]
    return await fetch_each(connection, _ADDED, asked)


async def add(connection: Connection, rows: Sequence[Any]) -> None:
    runs = await slices.read(connection, {row[1] for row in rows})
    totals, days, sums, cases = await in_thread(connection, _count, rows, runs)
    known = await _merge(connection, "cell_totals", totals)
    await _merge(connection, "cell_days", days, [key for key in days if key[:1] in known])
    await _merge(connection, "repo_days", sums)
    await fetch_each(connection, _CASES, cases)


async def count_again(connection: Connection, dirt: Iterable[Dirt]) -> None:
    """None of these tools may have results that are yet to be counted."""
    retracted = [(run, each.tool_key) for each in dirt for run in each.slices]
    if not (days := await fetch_each(connection, _DAYS, retracted)):
        return
    kept = await fetch_each(connection, _FORGET, [row[:2] for row in days])
    await _merge(connection, "cell_totals", await in_thread(connection, _summed, kept))
    sums = {(key_of(line, mode), day) for _, day, line, mode in days}
    kept = await fetch_each(connection, _FORGET_SUMS, sums)
    await _merge(connection, "repo_days", await in_thread(connection, _summed, kept))
    await add(connection, await fetch_each(connection, _OF_DAY, days))


async def _merge(
    connection: Connection, table: str, new: Tallies, may_exist: Iterable[Key] | None = None
) -> Container[Key]:
    """Adds the tallies to the table's rows, and gives the keys of those that it had."""
    key = _KEYS[table]
    width = key.count(",") + 1
    asked = [names[:width] for names in (new if may_exist is None else may_exist)]
    old = {row[2:]: row[:2] for row in await find(connection, "ctid, tally", table, key, asked)}

    def rows() -> tuple[list[Key], list[Key]]:
        fresh, changed = [], []
        for names, its in new.items():
            if found := old.get(names[:width]):
                changed.append(found[:1] + _counts(tally.add(its, tally.decode(found[1]))))
            else:
                fresh.append(names + _counts(its))
        return fresh, changed

    fresh, changed = await in_thread(connection, rows)
    await insert(connection, table, fresh)
    await fetch_each(connection, _CHANGE.format(table), changed)
    return old


def _counts(its: Tally) -> Key:
    return its.total, its.passed, its.last_seen, tally.encode(its)


def _count(
    rows: Sequence[Any], runs: Mapping[int, Slice]
) -> tuple[Tallies, Tallies, Tallies, list[Key]]:
    by_cell: defaultdict[Key, list[Any]] = defaultdict(list)
    of_tool = {}
    for row in rows:
        if not (run := runs[row[1]]).retracted:
            by_cell[row[2:9]].append(row[9:])
            of_tool[row[2]] = run
    totals, days, cases = {}, {}, []
    by_repo: defaultdict[Key, defaultdict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for names, samples in by_cell.items():
        cell, run = key_of(*names), of_tool[names[0]]
        columns = cell, names[0], run.repo, *names[1:3], run.model, run.mode, *names[3:]
        totals[columns] = tally.count(samples)
        of_repo = by_repo[run.line, run.repo, run.model, run.mode]
        by_day = defaultdict(list)
        for sample in samples:
            by_day[sample[-2] // DAY].append(sample)
        for day, its in by_day.items():
            days[cell, day] = tally.count(its)
            of_repo[day] += its
        if run.mode == "ci":
            cases += [(cell, *ran) for ran in {(each[-1], each[-2] // DAY) for each in samples}]
    sums = {
        (key_of(line, mode), day, repo, model, mode): tally.count(samples)
        for (line, repo, model, mode), its_days in by_repo.items()
        for day, samples in its_days.items()
    }
    return totals, days, sums, cases


def _summed(rows: list[Any]) -> Tallies:
    sums: Tallies = defaultdict(Tally)
    for row in rows:
        tally.add(sums[row[:-1]], tally.decode(row[-1]))
    return sums
