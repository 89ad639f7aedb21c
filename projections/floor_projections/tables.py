"""The tables of `schema.sql`. Queries name no schema: a transaction picks one generation."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, TypeVar

from floor_store.database import Connection

VERSION = 8
"""Raise it with any change to a table or a fold. The next start then rebuilds."""

LIVE = "floor_views"
"""The schema of the tables that serve."""

SCHEMA = (
    files(__package__).joinpath("schema.sql").read_text().replace(" label", ' text COLLATE "C"')
)
PUBLIC_VIEWS = files(__package__).joinpath("public_views.sql").read_text()

T = TypeVar("T")
Key = tuple[Any, ...]


async def fetch_each(
    connection: Connection, sql: str, given: Iterable[Sequence[object]], *more: object
) -> list[Any]:
    """Runs a query that takes the columns of `given` as arrays."""
    columns = list(zip(*given, strict=True))
    return await connection.fetch(sql, *columns, *more) if columns else []


async def find(
    connection: Connection, columns: str, table: str, key: str, keys: Iterable[Key]
) -> list[Any]:
    """These columns and then the key's, of the rows that have those keys, which are numbers."""
    numbers = range(1, key.count(",") + 2)
    arrays = ", ".join(f"${number}::bigint[]" for number in numbers)
    asked = ", ".join(f"asked{number}" for number in numbers)
    sql = f"""
        SELECT found.* FROM unnest({arrays}) AS asked ({asked}), LATERAL (
            SELECT {columns}, {key} FROM {table} WHERE ({key}) = ({asked}) OFFSET 0
        ) AS found
    """
    return await fetch_each(connection, sql, keys)


async def insert(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    if rows:
        await connection.copy_records_to_table(table, records=rows)


async def save(
    connection: Connection, table: str, key: str, old: Mapping[Key, Key], new: Mapping[Key, Key]
) -> None:
    """Writes only what differs. The columns that `key` names come first in a row."""
    width = key.count(",") + 1
    if gone := [each for each in old if each not in new]:
        sql = f"DELETE FROM {table} WHERE ({key}) = ({_parameters(width)})"
        await connection.executemany(sql, gone)
    if changed := [row for each, row in new.items() if old.get(each, row) != row]:
        names = await connection.fetchval(_COLUMNS, table)
        await connection.executemany(
            f"UPDATE {table} SET ({names}) = ({_parameters(len(changed[0]))}) "
            f"WHERE ({key}) = ({_parameters(width)})",
            changed,
        )
    await insert(connection, table, [row for each, row in new.items() if each not in old])


_COLUMNS = """
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0
"""


def _parameters(count: int) -> str:
    return ", ".join(f"${number + 1}" for number in range(count))


async def in_thread(connection: Connection, work: Callable[..., T], *arguments: object) -> T:
    """Keeps the transaction busy meanwhile. PostgreSQL ends an idle one, taking it for frozen."""
    running = asyncio.create_task(asyncio.to_thread(work, *arguments))
    while not (await asyncio.wait([running], timeout=0.5))[0]:
        await connection.execute("SELECT")
    return running.result()
