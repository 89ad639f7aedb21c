"""Keeps the rollups. New results are added. A maximum cannot be subtracted from, so after a
retraction the tool's day is counted again, and its totals are summed again from its days.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from asyncpg import Range

from floor_contract.times import DAY
from floor_projections import tally
from floor_projections.folds.dirt import Dirt
from floor_projections.items import key_of
from floor_projections.tables import Key, fetch_each, in_thread, save
from floor_projections.tally import SAMPLE, Tally
from floor_store.database import Connection

_COLUMNS = f"tool_key, persona, tools_in_context, chunk_id, chunk_size, time / {DAY}, {SAMPLE}"
_ADDED = f"""
    SELECT added.* FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[])
        AS dirt (its_slice, its_tool, since, upto), LATERAL (
        SELECT {_COLUMNS} FROM results
        WHERE slice = its_slice AND tool_key = its_tool AND position BETWEEN since AND upto
            AND NOT (SELECT retracted FROM slices WHERE id = its_slice)
        OFFSET 0
    ) AS added
"""
_DAYS = f"""
    SELECT DISTINCT its_tool, day
    FROM unnest($1::bigint[], $2::bigint[]) AS dirt (its_slice, its_tool), LATERAL (
        SELECT time / {DAY} AS day FROM results WHERE slice = its_slice AND tool_key = its_tool
        OFFSET 0
    ) AS days
"""
_OF_DAY = f"""
    SELECT found.* FROM unnest($1::bigint[], $2::int[], $3::bigint[], $4::text[], $5::bigint[])
        AS dirt (its_tool, its_day, its_line, its_mode, upto), LATERAL (
        SELECT id FROM slices WHERE line = its_line AND mode = its_mode AND last_day >= its_day
            AND started_at / {DAY} <= its_day AND NOT retracted
        OFFSET 0
    ) AS run, LATERAL (
        SELECT {_COLUMNS} FROM results
        WHERE slice = run.id AND tool_key = its_tool AND position <= upto AND time / {DAY} = its_day
        OFFSET 0
    ) AS found
"""
_OF_REPO = """
    SELECT asked.*, tally FROM unnest($1::text[], $2::text[], $3::text[], $4::int[])
        AS asked (its_repo, its_model, its_mode, its_day), LATERAL (
        SELECT cell AS its_cell FROM cell_totals
        WHERE repo = its_repo AND model = its_model AND mode = its_mode OFFSET 0
    ) AS cells, LATERAL (
        SELECT tally FROM cell_days WHERE cell = its_cell AND day = its_day OFFSET 0
    ) AS days
"""
_BY_PAIR = """
    SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS pair (one, other), LATERAL (
        SELECT * FROM {} WHERE ({}) = (one, other) OFFSET 0
    ) AS found
