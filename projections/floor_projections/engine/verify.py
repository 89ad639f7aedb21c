"""Compares the live tables with a fresh replay of the log."""

from typing import Any, NamedTuple

import msgspec

from floor_contract.errors import BadInput
from floor_projections.engine.rebuild import Progress, is_outdated, position_of, replay, scratch
from floor_projections.projection import LIVE, AnyProjection
from floor_projections.registry import EVERY
from floor_store.database import Connection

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


async def verify(
    connection: Connection, live: Connection, progress: Progress = lambda position: None
) -> Verified:
    """Both are compared at the same position. It takes two connections."""
    if await is_outdated(connection):
        raise BadInput("the projections are not this release's yet; run granite-floor rebuild")
    async with scratch(connection, _SCRATCH, "verify"):
        await replay(connection, _SCRATCH, await position_of(live, LIVE), progress)
        # The snapshot is held only for the last stretch, as it keeps vacuum from its work.
        async with live.transaction(isolation="repeatable_read", readonly=True):
            await live.execute(
                "SET LOCAL idle_in_transaction_session_timeout = 0;"
                f"LOCK {LIVE}.checkpoint IN ACCESS SHARE MODE"
            )
            position = await replay(connection, _SCRATCH, await position_of(live, LIVE))
            found = [await _compare(connection, live, projection) for projection in EVERY]
            skipped = await live.fetch(f"SELECT position FROM {LIVE}.skipped ORDER BY position")
    return Verified(position, [each for each in found if each.rows], [row[0] for row in skipped])


async def _compare(fresh: Connection, live: Connection, projection: AnyProjection) -> Difference:
    rows, after, most = 0, b"", projection.rows_at_once
    examples: list[dict[str, Any]] = []
    while True:
        sql = f"SELECT * FROM {{}}.{projection.name} WHERE key > $1 ORDER BY key LIMIT {most}"
        sides = [
            {row["key"]: dict(row) for row in await side.fetch(sql.format(schema), after)}
            for side, schema in ((live, LIVE), (fresh, _SCRATCH))
        ]
        # Past the end of a full page, the other side's rows have no partner yet.
        end = min((max(side) for side in sides if len(side) == most), default=None)
        for key in sorted(sides[0].keys() | sides[1].keys()):
            ours, theirs = sides[0].get(key), sides[1].get(key)
            if (end is None or key <= end) and not _same(projection, ours, theirs):
                rows += 1
                if len(examples) < _EXAMPLES and (row := ours or theirs):
                    examples.append({name: row[name] for name in projection.key_columns})
        if end is None:
            return Difference(projection.name, rows, examples)
        after = end


def _same(projection: AnyProjection, *rows: dict[str, Any] | None) -> bool:
    """Equal states may be encoded with their keys in another order, so they are decoded."""
    try:
        ours, theirs = (row and row | {"state": projection.decode(row["state"])} for row in rows)
        return ours == theirs
    except msgspec.DecodeError:
        return False
