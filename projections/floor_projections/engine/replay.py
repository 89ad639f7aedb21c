"""Moves a generation along the log. A record that breaks a fold is skipped, and noted."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext, suppress

import structlog

from floor_contract.records.parsing import Entry
from floor_projections.decisions import read_rules
from floor_projections.engine import tables
from floor_projections.engine.folding import (
    Generation,
    Groups,
    fold,
    open_generation,
)
from floor_projections.engine.refold import refold
from floor_projections.engine.tables import A_TURN, AnyProjection
from floor_projections.folds.arrivals import ARRIVALS
from floor_projections.items import entries_of, items_of
from floor_projections.registry import OF_RECORDS, OF_RESULTS
from floor_store.database import Connection, is_outage
from floor_store.read import Row, read_page
from floor_store.where import Where

BATCH = 15_000

log = structlog.get_logger()


async def replay(connection: Connection, generation: Generation, upto: int) -> Generation:
    """Folds the log until the checkpoint is at `upto`, or past it by someone else's work."""
    while generation.checkpoint.position < upto:
        generation = await step(connection, generation, upto)
    return generation


async def step(connection: Connection, generation: Generation, upto: int) -> Generation:
    """Folds one batch of the records up to `upto`, of which there is one at least."""
    where = Where().add("position > ?", generation.checkpoint.position).add("position <= ?", upto)
    rows = await read_page(connection, where, BATCH)
    moved = await _fold_or_halve(connection, generation, rows)
    return moved or await open_generation(connection, generation.schema)


async def advance(
    connection: Connection,
    old: Generation,
    entries: Sequence[tuple[int, Entry]],
    projections: Sequence[AnyProjection] = tuple(OF_RESULTS),
) -> Generation | None:
    """Commits the entries' folds with the checkpoint. Gives None if `old` was stale."""
    position = entries[-1][0]
    groups, has_records = Groups(), False
    for start in range(0, len(entries), A_TURN):
        if start:
            await asyncio.sleep(0)
        results, records = items_of(entries[start : start + A_TURN], old.rules)
        groups.add_results(projections, results).add(OF_RECORDS, records)
        has_records |= bool(records)
    changes = await fold(connection, old, groups, position)
    new = old.moved_to(position)
    # Saving is one statement, which needs no transaction around it.
    async with connection.transaction() if has_records else nullcontext():
        if not await tables.save(connection, old.schema, changes, old.checkpoint, position):
            return None
        if has_records:
            new = Generation(old.schema, new.checkpoint, await read_rules(connection, old.schema))
            await refold(connection, old.rules, new)
    if not has_records and len(entries) <= A_TURN:
        new.recent.keep(changes, new.checkpoint)
    return new


async def _fold_or_halve(
    connection: Connection, generation: Generation, rows: list[Row]
) -> Generation | None:
    try:
        return await advance(connection, generation, entries_of(rows))
    except Exception as error:
        if is_outage(error):
            raise
        if len(rows) == 1:
            return await _skip(connection, generation, rows[0], error)
    half = len(rows) // 2
    first = await _fold_or_halve(connection, generation, rows[:half])
    return first and await _fold_or_halve(connection, first, rows[half:])


async def _skip(
    connection: Connection, generation: Generation, row: Row, error: Exception
) -> Generation | None:
    log.error("record skipped by the projections", position=row.position, exc_info=error)
    schema, checkpoint = generation.schema, generation.checkpoint
    async with connection.transaction():
        moved = None
        if row.record_id is None:  # Where it can, the event still counts in `events_total`.
            with suppress(Exception):
                async with connection.transaction():
                    moved = await advance(connection, generation, entries_of([row]), [ARRIVALS])
        if not moved and not await tables.save(connection, schema, {}, checkpoint, row.position):
            return None
        await connection.execute(
            f"INSERT INTO {schema}.skipped VALUES ($1, $2)", row.position, repr(error)[:500]
        )
    return generation.moved_to(row.position)
