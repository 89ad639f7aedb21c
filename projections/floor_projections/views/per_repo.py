"""Works a view out one repo at a time, and remembers each repo's part until that repo changes.

A dashboard that polls while one repo sends therefore costs one repo's work, however many there are.
"""

from asyncio import Lock
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import asdict

from floor_projections.projection import LIVE, encode
from floor_store.database import Connection

T = TypeVar("T")

# Each part is kept with its repo's revision and its encoded size, which is what is bounded.
_parts: LRUCache[Any, tuple[str, Any, int]] = LRUCache(12 * 1024 * 1024, lambda kept: kept[2])
# Readers who need the same part at once work it out once.
_locks: WeakValueDictionary[Any, Lock] = WeakValueDictionary()

# While a repo's revision stays the same, so do its rows in every projection. A restored backup can
# bring old numbers back with new content, but not without restarting PostgreSQL.
_REVISIONS = f"""
    WITH retracted AS (
        SELECT repo, md5(string_agg(state, '' ORDER BY key)) AS hash
        FROM {LIVE}.retractions GROUP BY repo
    )
    SELECT repo, concat(CASE WHEN $3 THEN ci ELSE total END, '/', md5(catalogs.state), hash, (
        SELECT concat(generation, pg_postmaster_start_time(), (
            SELECT hash FROM retracted WHERE repo IS NULL
        )) FROM {LIVE}.checkpoint
    )) FROM {LIVE}.arrivals FULL JOIN {LIVE}.catalogs USING (repo) LEFT JOIN retracted USING (repo)
    WHERE repo >= $2 AND ($1::text IS NULL OR repo = $1) ORDER BY repo
"""


async def per_repo(
    connection: Connection,
    work_out: Callable[..., Awaitable[T]],
    *arguments: object,
    only: str | None = None,
    start: str = "",
) -> AsyncIterator[tuple[str, T]]:
    """Gives `work_out(connection, repo, *arguments)` for each repo in order, from `start` on.

    Nobody may change a part. Nor may a part depend on a query's `repo`, `limit` or `cursor`.
    Where a query's `mode` is `ci`, `wild` events outdate no part.
    """
    question = work_out, encode([_unpaged(argument) for argument in arguments])
    is_of_ci = any(getattr(argument, "mode", None) == "ci" for argument in arguments)
    for repo, revision in await connection.fetch(_REVISIONS, only, start, is_of_ci):
        async with _locks.setdefault((question, repo), Lock()):
            kept = _parts.get((question, repo))
            if kept is None or kept[0] != revision:
                part = await work_out(connection, repo, *arguments)
                kept = revision, part, len(encode(part)) + len(question[1]) + 500
                with suppress(ValueError):  # It is larger than all that may be kept.
                    _parts[question, repo] = kept
        yield repo, kept[1]


def _unpaged(argument: object) -> object:
    if isinstance(argument, Struct):
        return asdict(argument) | dict.fromkeys(("repo", "limit", "cursor"))
    return argument
