"""Compares the live tables with a fresh replay of the log."""

import re
from typing import Any, NamedTuple

from floor_contract.errors import BadInput
from floor_contract.records.redaction import REDACTION_KIND
from floor_projections.engine.rebuild import Progress, is_outdated, position_of, replay, scratch
from floor_projections.tables import LIVE, SCHEMA
from floor_store.database import Connection

_SCRATCH = f"{LIVE}_check"
_BOOKKEEPING = ("checkpoint", "refreshes", "skipped", "dirty")
_EXAMPLES = 5
_NAMES = ("repo", "run_id", "tool", "case_id", "model", "report_id", "position", "cell", "day")
# A redaction changes what the log says before it, so the live tables must have reached it.
_LAST_REDACTION = f"""
    SELECT coalesce(max(position), 0) FROM floor.log
    WHERE kind = '{REDACTION_KIND}' AND record_id IS NOT NULL
"""
_IS_SETTLED = f"""
    SELECT NOT EXISTS (SELECT FROM {LIVE}.dirty) AND position >= ({_LAST_REDACTION})
    FROM {LIVE}.checkpoint
"""


class Difference(NamedTuple):
    projection: str
    rows: int  # That either side lacks.
    examples: list[dict[str, Any]]  # The names in the first few.


class Verified(NamedTuple):
    position: int
    differences: list[Difference]
    skipped: list[int]  # The positions that the live projections left out.


async def verify(connection: Connection, progress: Progress = lambda position: None) -> Verified:
    """Both are compared at the same position, at a moment when the live ones have no dirt."""
    if await is_outdated(connection):
        raise BadInput("the projections are not this release's yet; run granite-floor rebuild")
    async with scratch(connection, _SCRATCH, "verify"):
        while True:
            await replay(connection, _SCRATCH, await position_of(connection, LIVE), progress)
            await replay(connection, LIVE, await connection.fetchval(_LAST_REDACTION))
            # The snapshot is held only for the last stretch, as it keeps vacuum from its work.
            async with connection.transaction(isolation="repeatable_read"):
                await connection.execute(f"LOCK {LIVE}.checkpoint IN ACCESS SHARE MODE")
                if await connection.fetchval(_IS_SETTLED):
                    found = await _compare(connection)
                    break
    return found


async def _compare(connection: Connection) -> Verified:
    position = await replay(connection, _SCRATCH, await position_of(connection, LIVE))
    await connection.execute("SET LOCAL enable_seqscan = on")
    differences = []
    for table in re.findall(r"CREATE TABLE (\w+)", SCHEMA):
        sql = f"""
            SELECT *, count(*) OVER () AS differing FROM (
                (TABLE {LIVE}.{table} EXCEPT ALL TABLE {_SCRATCH}.{table})
                UNION ALL (TABLE {_SCRATCH}.{table} EXCEPT ALL TABLE {LIVE}.{table})
            ) AS rows LIMIT {_EXAMPLES}
        """
        if table not in _BOOKKEEPING and (rows := await connection.fetch(sql)):
            examples = [{k: v for k, v in row.items() if k in _NAMES} for row in rows]
            differences.append(Difference(table, rows[0]["differing"], examples))
    skipped = await connection.fetch(f"SELECT position FROM {LIVE}.skipped ORDER BY position")
    return Verified(position, differences, [row[0] for row in skipped])
