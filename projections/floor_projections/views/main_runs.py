"""Reads the main-line runs that a judgement needs, and none of the rest.

A run's roster is its set of cases. Of the runs that share a roster only the latest few can matter,
so these reads cost as much as the repo has had different rosters, however many runs it has had.
"""

from asyncio import to_thread
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from msgspec import msgpack

from floor_projections.folds.main_runs import MAIN_RUNS
from floor_projections.items import Case, Sample
from floor_projections.projection import key_hash
from floor_projections.rules.baselines import start_of
from floor_projections.rules.main_line import MainRun, Roster
from floor_store.database import Connection

_RUNS = MAIN_RUNS.table
_SAME_ROSTER = f"{_RUNS} WHERE repo = rosters.repo AND roster = rosters.roster"
_STATES_AT_ONCE = 25

_decode_samples = msgpack.Decoder(list[Sample]).decode


async def last_runs(
    connection: Connection, repo: str, model: str | None, most: int, since: int = 2**62
) -> list[MainRun]:
    """The repo's runs from that time on, and the last `most` of each roster before it."""
    picked = f"""
        (SELECT commit FROM {_SAME_ROSTER} AND latest < $2 ORDER BY latest DESC LIMIT $3)
        UNION ALL SELECT commit FROM {_SAME_ROSTER} AND latest >= $2
    """
    return await _read(connection, model, picked, repo, since.to_bytes(8), most)


async def runs_before(connection: Connection, head: MainRun, model: str) -> list[MainRun]:
    """The runs among which `head` finds its baselines, and those of its own commit."""
    own = await _read(connection, model, "SELECT $2::bigint", head.repo, head.commit)
    # The latest run from before the head's commit may be an old commit's, run again. Then any run
    # since that commit's first one outranks it.
    picked = f"""
        SELECT $2::bigint UNION ALL
        SELECT commit FROM {_SAME_ROSTER} AND (began < $3 OR first_position < $4)
        AND latest >= coalesce((
            SELECT latest FROM {_RUNS} WHERE commit = (
                SELECT commit FROM {_SAME_ROSTER} AND (began < $5 OR first_position < $6)
                ORDER BY latest DESC LIMIT 1
            ) ORDER BY latest LIMIT 1
        ), '')
    """
    values = (head.repo, head.commit, head.began, head.first_position, *start_of(head, own))
    return await _read(connection, model, picked, *values)


async def _read(
    connection: Connection, model: str | None, picked: str, *values: object
) -> list[MainRun]:
    """Every run, in order, of the commits that are `picked` for some roster of repo $1."""
    rows = await connection.fetch(
        f"""
        WITH RECURSIVE rosters (repo, roster) AS (
            SELECT $1::text COLLATE "C", -1::bigint
            UNION ALL
            SELECT repo, (
                SELECT min(roster) FROM {_RUNS}
                WHERE repo = rosters.repo AND roster > rosters.roster
            ) FROM rosters WHERE roster IS NOT NULL
        )
        SELECT run_id, repo, {", ".join(MAIN_RUNS.columns)} FROM {_RUNS}
        WHERE commit = ANY(ARRAY(SELECT picked.* FROM rosters, LATERAL ({picked}) AS picked))
        ORDER BY latest
        """,
        *values,
    )
    examples = {row["roster"]: key_hash(row[:2]) for row in rows}
    rosters = {
        roster: await to_thread(Roster, (s for s in samples if model in (None, s.case[0])))
        async for roster, samples in _samples(connection, {k: r for r, k in examples.items()})
    }
    return await to_thread(list, (main_run(row, rosters[row["roster"]], model) for row in rows))


def main_run(row: Any, roster: Roster, model: str | None) -> MainRun:
    """`row` has a run's key, and then its derived columns."""
    run_id, repo, _, commit, latest, began, position, is_full, met_plan, failed = row
    fails: dict[Case, list[Sample]] = {}
    for sample in _decode_samples(failed):
        if model in (None, sample.case[0]):
            fails.setdefault(sample.case, []).append(sample)
    return MainRun(run_id, repo, roster, commit, latest, began, position, is_full, met_plan, fails)


def samples_of(
    connection: Connection, runs: Iterable[MainRun]
) -> AsyncIterator[tuple[MainRun, Sequence[Sample]]]:
    return _samples(connection, {key_hash((run.run_id, run.repo)): run for run in runs})


async def _samples(
    connection: Connection, wanted: dict[bytes, Any]
) -> AsyncIterator[tuple[Any, Sequence[Sample]]]:
    """The results of the run with each key, beside the value that `wanted` has for it."""
    keys = list(wanted)
    for start in range(0, len(keys), _STATES_AT_ONCE):
        sql = f"SELECT key, state FROM {_RUNS} WHERE key = ANY($1)"
        for key, state in await connection.fetch(sql, keys[start : start + _STATES_AT_ONCE]):
            yield wanted[key], MAIN_RUNS.decode(state).samples
