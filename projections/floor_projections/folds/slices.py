"""Keeps the runs: their counts, their standing, and their place in the order of commits."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from msgspec.structs import astuple

from floor_projections.folds.dirt import Cause, Dirt
from floor_projections.items import Batch, Sent
from floor_projections.rules import runs as rules
from floor_projections.rules.runs import Slice, least
from floor_projections.tables import Key, fetch_each, in_thread, save
from floor_store.database import Connection

_OF_RUNS = """
    SELECT slices.* FROM unnest($1::text[], $2::text[]) AS run (id, its_repo), LATERAL (
        SELECT * FROM slices WHERE run_id = run.id AND repo || '' = its_repo OFFSET 0
    ) AS slices
"""
# A commit with no time of its own goes after all that ran before it. So where either of two lacks
# a time, their first runs order them, and the order is still total.
_PLACES = """
    SELECT key, int8send(coalesce(commit_time, (
        SELECT commit_time FROM commits AS earlier
        WHERE repo = commits.repo AND commit_time IS NOT NULL AND first < commits.first
        ORDER BY commit_time DESC LIMIT 1
    ), 0)) || first FROM commits WHERE key = ANY($1)
"""
_UNDATED_SINCE = """
    SELECT key FROM unnest($1::text[], $2::bytea[]) AS dated (its_repo, since), LATERAL (
        SELECT key FROM commits WHERE repo = its_repo AND commit_time IS NULL AND first > since
        OFFSET 0
    ) AS undated
"""
# Senders that name no job may have several. So there, only a run that shares a case is the same
# job's, and it is looked for among the next 20.
_SUPERSEDED = """
    WITH open AS (
        SELECT unnest($4::bigint[]) AS id UNION
        SELECT run.id FROM unnest($1::bigint[], $2::bigint[], $3::bytea[])
            AS whole (its_line, its_series, its_place), LATERAL (
            SELECT id FROM slices WHERE on_line AND line = its_line AND series = its_series
                AND (superseded_by IS NULL OR superseded_by >= its_place)
                AND place < its_place AND place >= coalesce((
                    SELECT place FROM slices
                    WHERE is_whole AND series = its_series AND place < its_place
                    ORDER BY place DESC OFFSET 20 LIMIT 1
                ), '')
            OFFSET 0
        ) AS run
    )
    SELECT later.place, later.day, run.*
    FROM open, LATERAL (SELECT * FROM slices WHERE id = open.id OFFSET 0) AS run
    LEFT JOIN LATERAL (
        SELECT place, day FROM (
            SELECT id, place, day FROM slices
            WHERE is_whole AND series = run.series AND place > run.place
            ORDER BY place, first LIMIT 20
        ) AS later WHERE run.job <> '' OR EXISTS (
            SELECT case_key FROM results WHERE slice = run.id
            INTERSECT SELECT case_key FROM results WHERE slice = later.id
        ) LIMIT 1
    ) AS later ON true
    WHERE (later.place, later.day) IS DISTINCT FROM (run.superseded_by, run.superseded_on)
"""
_WITH_OTHER_JOBS = """
    SELECT its_line, its_series
    FROM unnest($1::bigint[], $2::bigint[]) AS job (its_line, its_series)
    WHERE its_series <> ANY(ARRAY[
        (SELECT series FROM slices WHERE on_line AND line = its_line ORDER BY series LIMIT 1),
        (SELECT series FROM slices WHERE on_line AND line = its_line ORDER BY series DESC LIMIT 1)
    ])
