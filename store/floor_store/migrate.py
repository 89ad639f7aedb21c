"""Brings a database up to this release, through the numbered files in `migrations/`."""

from importlib.resources import files

import structlog

from floor_contract.errors import BadInput
from floor_store import redaction
from floor_store.database import Connection

_OLDEST_POSTGRES = 14

log = structlog.get_logger()


def migrations() -> list[str]:
    found = (files("floor_store") / "migrations").iterdir()
    return [each.read_text("utf-8") for each in sorted(found, key=lambda each: each.name)]


async def migrate(connection: Connection) -> None:
    """All or nothing, and safe when several processes start at once."""
    await _check_server(connection)
    scripts = migrations()
    async with connection.transaction():
        await connection.execute(
            "SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('floor.migrate'))"
        )
        if not await connection.fetchval("SELECT to_regclass('floor.migrations')::text"):
            await connection.execute(
                "CREATE SCHEMA IF NOT EXISTS floor;"
                "CREATE TABLE floor.migrations (number int PRIMARY KEY, applied_at timestamptz)"
            )
        done = await connection.fetchval("SELECT coalesce(max(number), 0) FROM floor.migrations")
        if done > len(scripts):
            raise BadInput(
                f"a newer release wrote this database (format {done}; this one knows up to "
                f"{len(scripts)}); upgrade granite-floor"
            )
        for number, script in enumerate(scripts[done:], done + 1):
            await connection.execute(script)
            await connection.execute("INSERT INTO floor.migrations VALUES ($1, now())", number)
        if done < len(scripts):
            await redaction.carry_out_again(connection)


async def _check_server(connection: Connection) -> None:
    major = connection.get_server_version().major
    if major < _OLDEST_POSTGRES:
        raise BadInput(f"PostgreSQL must be {_OLDEST_POSTGRES} or later; this one is {major}")
    encoding = await connection.fetchval("SHOW server_encoding")
    if encoding != "UTF8":
        raise BadInput(f"the database's encoding must be UTF8; this one's is {encoding}")
    if await connection.fetchval("SHOW fsync") == "off":  # No session can set this for itself.
        log.warning("PostgreSQL runs with fsync off, so a power cut can lose stored events")
