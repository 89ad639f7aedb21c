"""Replays the log into a new generation beside the live one: to replace it, or to check it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import asyncpg
import msgspec

from floor_contract.errors import BadInput, FloorError
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.retraction import RESTORATION_KIND, RETRACTION_KIND
from floor_projections.engine import tables
from floor_projections.engine.folding import Generation, Groups, fold, open_generation
from floor_projections.engine.replay import BATCH, replay, step
from floor_projections.items import Rules, entries_of, items_of
from floor_projections.projection import LIVE
from floor_projections.registry import EVERY, OF_RULES, VERSION
from floor_store.database import Connection
from floor_store.read import read_head, read_pages
from floor_store.where import Where

Progress = Callable[[int], None]  # Is told each position that a replay reaches.

_NEXT = f"{LIVE}_next"
_SCRATCH = f"{LIVE}_check"
_EXAMPLES = 5


class Difference(NamedTuple):
    projection: str
    rows: int
    examples: list[dict[str, Any]]  # The keys of the first few.


class Verified(NamedTuple):
    position: int
    differences: list[Difference]
    skipped: list[int]  # The positions that the live projections left out.


async def prepare(connection: Connection) -> None:
    """Makes sure that the live projections are this release's, rebuilding them if not."""
    while await _is_outdated(connection):
        if await _try_lock(connection, _NEXT):
            if await _is_outdated(connection):
                await rebuild(connection)
            await _unlock(connection, _NEXT)
        else:
            await asyncio.sleep(0.2)


async def rebuild(connection: Connection, progress: Progress = lambda position: None) -> int:
    """The old tables serve until the new ones replace them. Gives the position reached."""
    await _is_outdated(connection)
    async with _scratch(connection, _NEXT, "rebuild"):
        new = await _replay_afresh(connection, _NEXT, await read_head(connection), progress)
        while True:
            # The less is left, the shorter the lock below holds up the readers.
            while (head := await read_head(connection)) > new.checkpoint.position + BATCH:
                new = await replay(connection, new, head)
            try:
                return await _switch(connection, new)
            except (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError):
                await asyncio.sleep(0.5)


async def verify(
    connection: Connection, live: Connection, progress: Progress = lambda position: None
) -> Verified:
    """Compares the live tables with a replay up to the same position. Takes two connections."""
    if await _is_outdated(connection):
        raise BadInput("the projections are not this release's yet; run granite-floor rebuild")
    async with _scratch(connection, _SCRATCH, "verify"):
        start = await tables.read_checkpoint(live, LIVE)
        fresh = await _replay_afresh(connection, _SCRATCH, start.position, progress)
        # The snapshot is held only for the last stretch, as it keeps vacuum from its work.
        async with live.transaction(isolation="repeatable_read", readonly=True):
            await live.execute(
                "SET LOCAL idle_in_transaction_session_timeout = 0;"
                f"LOCK {LIVE}.checkpoint IN ACCESS SHARE MODE"
            )
            position = (await tables.read_checkpoint(live, LIVE)).position
            await replay(connection, fresh, position)
            found = [await _compare(connection, live, projection) for projection in EVERY]
            skipped = await live.fetch(f"SELECT position FROM {LIVE}.skipped ORDER BY position")
    return Verified(position, [each for each in found if each.rows], [row[0] for row in skipped])


async def _is_outdated(connection: Connection) -> bool:
    if not await connection.fetchval(f"SELECT to_regclass('{LIVE}.checkpoint')::text"):
        return True
    version = (await tables.read_checkpoint(connection, LIVE)).version
    if version > VERSION:
        raise BadInput(
            f"a newer release wrote this database (projections {version}; this one knows up to "
            f"{VERSION}); upgrade granite-floor"
        )
    return version < VERSION


