"""When the rules change, makes again the rows that the change touches, and no others.

A maximum cannot be subtracted from. So a row is folded afresh from its own stretch of the log, and
a row that is a sum is added up afresh from its parts.
"""

from collections.abc import AsyncIterator
from typing import Any

from floor_contract.times import DAY
from floor_projections.decisions import read_rules, runs_touched
from floor_projections.engine import tables
from floor_projections.engine.folding import fold, in_thread
from floor_projections.items import Rules, read_batch
from floor_projections.projection import BLOCK, AnyProjection, Key, key_hash
from floor_projections.registry import HEEDING_RULES
from floor_store.database import Connection
from floor_store.read import Row, events_where, is_full, read_pages
from floor_store.where import Where

# The key columns that the log does not have under the same name.
_COMPUTED = {"day": f"recorded_at / {DAY}", "block": f"position / {BLOCK}"}
_UP_TO = "position + 0 <= ?"  # Spelt so that the planner does not read the log from its start.
_ROWS_AT_ONCE = 2_000


async def redo(connection: Connection, schema: str, old: Rules, upto: int) -> None:
    """Brings tables that hold the log up to `upto` from the `old` rules to the present ones."""
    rules = await read_rules(connection, schema)
    names = list({name for projection in HEEDING_RULES for name in projection.key_columns})
    columns = ", ".join(f"{_COMPUTED.get(name, name)} AS {name}" for name in names)
    places = []
    for run_id, repo in await runs_touched(connection, schema, old, rules):
        where = events_where(run_id=run_id, repo=repo).add(_UP_TO, upto)
        sql = f"SELECT DISTINCT {columns} FROM floor.log WHERE {where}"
        places += await connection.fetch(sql, *where.values)
    for projection in HEEDING_RULES if places else ():
        keys = {tuple([place[name] for name in projection.key_columns]) for place in places}
        sql = f"DELETE FROM {schema}.{projection.name} WHERE key = ANY($1)"
        await connection.execute(sql, list(map(key_hash, keys)))
        if projection.sums:
            for key in keys:
                await _add_up(connection, schema, projection, key)
            continue
        async for rows in _events_of(connection, schema, projection, keys, upto):
            batch = await in_thread(connection, read_batch, rows)
            await fold(connection, schema, [projection], rules.apply_to(batch.results))


async def _events_of(
    connection: Connection, schema: str, projection: AnyProjection, keys: set[Key], upto: int
) -> AsyncIterator[list[Row]]:
    """The events that fold into these keys. Those of small keys come together."""
    rows: list[Row] = []
    for key in keys:
        named: dict[str, Any] = dict(zip(projection.key_columns, key, strict=True))
        day, block = named.pop("day", None), named.pop("block", None)
        where = events_where(**named).add(f"{_COMPUTED['day']} = ?", day).add(_UP_TO, upto)
        where.always(f"position NOT IN (SELECT position FROM {schema}.skipped)")
        if block is not None:
            where.add("position >= ?", block * BLOCK).add("position < ?", (block + 1) * BLOCK)
        async for page in read_pages(connection, where):
            rows += page
            if is_full(rows, _ROWS_AT_ONCE):
                yield rows
                rows = []
    if rows:
        yield rows


async def _add_up(connection: Connection, schema: str, projection: AnyProjection, key: Key) -> None:
    assert projection.sums
    parts, add = projection.sums
    where = Where().equal(**dict(zip(projection.key_columns, key, strict=True)))
    sql = f"SELECT state FROM {schema}.{parts.name} WHERE {where}"
    if rows := await connection.fetch(sql, *where.values):
        whole = projection.state()
        await in_thread(connection, add, whole, (parts.decode(row[0]) for row in rows))
        await tables.save(connection, schema, projection, [tables.row_of(projection, key, whole)])
