"""Moves a schema's tables along the log. A record that breaks a fold is skipped, and noted."""

from collections.abc import Awaitable, Callable

import structlog

from floor_contract.event import EVENT_KIND
from floor_projections.decisions import read_rules
from floor_projections.engine.folding import fold, in_thread
from floor_projections.engine.redo import redo
from floor_projections.items import Batch, read_batch
from floor_projections.projection import AnyProjection
from floor_projections.registry import COUNTERS, OF_RECORDS, OF_RESULTS, VERSION
from floor_store.database import Connection, DatabaseAway, is_outage
from floor_store.read import Row, read_page
from floor_store.where import Where

BATCH = 15_000

log = structlog.get_logger()


async def advance(
    connection: Connection,
    schema: str,
    upto: int,
    at_hand: Callable[[int], Batch | None] = lambda position: None,
) -> int:
    """Folds one batch of the records up to `upto`, and gives the checkpoint's new position.

    `at_hand` may give the records that follow a position, to spare reading them from the log.
    """
    async with connection.transaction():
        # Held until commit, so that any number of processes may follow one log.
        row = await connection.fetchrow(
            f"SELECT version, position FROM {schema}.checkpoint FOR UPDATE"
        )
        assert row
        position: int = row["position"]
        if row["version"] != VERSION:
            raise DatabaseAway("another release has rebuilt the projections; run only that one")
        if position >= upto:
            return position
        handed = at_hand(position)
        if handed and not await _fault_in(_fold(connection, schema, handed)):
            position = handed.end
        else:
            where = Where().add("position > ?", position).add("position <= ?", upto)
            rows = await read_page(connection, where, BATCH)
            await _fold_or_halve(connection, schema, rows)
            position = rows[-1].position
        await connection.execute(f"UPDATE {schema}.checkpoint SET position = $1", position)
    return position


async def _fold_or_halve(connection: Connection, schema: str, rows: list[Row]) -> None:
    async def attempt(projections: list[AnyProjection]) -> None:
        await _fold(connection, schema, await in_thread(connection, read_batch, rows), projections)

    if not (fault := await _fault_in(attempt(OF_RESULTS))):
        return
    if half := len(rows) // 2:
        await _fold_or_halve(connection, schema, rows[:half])
        await _fold_or_halve(connection, schema, rows[half:])
        return
    position = rows[0].position
    log.error("record skipped by the projections", position=position, cause=fault)
    if rows[0].kind == EVENT_KIND:
        await _fault_in(attempt(COUNTERS))
    await connection.execute(f"INSERT INTO {schema}.skipped VALUES ($1, $2)", position, fault)


async def _fault_in(attempt: Awaitable[None]) -> str | None:
    """An outage is no record's fault, and is raised."""
    try:
        await attempt
    except Exception as error:
        if is_outage(error):
            raise
        return repr(error)[:500]
    return None


async def _fold(
    connection: Connection, schema: str, batch: Batch, of_results: list[AnyProjection] = OF_RESULTS
) -> None:
    async with connection.transaction():
        rules = await read_rules(connection, schema)
        await fold(connection, schema, of_results, rules.apply_to(batch.results))
        if batch.records:
            await fold(connection, schema, OF_RECORDS, batch.records)
            await redo(connection, schema, rules, batch.end)