@asynccontextmanager
async def _scratch(connection: Connection, schema: str, job: str) -> AsyncIterator[None]:
    """New tables, in place of any that a killed process left. Its lock went with its session."""
    if not await _try_lock(connection, schema):
        raise FloorError(f"another {job} of this database is under way; wait for it to end")
    drop = f"DROP SCHEMA IF EXISTS {schema} CASCADE"
    await connection.execute(f"{drop}; {tables.create_sql(schema)}")
    yield
    await connection.execute(drop)
    await _unlock(connection, schema)


async def _try_lock(connection: Connection, name: str) -> bool:
    return bool(await connection.fetchval("SELECT pg_try_advisory_lock(hashtext($1))", name))


async def _unlock(connection: Connection, name: str) -> None:
    await connection.execute("SELECT pg_advisory_unlock(hashtext($1))", name)


async def _replay_afresh(
    connection: Connection, schema: str, upto: int, progress: Progress
) -> Generation:
    # The rules go first, so that no retraction met on the way sets off a refold. Folding their
    # records a second time changes nothing.
    generation = await open_generation(connection, schema)
    kinds = [CATALOG_KIND, RETRACTION_KIND, RESTORATION_KIND]
    where = Where("record_id IS NOT NULL").add("kind = ANY(?)", kinds).add("position <= ?", upto)
    async for rows in read_pages(connection, where):
        _, records = items_of(entries_of(rows), Rules())
        changes = await fold(connection, generation, Groups().add(OF_RULES, records), 0)
        await tables.save(connection, schema, changes, generation.checkpoint, 0)
    generation = await open_generation(connection, schema)
    while generation.checkpoint.position < upto:
        generation = await step(connection, generation, upto)
        progress(generation.checkpoint.position)
    return generation


async def _switch(connection: Connection, new: Generation) -> int:
    async with connection.transaction():
        if await connection.fetchval(f"SELECT to_regclass('{LIVE}.checkpoint')::text"):
            # Readers and followers take this table first. The new tables must not be behind it,
            # or a write that was acknowledged as visible would vanish for a moment.
            await connection.execute(f"LOCK {LIVE}.checkpoint")
            live = await tables.read_checkpoint(connection, LIVE)
            new = await replay(connection, new, min(live.position, await read_head(connection)))
        await connection.execute(
            f"DROP SCHEMA IF EXISTS {LIVE} CASCADE; ALTER SCHEMA {_NEXT} RENAME TO {LIVE}"
        )
    return new.checkpoint.position


async def _compare(
    connection: Connection, live: Connection, projection: tables.AnyProjection
) -> Difference:
    rows, after = 0, b""
    examples: list[dict[str, Any]] = []
    while True:
        sql = f"SELECT * FROM {{}}.{projection.name} WHERE key > $1 ORDER BY key LIMIT {BATCH}"
        sides = [
            {row["key"]: row for row in await side.fetch(sql.format(schema), after)}
            for side, schema in ((live, LIVE), (connection, _SCRATCH))
        ]
        # Past the end of a full page, the other side's rows have no partner yet.
        end = min((max(side) for side in sides if len(side) == BATCH), default=None)
        for key in sorted(sides[0].keys() | sides[1].keys()):
            ours, theirs = sides[0].get(key), sides[1].get(key)
            if (end is None or key <= end) and not _same(projection, ours, theirs):
                rows += 1
                if len(examples) < _EXAMPLES and (row := ours or theirs):
                    examples.append({name: row[name] for name in projection.key_columns})
        if end is None:
            return Difference(projection.name, rows, examples)
        after = end


def _same(
    projection: tables.AnyProjection, ours: asyncpg.Record | None, theirs: asyncpg.Record | None
) -> bool:
    if ours is None or theirs is None:
        return False
    if ours == theirs:
        return True
    # Equal states may be encoded with their keys in another order.
    try:
        first, second = (
            {**row, "state": projection.decode(row["state"])} for row in (ours, theirs)
        )
    except msgspec.DecodeError:
        return False
    return first == second
