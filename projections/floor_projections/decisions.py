"""Reads the rules that catalogs and retractions have laid down."""

from floor_projections.folds.retractions import RETRACTIONS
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


async def last_decided(connection: Connection, run_id: str, repos: list[str]) -> int:
    """When the run was last retracted or restored in one of these repos; 0 if never."""
    rows = await connection.fetch(
        f"SELECT state FROM {RETRACTIONS.table} "
        "WHERE run_id = $1 AND (repo IS NULL OR repo = ANY($2))",
        run_id,
        repos,
    )
    return max((RETRACTIONS.decode(row["state"]).order[0] for row in rows), default=0)
