"""What each receiver of notices has been told, and which process may tell it more."""

import json
from typing import NamedTuple

from floor_store.database import Connection


class Standing(NamedTuple):
    is_ours: bool  # This session holds the receiver's lock, and keeps it until it ends.
    told: dict[str, str]
    is_failing: bool


async def claim(connection: Connection, receiver: int) -> Standing:
    # The lock comes first, so that the row holds all that the last holder wrote.
    is_ours = await connection.fetchval("SELECT pg_try_advisory_lock($1)", receiver)
    row = await connection.fetchrow(
        "SELECT told, is_failing FROM floor.receivers WHERE receiver = $1", receiver
    )
    return Standing(is_ours, json.loads(row[0]) if row else {}, bool(row and row[1]))


async def note_told(
    connection: Connection, receiver: int, changes: dict[str, str | None], is_failing: bool
) -> None:
    """`changes` has the message of each notice that opened, and None for each that closed."""
    await connection.execute(
        """
        INSERT INTO floor.receivers AS r VALUES ($1, jsonb_strip_nulls($2), $3)
        ON CONFLICT (receiver) DO UPDATE SET told = jsonb_strip_nulls(r.told || $2), is_failing = $3
        """,
        receiver,
        json.dumps(changes),
        is_failing,
    )
