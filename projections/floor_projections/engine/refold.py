"""When the rules change, folds again what they touch. A maximum or a streak cannot be undone."""

from collections import defaultdict

from floor_contract.times import DAY
from floor_projections.engine import tables
from floor_projections.engine.folding import Generation, Groups, fold
from floor_projections.engine.tables import AnyProjection, Changed, Changes
from floor_projections.folds.main_runs import MAIN_RUNS
from floor_projections.folds.rollups import DAYS, WHOLE_DAYS
from floor_projections.items import Rules, results_of
from floor_projections.projection import key_hash
from floor_projections.registry import BY_TOOL
from floor_projections.tally import merged
from floor_store.database import Connection
from floor_store.read import events_where, read_pages
from floor_store.where import Where


async def refold(connection: Connection, old: Rules, generation: Generation) -> None:
    """Brings tables that were folded by the `old` rules into line with the generation's own."""
    new = generation.rules
    tools: defaultdict[str, set[str]] = defaultdict(set)
    days: set[int] = set()
    for run_id in {
        run[0] for run in (old.retracted ^ new.retracted) | (old.restored ^ new.restored)
    }:
        where = events_where(run_id=run_id).add("position <= ?", generation.checkpoint.position)
        sql = f"SELECT DISTINCT repo, tool, recorded_at / {DAY} FROM floor.log WHERE {where}"
        for repo, tool, day in await connection.fetch(sql, *where.values):
            if old.is_retracted(run_id, repo) != new.is_retracted(run_id, repo):
                tools[repo].add(tool)
                days.add(day)
        await _refold(connection, generation, [MAIN_RUNS], Where().equal(run_id=run_id), where)
    for repo in {repo for repo, _ in old.branches ^ new.branches}:
        its = Where().equal(repo=repo)
        await _refold(connection, generation, [*BY_TOOL, MAIN_RUNS], its, its)
        tools.pop(repo, None)
    for repo, names in tools.items():
        those = Where().equal(repo=repo).add("tool = ANY(?)", names)
        await _refold(connection, generation, BY_TOOL, those, those)
    for day in days:
        await _add_up_day(connection, generation, day)


async def _refold(
    connection: Connection,
    generation: Generation,
    projections: list[AnyProjection],
    rows: Where,
    events: Where,
) -> None:
    """Replaces those rows with a fold of those events."""
    schema = generation.schema
    for projection in projections:
        sql = f"DELETE FROM {schema}.{projection.name} WHERE {rows}"
        await connection.execute(sql, *rows.values)
    events = events.copy().add("position <= ?", generation.checkpoint.position)
    events.always(f"position NOT IN (SELECT position FROM {schema}.skipped)")
    async for page in read_pages(connection, events):
        groups = Groups().add_results(projections, results_of(page, generation.rules))
        await _save(
            connection, generation, await fold(connection, generation, groups, page[-1].position)
        )


async def _add_up_day(connection: Connection, generation: Generation, day: int) -> None:
    schema, key = generation.schema, ", ".join(WHOLE_DAYS.key_columns)
    await connection.execute(f"DELETE FROM {schema}.{WHOLE_DAYS.name} WHERE day = $1", day)
    rows = await connection.fetch(
        f"SELECT array_agg(state), {key} FROM {schema}.{DAYS.name} WHERE day = $1 GROUP BY {key}",
        day,
    )
    sums = [
        Changed(key_hash(row[1:]), row[1:], merged(map(DAYS.decode, row[0])), True) for row in rows
    ]
    await _save(connection, generation, {WHOLE_DAYS: sums})


async def _save(connection: Connection, generation: Generation, changes: Changes) -> None:
    """The caller's transaction holds the checkpoint, so this cannot lose a race."""
    at = generation.checkpoint
    await tables.save(connection, generation.schema, changes, at, at.position)
