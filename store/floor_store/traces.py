"""How many of each service's model spans could be judged."""

from msgspec import Struct
from msgspec.structs import astuple

from floor_store.database import Connection


class SpanCounts(Struct):
    """The fields are the table's columns."""

    judged: int = 0
    unjudged: int = 0
    shown_at: int | None = None
    first_unjudged_at: int | None = None
    last_unjudged_at: int | None = None
    setting: str | None = None

    def add(self, later: "SpanCounts") -> None:
        self.judged += later.judged
        self.unjudged += later.unjudged
        self.shown_at = later.shown_at or self.shown_at
        self.first_unjudged_at = self.first_unjudged_at or later.first_unjudged_at
        self.last_unjudged_at = later.last_unjudged_at or self.last_unjudged_at
        self.setting = later.setting or self.setting


async def count_spans(connection: Connection, counts: dict[str, SpanCounts]) -> None:
    async with connection.transaction():
        await connection.execute("UPDATE floor.head SET revision = revision + 1")
        await connection.executemany(
            """
            INSERT INTO floor.traces AS t VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (service) DO UPDATE SET
                judged = t.judged + $2, unjudged = t.unjudged + $3,
                shown_at = greatest(t.shown_at, $4),
                first_unjudged_at = least(t.first_unjudged_at, $5),
                last_unjudged_at = greatest(t.last_unjudged_at, $6),
                setting = coalesce($7, t.setting)
            """,
            [(service, *astuple(each)) for service, each in counts.items()],
        )


async def span_counts(connection: Connection) -> dict[str, SpanCounts]:
    rows = await connection.fetch("SELECT * FROM floor.traces")
    return {service: SpanCounts(*counts) for service, *counts in rows}