"""


class _Cells:
    """Rows of the three tables by their keys: as they are stored, and as they are to be."""

    def __init__(self) -> None:
        self.names: dict[int, Key] = {}
        self.totals: defaultdict[int, Tally] = defaultdict(Tally)
        self.days: dict[Key, Tally] = {}
        self.cases: defaultdict[Key, set[int]] = defaultdict(set)

    def count(self, rows: Iterable[Any], tools: dict[int, Dirt]) -> None:
        groups: defaultdict[Key, list[Any]] = defaultdict(list)
        for row in rows:
            groups[row[:6]].append(row[6:])
        cells: defaultdict[int, list[Any]] = defaultdict(list)
        for key, samples in groups.items():
            cell, day, of = key_of(*key[:5]), key[5], tools[key[0]]
            if cell not in self.names:
                names = of.repo, of.tool, of.target_host, of.model, of.mode
                self.names[cell] = cell, key[0], *names, *key[1:5]
            self.days[cell, day] = tally.count(samples)
            cells[cell] += samples
            for sample in samples if of.mode == "ci" else ():
                self.cases[cell, sample[-1]].add(day)
        self.totals.update((cell, tally.count(samples)) for cell, samples in cells.items())

    def add(self, totals: Iterable[Any], days: Iterable[Any], cases: Iterable[Any]) -> None:
        for row in totals:
            tally.add(self.totals[row[0]], tally.decode(row[-1]))
        for row in days:
            tally.add(self.days.setdefault(row[:2], Tally()), tally.decode(row[-1]))
        for row in cases:
            self.cases[row[:2]].update(days_in(row[2]))

    def rows(self) -> list[dict[Key, Key]]:
        return [
            {
                (cell,): (*self.names[cell], t.total, t.passed, t.last_seen, tally.encode(t))
                for cell, t in self.totals.items()
            },
            {key: (*key, t.total, t.passed, tally.encode(t)) for key, t in self.days.items()},
            {key: (*key, _ranges(days)) for key, days in self.cases.items() if days},
        ]


async def refresh(connection: Connection, dirt: list[Dirt]) -> None:
    tools = {each.tool_key or 0: each for each in sorted(dirt, key=lambda each: each.upto)}
    added = [
        (run, each.tool_key, each.since, each.upto)
        for each in dirt
        if each.cause == "added"
        for run in each.slices
    ]
    if rows := await fetch_each(connection, _ADDED, added):
        await _add(connection, rows, tools)
    retracted = {(each.slices[0], each.tool_key) for each in dirt if each.cause == "retracted"}
    if days := await fetch_each(connection, _DAYS, retracted):
        await _count_again(connection, set(map(tuple, days)), tools)


async def _add(connection: Connection, rows: list[Any], tools: dict[int, Dirt]) -> None:
    cells = _Cells()
    await in_thread(connection, cells.count, rows, tools)
    parts = [(*cells.names[cell], day, its) for (cell, day), its in cells.days.items()]
    await _sum_repos(connection, [(p[2], *p[5:7], *p[-2:]) for p in parts])
    sql = "SELECT * FROM cell_totals WHERE cell = ANY($1)"
    known = {row[0]: row for row in await connection.fetch(sql, list(cells.totals))}
    old = [list(known.values())]
    for table, column, keys in (
        ("cell_days", "cell, day", cells.days),
        ("cell_cases", "cell, case_key", cells.cases),
    ):
        pairs = [key for key in keys if key[0] in known]
        old.append(await fetch_each(connection, _BY_PAIR.format(table, column), pairs))
    await in_thread(connection, cells.add, *old)
    await _save(connection, cells, old)


async def _count_again(connection: Connection, days: set[Key], tools: dict[int, Dirt]) -> None:
    """It counts up to the tool's last `upto`, since later results are still to be added."""
    asked = [
        (key, day, key_of(of.repo, of.model), of.mode, of.upto)
        for key, day in days
        for of in [tools[key]]
    ]
    cells = _Cells()
    await in_thread(connection, cells.count, await fetch_each(connection, _OF_DAY, asked), tools)
    sql = "SELECT * FROM cell_totals WHERE tool_key = ANY($1)"
    old = [await connection.fetch(sql, list({key for key, _ in days}))]
    tool_of = {row[0]: row[1] for row in old[0]}
    for table in ("cell_days", "cell_cases"):
        old.append(
            await connection.fetch(f"SELECT * FROM {table} WHERE cell = ANY($1)", [*tool_of])
        )

    def keep_other_days() -> None:
        cells.names.update((row[0], row[:-4]) for row in old[0])
        kept = [row for row in old[1] if (tool_of[row[0]], row[1]) not in days]
        cells.add(kept, kept, ())
        for cell, case, ranges in old[2]:
            cells.cases[cell, case].update(
                day for day in days_in(ranges) if (tool_of[cell], day) not in days
            )

    await in_thread(connection, keep_other_days)
    await _save(connection, cells, old)
    anew = {(of.repo, of.model, of.mode, day) for key, day in days for of in [tools[key]]}
    rows = await fetch_each(connection, _OF_REPO, anew)
    await _sum_repos(connection, [(*row[:4], tally.decode(row[4])) for row in rows], anew)


async def _sum_repos(connection: Connection, parts: list[Key], anew: Iterable[Key] = ()) -> None:
    """Adds tallies to the repo, model, mode and day that precede them. Those `anew` start empty."""
    sums: defaultdict[Key, Tally] = defaultdict(Tally)
    await in_thread(connection, list, (tally.add(sums[part[:4]], part[4]) for part in parts))
    keys = {(key_of(*each[:3]), each[3]): each for each in (*sums, *anew)}
    old = await fetch_each(connection, _BY_PAIR.format("repo_days", "key, day"), keys)
    for row in () if anew else old:
        tally.add(sums[keys[row[:2]]], tally.decode(row[-1]))
    new = {key: (*key, *of[:3], tally.encode(sums[of])) for key, of in keys.items() if of in sums}
    await save(connection, "repo_days", "key, day", {row[:2]: tuple(row) for row in old}, new)


async def _save(connection: Connection, cells: _Cells, old: list[list[Any]]) -> None:
    keys = {"cell_totals": "cell", "cell_days": "cell, day", "cell_cases": "cell, case_key"}
    new = await in_thread(connection, cells.rows)
    for (table, key), before, after in zip(keys.items(), old, new, strict=True):
        stored = {row[: key.count(",") + 1]: tuple(row) for row in before}
        await save(connection, table, key, stored, after)


def days_in(ranges: Iterable[Any]) -> Iterable[int]:
    return (day for each in ranges for day in range(each.lower, each.upper))


def _ranges(days: set[int]) -> list[Any]:
    firsts = sorted([day for day in days if day - 1 not in days])
    ends = sorted([day + 1 for day in days if day + 1 not in days])
    return list(map(Range, firsts, ends))
