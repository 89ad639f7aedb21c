"""Which deliveries have been counted.

A receipt never decides whether an event is stored; its identity does. It only keeps a
redelivery from counting as a duplicate, or as a second reject, and says that the bus may forget it.
"""

from collections.abc import Sequence

from floor_store.database import Connection
from floor_store.deliveries import Delivery, Receipt


def note_sql(condition: str) -> str:
    """A statement that notes the `ranges` given as $1 to $3."""
    return f"""
        INSERT INTO floor.receipts
        SELECT origin, range_agg(int8range(first, last, '[]'))
        FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS new (origin, first, last)
        WHERE {condition} GROUP BY origin
        ON CONFLICT (origin) DO UPDATE SET sequences = receipts.sequences + excluded.sequences
    """


def ranges(deliveries: Sequence[Delivery]) -> tuple[list[str], list[int], list[int]]:
    """The receipts as runs of consecutive numbers: their origins, firsts and lasts."""
    origins: list[str] = []
    firsts: list[int] = []
    lasts: list[int] = []
    for delivery in deliveries:
        if delivery.receipt is None:
            continue
        origin, sequence = delivery.receipt
        if origins and sequence == lasts[-1] + 1 and origin == origins[-1]:
            lasts[-1] = sequence
        else:
            origins.append(origin)
            firsts.append(sequence)
            lasts.append(sequence)
    return origins, firsts, lasts


async def lacking(connection: Connection, origin: str, first: int, last: int) -> list[range]:
    """The origin's numbers from `first` to `last` that have no receipt."""
    rows = await connection.fetch(
        """
        SELECT lower(gap), upper(gap) FROM unnest(
            int8multirange(int8range($2::bigint, greatest($2::bigint, $3::bigint)))
            - coalesce((SELECT sequences FROM floor.receipts WHERE origin = $1), '{}')
        ) AS gap
        """,
        *(origin, first, last + 1),
    )
    return [range(*row) for row in rows]


async def already_counted(connection: Connection, deliveries: Sequence[Delivery]) -> set[Receipt]:
    rows = await connection.fetch(
        """
        SELECT origin, sequence
        FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS new (origin, first, last)
        JOIN floor.receipts USING (origin), generate_series(first, last) AS sequence
        WHERE sequences @> sequence
        """,
        *ranges(deliveries),
    )
    return {(origin, sequence) for origin, sequence in rows}
