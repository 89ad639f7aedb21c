"""Moves a schema's tables along the log. A record that breaks a fold is skipped, and noted."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

import structlog

from floor_projections.decisions import read_rules
from floor_projections.engine.folding import fold
from floor_projections.engine.redo import redo
from floor_projections.items import Logged, bundles
from floor_projections.projection import AnyProjection
from floor_projections.registry import COUNTERS, OF_RECORDS, OF_RESULTS, VERSION
from floor_store.database import Connection, DatabaseAway, is_outage
from floor_store.read import read_page
from floor_store.where import Where

BATCH = 15_000

log = structlog.get_logger()


async def advance(
    connection: Connection,
    schema: str,
    upto: int,
    at_hand: Callable[[int], Sequence[Logged]] = lambda position: (),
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
        where = Where().add("position > ?", position).add("position <= ?", upto)
        batch = at_hand(position) or await read_page(connection, where, BATCH)
        await _fold_or_halve(connection, schema, batch)
        await connection.execute(f"UPDATE {schema}.checkpoint SET position = $1", batch[-1][0])
    return batch[-1][0]


async def _fold_or_halve(connection: Connection, schema: str, batch: Sequence[Logged]) -> None:
    try:
        await _fold(connection, schema, batch, OF_RESULTS, OF_RECORDS)
    except Exception as error:
        if is_outage(error):
            raise
        if half := len(batch) // 2:
            await _fold_or_halve(connection, schema, batch[:half])
            await _fold_or_halve(connection, schema, batch[half:])
            return
        position, cause = batch[0][0], repr(error)[:500]
        log.error("record skipped by the projections", position=position, cause=cause)
        with suppress(Exception):
            await _fold(connection, schema, batch, COUNTERS, [])
        await connection.execute(f"INSERT INTO {schema}.skipped VALUES ($1, $2)", position, cause)


async def _fold(
    connection: Connection,
    schema: str,
    batch: Sequence[Logged],
    of_results: list[AnyProjection],
    of_records: list[AnyProjection],
) -> None:
    async with connection.transaction():
        rules = await read_rules(connection, schema)
        results, records = await asyncio.to_thread(bundles, batch, rules)
        await fold(connection, schema, of_results, results)
        if records:
            await fold(connection, schema, of_records, records)
            await redo(connection, schema, rules, batch[-1][0])
