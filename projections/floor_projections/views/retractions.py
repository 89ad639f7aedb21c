"""Why and when a run was retracted."""

from collections.abc import Iterable

from msgspec import Struct

from floor_contract.times import format_time
from floor_projections.items import time_of
from floor_projections.tables import fetch_each
from floor_store.database import Connection

_STANDING = """
    SELECT its_run, its_repo, reason, rank
    FROM unnest($1::text[], $2::text[]) AS asked (its_run, its_repo), LATERAL (
        SELECT * FROM retractions WHERE run_id = its_run AND repo IN (its_repo, '')
        ORDER BY rank DESC LIMIT 1
    ) AS latest WHERE retracts
"""


class Retracted(Struct):
    reason: str | None
    at: str


async def retractions_of(
    connection: Connection, runs: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], Retracted]:
    """Takes run ids with their repos, and gives those that are retracted now."""
    rows = await fetch_each(connection, _STANDING, set(runs))
    return {row[:2]: Retracted(row["reason"], format_time(time_of(row["rank"]))) for row in rows}
