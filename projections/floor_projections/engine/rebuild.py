"""Replays the log into a new generation of tables beside the live one, and swaps the two."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import asyncpg

from floor_contract.errors import BadInput, FloorError
from floor_projections.engine.advance import BATCH, advance, settle
from floor_projections.tables import LIVE, PUBLIC_VIEWS, SCHEMA, VERSION
from floor_store.database import Connection
from floor_store.read import read_head

Progress = Callable[[int], None]  # Is told each position that a replay reaches.

_NEXT = f"{LIVE}_next"


async def prepare(connection: Connection) -> None:
    """Makes sure that the live projections are this release's, rebuilding them if not."""
    while await is_outdated(connection):
        if await _try_lock(connection, _NEXT):
            if await is_outdated(connection):
                await rebuild(connection)
            await _unlock(connection, _NEXT)
        else:
            await asyncio.sleep(0.2)


async def rebuild(connection: Connection, progress: Progress = lambda position: None) -> int:
    """The old tables serve until the new ones replace them. Gives the position reached."""
    await is_outdated(connection)
    async with scratch(connection, _NEXT, "rebuild"):
        while True:
            position = await replay(connection, _NEXT, await read_head(connection), progress)
            # The less is left, the shorter the switch holds up the readers.
            if await read_head(connection) <= position + BATCH:
                try:
                    return await _switch(connection, position)
                except (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError):
                    await asyncio.sleep(0.5)


async def replay(
    connection: Connection, schema: str, upto: int, progress: Progress = lambda position: None
) -> int:
    """Folds the log until the checkpoint is at `upto` or past it, and gives its position."""
    while (position := await advance(connection, schema, upto)) < upto:
        progress(position)
    await settle(connection, schema)
    return position


async def position_of(connection: Connection, schema: str) -> int:
    return int(await connection.fetchval(f"SELECT position FROM {schema}.checkpoint"))


async def is_outdated(connection: Connection) -> bool:
    if not await _has_live(connection):
        return True
    version: int = await connection.fetchval(f"SELECT version FROM {LIVE}.checkpoint")
    if version > VERSION:
        raise BadInput(
            f"a newer release wrote this database (projections {version}; this one knows up to "
            f"{VERSION}); upgrade granite-floor"
        )
    return version < VERSION


@asynccontextmanager
async def scratch(connection: Connection, schema: str, job: str) -> AsyncIterator[None]:
    """New tables, in place of any that a killed process left. Its lock went with its session."""
    if not await _try_lock(connection, schema):
        raise FloorError(f"another {job} of this database is under way; wait for it to end")
    drop = f"DROP SCHEMA IF EXISTS {schema} CASCADE"
    await connection.execute(
        f"{drop}; CREATE SCHEMA {schema}; SET LOCAL search_path = {schema}; {SCHEMA};"
        f"INSERT INTO checkpoint VALUES (gen_random_uuid(), {VERSION}, 0)"
    )
    yield
    await connection.execute(drop)
    await _unlock(connection, schema)


async def _has_live(connection: Connection) -> bool:
    return bool(await connection.fetchval(f"SELECT to_regclass('{LIVE}.checkpoint')::text"))


async def _try_lock(connection: Connection, name: str) -> bool:
    return bool(await connection.fetchval("SELECT pg_try_advisory_lock(hashtext($1))", name))


async def _unlock(connection: Connection, name: str) -> None:
    await connection.execute("SELECT pg_advisory_unlock(hashtext($1))", name)


async def _switch(connection: Connection, position: int) -> int:
    has_live = await _has_live(connection)
    async with connection.transaction(isolation="repeatable_read"):
        if has_live:
            # Readers and followers take this table first. The new tables must not be behind it,
            # or a write that a reader has seen would vanish for a moment.
            await connection.execute(f"LOCK {LIVE}.checkpoint")
            upto = min(await position_of(connection, LIVE), await read_head(connection))
            position = await replay(connection, _NEXT, upto)
        # Someone's long query can hold the public views, and every reader waits while this does.
        patience = await connection.fetchval("SHOW lock_timeout")
        await connection.execute(
            f"SET LOCAL search_path = {_NEXT}; SET LOCAL lock_timeout = '50ms'; {PUBLIC_VIEWS};"
            f"SET LOCAL lock_timeout = '{patience}';"
            f"DROP SCHEMA IF EXISTS {LIVE} CASCADE; ALTER SCHEMA {_NEXT} RENAME TO {LIVE}"
        )
    return position
