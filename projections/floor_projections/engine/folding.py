"""Folds items into a schema's tables. The folds run on a thread, so other requests go on."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from floor_projections.engine import tables
from floor_projections.projection import AnyProjection, Key
from floor_store.database import Connection

T = TypeVar("T")


async def in_thread(connection: Connection, work: Callable[..., T], *arguments: object) -> T:
    """Keeps the transaction busy meanwhile. PostgreSQL ends an idle one, taking it for frozen."""
    running = asyncio.create_task(asyncio.to_thread(work, *arguments))
    while not (await asyncio.wait([running], timeout=0.5))[0]:
        await connection.execute("SELECT")
    return running.result()


async def fold(
    connection: Connection,
    schema: str,
    projections: Iterable[AnyProjection],
    items: Sequence[Any],
) -> None:
    for projection in projections:
        groups: defaultdict[Key, list[Any]] = defaultdict(list)
        for item in items:
            if (key := projection.key(item)) is not None:
                groups[key].append(item)
        keys = list(groups)
        for start in range(0, len(keys), projection.rows_at_once):
            some = keys[start : start + projection.rows_at_once]
            stored = await tables.load(connection, schema, projection, some)
            rows = await in_thread(connection, _folded, projection, some, stored, groups)
            await tables.save(connection, schema, projection, rows)


def _folded(
    projection: AnyProjection,
    keys: list[Key],
    stored: list[bytes | None],
    groups: dict[Key, list[Any]],
) -> list[tuple[Any, ...]]:
    rows = []
    for key, encoded in zip(keys, stored, strict=True):
        state = projection.state() if encoded is None else projection.decode(encoded)
        projection.fold(state, groups[key])
        rows.append(tables.row_of(projection, key, state))
    return rows
