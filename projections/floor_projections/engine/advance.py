"""Moves a schema's tables along the log, a step at a time. What breaks a fold is skipped."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import asyncpg
import structlog

from floor_contract.event import EVENT_KIND
from floor_projections.folds import cells, dirt, results, tools
from floor_projections.items import Batch, read_batch
from floor_projections.tables import VERSION, in_thread
from floor_store.database import Connection, DatabaseAway, is_outage
from floor_store.read import Row, read_page
from floor_store.where import Where

BATCH = 15_000

T = TypeVar("T")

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

    async def fold(rows: Sequence[Row]) -> None:
        await results.fold(connection, await in_thread(connection, read_batch, rows))

    async def count(row: Row) -> None:
        await results.count(connection, read_batch([row]))

    async def skip(row: Row, fault: str) -> None:
        if row.kind == EVENT_KIND:
            await _fault_in(connection, count(row))
        await _note_skipped(connection, row.position, fault)

    async with connection.transaction():
        await connection.execute(
            f"SET LOCAL search_path = {schema}; SET LOCAL enable_bitmapscan = off"
        )
        # Held until commit, so that any number of processes may follow one log.
        position = await _position(connection, "FOR UPDATE")
        if position >= upto:
            return position
        handed = at_hand(position)
        if handed and not await _fault_in(connection, results.fold(connection, handed)):
            position = handed.end
        else:
            where = Where().add("position > ?", position).add("position <= ?", upto)
            rows = await read_page(connection, where, BATCH)
            await _halving(connection, rows, fold, skip)
            position = rows[-1].position
        await connection.execute("UPDATE checkpoint SET position = $1", position)
    return position


async def refresh(
    connection: Connection, schema: str, stage: dirt.Stage, repos: Collection[str] = ()
) -> bool:
    """Works off some dirt, that of `repos` first. Gives False if no stage had any.

    It writes no table that `advance` writes, but for the places of results, so neither waits.
    Should a redaction meet those, one of the two steps fails, and is taken again.
    """

    async def work_off(by_tool: Sequence[list[dirt.Dirt]]) -> None:
        work = cells.count_again if stage == "count" else tools.refresh
        await work(connection, [each for its in by_tool for each in its])

    async def skip(its: list[dirt.Dirt], fault: str) -> None:
        await _note_skipped(connection, its[0].since, fault, its[0].repo)

    async def leave_out(result: Any, fault: str) -> None:
        await _note_skipped(connection, result["position"], fault)

    # That error says that another refresher has taken this step since the snapshot.
    with suppress(asyncpg.SerializationError):
        async with connection.transaction(isolation="repeatable_read"):
            await connection.execute(
                f"SET LOCAL search_path = {schema}; LOCK checkpoint IN ACCESS SHARE MODE"
            )
            await _position(connection)
            sql = "UPDATE refreshes SET step = txid_current() WHERE stage = $1"
            await connection.execute(sql, stage)
            if not (oldest := await dirt.next_repos(connection, repos)):
                return False
            if stage == "count":
                added = await cells.added(connection, await dirt.break_down(connection, oldest))
                await _halving(connection, added, partial(cells.add, connection), leave_out)
            await _halving(connection, await dirt.take(connection, oldest, stage), work_off, skip)
    return True


async def settle(connection: Connection, schema: str) -> None:
    """Works off all the dirt."""
    while await refresh(connection, schema, "count") and await refresh(connection, schema, "judge"):
        pass


async def _position(connection: Connection, lock: str = "") -> int:
    [(version, position)] = await connection.fetch(
        f"SELECT version, position FROM checkpoint {lock}"
    )
    if version != VERSION:
        raise DatabaseAway("another release has rebuilt the projections; run only that one")
    return int(position)


async def _halving(
    connection: Connection,
    items: Sequence[T],
    attempt: Callable[[Sequence[T]], Awaitable[None]],
    give_up: Callable[[T, str], Awaitable[None]],
) -> None:
    if not items or not (fault := await _fault_in(connection, attempt(items))):
        return
    if half := len(items) // 2:
        await _halving(connection, items[:half], attempt, give_up)
        await _halving(connection, items[half:], attempt, give_up)
    else:
        await give_up(items[0], fault)


async def _fault_in(connection: Connection, attempt: Awaitable[None]) -> str | None:
    """An outage is no record's fault, and is raised."""
    try:
        async with connection.transaction():
            await attempt
    except Exception as error:
        if is_outage(error):
            raise
        return repr(error)[:500]
    return None


async def _note_skipped(
    connection: Connection, position: int, why: str, repo: str | None = None
) -> None:
    log.error("record skipped by the projections", position=position, cause=why)
    sql = "INSERT INTO skipped SELECT position, coalesce($2, repo), $3 FROM floor.log"
    await connection.execute(f"{sql} WHERE position = $1", position, repo, why)
