"""Connections to PostgreSQL, each with a deadline and one error for every kind of outage."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg

from floor_contract.errors import BadInput, Unreachable
from floor_store.database_url import for_asyncpg

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.Connection

# The database works, but will not take this data. Trying again unchanged cannot help.
REFUSED_DATA = (
    asyncpg.DataError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.ProgramLimitExceededError,
    asyncpg.PLPGSQLError,
)
_OUTAGES = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)

_SESSION = {
    "jit": "off",
    # Planning a small write afresh takes longer than running it. But a plan cached while a table
    # was still empty would go on scanning it as it grows, were it not held to the indexes.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "lock_timeout": "2s",
}

# Set by a query, since a pooler refuses settings that come with the login. With
# `synchronous_commit` off, a crash loses what was committed; any other value is the operator's to
# choose. It is set even so, or a reload of the server's settings could turn it off later.
_SET_UP = """
    SELECT set_config(key, value, false) FROM jsonb_each_text(
        jsonb_build_object(
            'synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'),
            'granite_floor.in_use', 'yes'
        ) || jsonb_object($1::text[], $2::text[])
    )
"""
_IS_SHARED = "SELECT current_setting('granite_floor.in_use', true) = 'yes'"

# No timeout ends a session whose client froze halfway through COPY, so those who wait end it.
_EVICT_FROZEN = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = 'granite-floor' AND backend_xid IS NOT NULL AND state = 'active'
      AND wait_event IN ('ClientRead', 'ClientWrite')
      AND query_start < now() - make_interval(secs => $1)
"""


class DatabaseAway(Unreachable):
    """PostgreSQL cannot do the work now. A commit under way may or may not have happened."""


class Database:
    """A pool that connects on demand. `settings` are PostgreSQL's, for each of its sessions.

    A commit waits for the disk, unless `settings` has a `synchronous_commit` that says otherwise.
    A process that stalls for `frozen_seconds` inside a transaction loses it, and so its locks.
    """

    def __init__(self, url: str, size: int = 1, frozen_seconds: int = 10, **settings: str) -> None:
        settings["idle_in_transaction_session_timeout"] = f"{frozen_seconds}s"
        self._url = url
        self._frozen_seconds = frozen_seconds
        self._settings = _SESSION | settings
        self._pool = asyncpg.create_pool(
            min_size=0,
            max_size=size,
            connect=self._connect,
            reset=_keep_session,
            max_queries=2**62,
        )

    async def __aenter__(self) -> Self:
        await self._pool
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pool.terminate()

    @asynccontextmanager
    async def connection(self, seconds: float | None = 30) -> AsyncIterator[Connection]:
        """Raises `DatabaseAway` for an outage, or once the work has taken `seconds`."""
        connection = await self._acquire(seconds)
        # Cancelling a query needs the server's help. Hanging up on it does not.
        loop = asyncio.get_running_loop()
        deadline = loop.call_later(seconds, _hang_up, connection) if seconds else None
        try:
            yield connection
        except REFUSED_DATA:
            raise
        except _OUTAGES as error:
            if isinstance(error, asyncpg.LockNotAvailableError):
                with suppress(*_OUTAGES):
                    await connection.execute(_EVICT_FROZEN, self._frozen_seconds)
            # A fresh session picks up whatever changed: a failover, a setting, a table.
            _hang_up(connection)
            raise DatabaseAway(f"PostgreSQL is unavailable: {_cause(error)}") from error
        except asyncio.CancelledError:
            _hang_up(connection)
            raise
        finally:
            if deadline:
                deadline.cancel()
            with suppress(*_OUTAGES):
                await self._pool.release(connection)

    async def _connect(self, *_: object, **options: Any) -> "asyncpg.Connection[asyncpg.Record]":
        url, seconds = for_asyncpg(self._url)
        named = {"application_name": "granite-floor"}
        async with asyncio.timeout(seconds):
            connection: asyncpg.Connection[asyncpg.Record] = await asyncpg.connect(
                url, timeout=seconds, server_settings=named, **options
            )
            try:
                if await connection.fetchval(_IS_SHARED):
                    raise DatabaseAway(
                        "a pooler shares PostgreSQL's sessions between clients; connect directly, "
                        "or through one in session mode that resets each session"
                    )
                await connection.execute(_SET_UP, [*self._settings], [*self._settings.values()])
            except BaseException:
                connection.terminate()
                raise
        return connection

    async def _acquire(self, seconds: float | None) -> Connection:
        try:
            async with asyncio.timeout(seconds):
                return await self._pool.acquire()
        except OSError as error:  # First, since a refused certificate is a ValueError too.
            raise DatabaseAway(f"PostgreSQL cannot be reached: {_cause(error)}") from error
        except ValueError:  # Its message may quote the URL, password and all.
            example = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"
            raise BadInput(f"the database URL must look like {example}") from None
        except _OUTAGES as error:
            raise DatabaseAway(f"PostgreSQL cannot be reached: {_cause(error)}") from error


def is_outage(error: Exception) -> bool:
    """Whether the fault is the database's, as opposed to the data's or our own."""
    return isinstance(error, _OUTAGES) and not isinstance(error, REFUSED_DATA)


async def _keep_session(_: object) -> None:
    """Stands in for asyncpg's reset, which would cost a round trip on each release."""


def _hang_up(connection: Connection) -> None:
    with suppress(asyncpg.InterfaceError):  # It is closed already.
        connection.terminate()


def _cause(error: Exception) -> str:
    if isinstance(error, asyncpg.InterfaceError) and "closed" in str(error):
        return "the connection was lost"
    return str(error).partition("\n")[0] or "no answer in time"
