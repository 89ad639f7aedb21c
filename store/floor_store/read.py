"""Reading the log back, a bounded page at a time."""

from typing import NamedTuple

from floor_contract.identity import run_prefix
from floor_store.database import Connection
from floor_store.where import Where

PAGE_BYTES = 8 * 1024 * 1024


class Row(NamedTuple):
    position: int
    received_at: int
    recorded_at: int
    identity: bytes
    kind: str
    record_id: str | None
    body: bytes


def events_where(
    *,
    run_id: str | None = None,
    outcome: str | None = None,
    **columns: object,
) -> Where:
    """Selects events, spelling each condition so that the log's indexes serve it."""
    where = Where("record_id IS NULL")
    if run_id is None:
        where.equal(**columns)
    else:
        where.add("identity >= ?", run_prefix(run_id))
        where.add("identity <= ?", run_prefix(run_id) + b"\xff" * 16)
        # No other index may serve. With old statistics, one could lead through a whole repo.
        for name, value in (columns | {"run_id": run_id}).items():
            where.add(f"{name} || '' = ?", value)
    if outcome is not None:
        where.always(f"fail_category IS {'NOT NULL' if outcome == 'fail' else 'NULL'}")
    return where


def page_sql(where: Where, limit: int, size: int = PAGE_BYTES, *, descending: bool = False) -> str:
    """Up to `limit` rows, but none that starts past `size` bytes of bodies."""
    order = f"position {'DESC' if descending else 'ASC'}"
    return f"""
        SELECT {", ".join(Row._fields)} FROM (
            SELECT *, sum(octet_length(body)) OVER (ORDER BY {order} ROWS UNBOUNDED PRECEDING)
                AS bytes
            FROM (
                SELECT {", ".join(Row._fields)} FROM floor.log
                WHERE {where} ORDER BY {order} LIMIT {limit:d}
            ) AS found
        ) AS sized WHERE bytes - octet_length(body) < {size:d}
    """


async def read_page(
    connection: Connection,
    where: Where,
    limit: int,
    size: int = PAGE_BYTES,
    *,
    descending: bool = False,
) -> list[Row]:
    rows = await connection.fetch(
        page_sql(where, limit, size, descending=descending), *where.values
    )
    return [Row(*row) for row in rows]


def is_full(page: list[Row], limit: int, size: int = PAGE_BYTES) -> bool:
    """Whether more rows may follow this page."""
    return len(page) >= limit or sum(len(row.body) for row in page) >= size


async def read_at(connection: Connection, positions: list[int]) -> dict[int, Row]:
    rows = await connection.fetch(
        f"SELECT {', '.join(Row._fields)} FROM floor.log WHERE position = ANY($1)", positions
    )
    return {row["position"]: Row(*row) for row in rows}


async def read_head(connection: Connection) -> int:
    head: int = await connection.fetchval("SELECT position FROM floor.head")
    return head
