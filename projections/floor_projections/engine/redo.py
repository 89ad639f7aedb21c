"""When the rules change, makes again the rows that the change touches, and no others.

A maximum cannot be subtracted from. So a row is folded afresh from its own stretch of the log, and
a row that is a sum is added up afresh from its parts.
"""

from typing import Any

from floor_contract.times import DAY
from floor_projections.decisions import read_rules, runs_touched
from floor_projections.engine import tables
from floor_projections.engine.folding import fold, in_thread
from floor_projections.items import Rules, read_batch
from floor_projections.projection import BLOCK, AnyProjection, Key, key_hash
from floor_projections.registry import HEEDING_RULES
from floor_store.database import Connection
from floor_store.read import events_where, read_pages
from floor_store.where import Where

# The key columns that the log does not have under the same name.
_COMPUTED = {"day": f"recorded_at / {DAY}", "block": f"position / {BLOCK}"}
_UP_TO = "position + 0 <= ?"  # Spelt so that the planner does not read the log from its start.


async def redo(connection: Connection, schema: str, old: Rules, upto: int) -> None:
    """Brings tables that hold the log up to `upto` from the `old` rules to the present ones."""
    rules = await read_rules(connection, schema)
    runs = await runs_touched(connection, schema, old, rules)
    for projection in HEEDING_RULES if runs else ():
        columns = ", ".join(_COMPUTED.get(name, name) for name in projection.key_columns)
        keys: set[Key] = set()
        for run_id, repo in runs:
            where = events_where(run_id=run_id, repo=repo).add(_UP_TO, upto)
            sql = f"SELECT DISTINCT {columns} FROM floor.log WHERE {where}"
            keys.update(map(tuple, await connection.fetch(sql, *where.values)))
        sql = f"DELETE FROM {schema}.{projection.name} WHERE key = ANY($1)"
        await connection.execute(sql, list(map(key_hash, keys)))
        for key in keys:
            if projection.sums:
                await _add_up(connection, schema, projection, key)
            else:
                await _refold(connection, schema, projection, key, rules, upto)


async def _refold(
    connection: Connection,
    schema: str,
    projection: AnyProjection,
    key: Key,
    rules: Rules,
    upto: int,
) -> None:
    named: dict[str, Any] = dict(zip(projection.key_columns, key, strict=True))
    day, block = named.pop("day", None), named.pop("block", None)
    where = events_where(**named).add(f"{_COMPUTED['day']} = ?", day).add(_UP_TO, upto)
    where.always(f"position NOT IN (SELECT position FROM {schema}.skipped)")
    if block is not None:
        where.add("position >= ?", block * BLOCK).add("position < ?", (block + 1) * BLOCK)
    async for page in read_pages(connection, where):
        batch = await in_thread(connection, read_batch, page)
        await fold(connection, schema, [projection], rules.apply_to(batch.results))


async def _add_up(connection: Connection, schema: str, projection: AnyProjection, key: Key) -> None:
    assert projection.sums
    parts, add = projection.sums
    where = Where().equal(**dict(zip(projection.key_columns, key, strict=True)))
    sql = f"SELECT state FROM {schema}.{parts.name} WHERE {where}"
    if rows := await connection.fetch(sql, *where.values):
        whole = projection.state()
        await in_thread(connection, add, whole, (parts.decode(row[0]) for row in rows))
        await tables.save(connection, schema, projection, [tables.row_of(projection, key, whole)])
