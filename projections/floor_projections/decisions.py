"""Reads the rules that catalogs and retractions lay down, and finds the runs that they touch."""

from floor_projections.folds.retractions import RETRACTIONS
from floor_projections.folds.runs import RUNS
from floor_projections.items import Rules
from floor_projections.projection import LIVE
from floor_store.database import Connection


async def read_rules(connection: Connection, schema: str = LIVE) -> Rules:
    rows = await connection.fetch(f"SELECT run_id, repo, state FROM {schema}.retractions")
    standings = {(run_id, repo): RETRACTIONS.decode(state) for run_id, repo, state in rows}
    retracted: set[tuple[str, str | None]] = set()
    restored: set[tuple[str, str]] = set()
    for (run_id, repo), standing in standings.items():
        for_all = standings.get((run_id, None), standing)
        if standing.order < for_all.order:
            continue
        if standing.retracted:
            retracted.add((run_id, repo))
        elif for_all.retracted:
            restored.add((run_id, repo))
    branches = await connection.fetch(
        f"SELECT repo, branch FROM {schema}.catalogs WHERE branch NOT IN ('main', 'master')"
    )
    return Rules(
        frozenset(retracted), frozenset(restored), frozenset((row[0], row[1]) for row in branches)
    )


async def runs_touched(
    connection: Connection, schema: str, old: Rules, new: Rules
) -> set[tuple[str, str]]:
    """The id and repo of each run whose results count differently under the new rules."""
    table, touched = f"{schema}.{RUNS.name}", set()
    if named := (old.retracted ^ new.retracted) | (old.restored ^ new.restored):
        sql = f"SELECT run_id, repo FROM {table} WHERE run_id = ANY($1)"
        runs = await connection.fetch(sql, [run_id for run_id, _ in named])
        touched = {
            (run[0], run[1]) for run in runs if old.is_retracted(*run) != new.is_retracted(*run)
        }
    for repo, branch in old.branches ^ new.branches:
        sql = f"SELECT run_id FROM {table} WHERE ci AND repo = $1 AND $2 = ANY(branches)"
        touched |= {(run[0], repo) for run in await connection.fetch(sql, repo, branch)}
    return touched