"""


class Change(NamedTuple):
    by_sent: dict[Sent, Slice]
    old: dict[int, Slice]


async def read(connection: Connection, ids: Iterable[int]) -> dict[int, Slice]:
    rows = await connection.fetch("SELECT * FROM slices WHERE id = ANY($1)", list(ids))
    return {row[0]: Slice(*row) for row in rows}


async def with_other_jobs(connection: Connection, jobs: Iterable[tuple[int, int]]) -> set[Any]:
    """Of these lines and series, those whose line has another job too."""
    return set(map(tuple, await fetch_each(connection, _WITH_OTHER_JOBS, jobs)))


async def fold(
    connection: Connection, batch: Batch, decided: Collection[str], rebranched: Collection[str]
) -> Change:
    """`decided` are the ids of runs that were retracted or restored; `rebranched` are repos."""
    change = Change({}, {})

    def note(rows: Iterable[Any]) -> None:
        for row in rows:
            if row[0] not in change.old:
                change.old[row[0]], change.by_sent[Sent(*row[1:9])] = Slice(*row), Slice(*row)

    note(await fetch_each(connection, _OF_RUNS, {each.sent[:2] for each in batch.results}))
    if decided or rebranched:
        sql = "SELECT * FROM slices WHERE run_id = ANY($1) UNION ALL "
        sql += "SELECT * FROM slices WHERE repo = ANY($2)"
        note(await connection.fetch(sql, list(decided), list(rebranched)))
        anew = [run.commit_key for run in change.old.values() if run.repo in rebranched]
        await connection.execute("DELETE FROM commits WHERE key = ANY($1)", anew)
    await in_thread(connection, _add, change, batch)
    await _judge(connection, change.by_sent.values())
    placed = [run for run in change.by_sent.values() if run.is_main and run.mode == "ci"]
    moved = await _save_commits(connection, placed)
    sql = "SELECT * FROM slices WHERE commit_key = ANY($1) AND place IS NOT NULL"
    note(await connection.fetch(sql, moved) if moved else ())
    keys = list({run.commit_key for run in change.by_sent.values()})
    places = dict(map(tuple, await connection.fetch(_PLACES, keys)))
    for run in change.by_sent.values():
        rules.put(run, places[run.commit_key] if run.is_main and run.mode == "ci" else None)
    old: dict[Key, Key] = {(run.id,): astuple(run) for run in change.old.values()}
    new: dict[Key, Key] = {(run.id,): astuple(run) for run in change.by_sent.values()}
    await save(connection, "slices", "id", old, new)
    return change


def _add(change: Change, batch: Batch) -> None:
    for results in batch.results:
        if results.sent not in change.by_sent:
            change.by_sent[results.sent] = rules.new_slice(results)
        rules.add(change.by_sent[results.sent], results)


async def _judge(connection: Connection, slices: Iterable[Slice]) -> None:
    jobs: defaultdict[tuple[str, str, str], list[Slice]] = defaultdict(list)
    for run in slices:
        jobs[run.run_id, run.repo, run.job].append(run)
    sql = "SELECT repo, branch FROM repos WHERE repo = ANY($1)"
    branches = dict(map(tuple, await connection.fetch(sql, list({key[1] for key in jobs}))))
    sql = "SELECT * FROM retractions WHERE run_id = ANY($1) ORDER BY rank"
    rows = await connection.fetch(sql, list({key[0] for key in jobs}))
    decisions = {row[:2]: row[2:4] for row in rows}
    for (run_id, repo, _), job in jobs.items():
        _, retracted = max(decisions.get((run_id, each), (b"", False)) for each in (repo, ""))
        rules.judge(job, retracted, branches.get(repo))


async def _save_commits(connection: Connection, slices: list[Slice]) -> list[int]:
    """Gives the commits that had a place before, and may now have another."""
    sql = "SELECT * FROM commits WHERE key = ANY($1)"
    rows = await connection.fetch(sql, list({run.commit_key for run in slices}))
    old: dict[Key, Key] = {row[:1]: tuple(row) for row in rows}
    new = dict(old)
    for run in slices:
        key = run.commit_key
        _, _, made, first, arrival = new.get((key,), (key, "", None, run.first, run.id))
        made = least(made, run.commit_time)
        new[key,] = key, run.repo, made, min(first, run.first), min(arrival, run.id)
    await save(connection, "commits", "key", old, new)
    changed = [row for key, row in new.items() if row != old.get(key)]
    dated = sorted([(row[1], row[3]) for row in changed if row[2] is not None], reverse=True)
    undated = await fetch_each(connection, _UNDATED_SINCE, dict(dated).items())
    return [row[0] for row in changed if row[:1] in old] + [row[0] for row in undated]


async def outdated(connection: Connection, batch: Batch, change: Change) -> list[Dirt]:
    """Finds which runs are now superseded, and gives the dirt of the results that were there."""
    dirt: list[Dirt] = []

    def note(cause: Cause, run: Slice, day: int | None) -> None:
        dirt.append(Dirt(run.repo, batch.after + 1, batch.end, cause, [run.id], run.total, day))

    wholes = set()
    stirred: dict[tuple[int, int], Slice] = {}
    for run in change.by_sent.values():
        old = change.old.get(run.id)
        is_on_line = run.on_line or bool(old and old.on_line)
        causes = _causes(old, run) if old else []
        for cause in causes:
            note(cause, run, run.day if is_on_line else None)
        wholes |= {(r.line, r.series, r.place) for r in (run, old) if r and r.is_whole}
        if is_on_line and (causes or not old):
            job = run.line, run.series
            stirred[job] = min(run, stirred.get(job, run), key=lambda each: each.day)
    for job in await with_other_jobs(connection, stirred):
        note("rival", stirred[job], stirred[job].day)

    if (own := [run.id for run in change.by_sent.values() if run.on_line]) or wholes:
        columns = list(zip(*wholes, strict=True)) or [()] * 3
        rows = await connection.fetch(_SUPERSEDED, *columns, own)
        await connection.executemany(
            "UPDATE slices SET superseded_by = $1, superseded_on = $2 WHERE id = $3",
            [row[:3] for row in rows],
        )
        for day, run in ((row[1], Slice(*row[2:])) for row in rows):
            if run.id <= batch.after and run.superseded_on != day:
                note("judged", run, least(run.superseded_on, day))
    return dirt


def _causes(old: Slice, new: Slice) -> list[Cause]:
    found: dict[Cause, bool] = {
        "retracted": old.retracted != new.retracted,
        "moved": old.place != new.place,
        "judged": (old.place is not None and old.retracted != new.retracted)
        or (new.on_line and (old.finished, old.first) != (new.finished, new.first)),
    }
    return [cause for cause, holds in found.items() if holds]
