"""What the rollups and the judgements have yet to show, and which of it to work off next."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from floor_store.database import Connection

Cause = Literal[
    "added",  # The slices have gained results, from `since` to `upto`.
    "retracted",  # Or restored.
    "moved",  # They have another place, which their results have yet to get.
    "judged",  # They have finished, have begun earlier, or have been superseded.
    "rival",  # Another job has run, which may leave out the jobs of the repo's other tools.
]


class Dirt(NamedTuple):
    """It names a tool, or is yet to be broken down into the tools that it touches."""

    repo: str
    since: int
    upto: int
    cause: Cause
    slices: list[int]
    size: int  # About how many results it touches.
    day: int | None  # The first whose judgements it changes. None if only the rollups change.
    tool_key: int | None = None
    tool: str = ""
    target_host: str = ""
    model: str = ""
    mode: str = ""


_RESULTS_A_STEP = 8_000

# The oldest of some repos, if they have any, and else of all.
_NEXT = """
    WITH wanted AS (
        SELECT each.* FROM unnest($1::text[]) AS name, LATERAL (
            SELECT repo, tool_key FROM dirty WHERE repo = name ORDER BY since LIMIT 400
        ) AS each
    )
    SELECT * FROM wanted UNION ALL (
        SELECT repo, tool_key FROM dirty WHERE NOT EXISTS (SELECT FROM wanted)
        ORDER BY since LIMIT 400
    )
"""
# A new row's `upto` is the checkpoint, so that it comes after all the tool's added results.
_BREAK_DOWN = """
    WITH next AS (
        SELECT ctid, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS before FROM dirty
        WHERE tool_key IS NULL AND repo = ANY($1) LIMIT 400
    ), whole AS (
        DELETE FROM dirty WHERE ctid = ANY(ARRAY(SELECT ctid FROM next WHERE before < $2))
        RETURNING *
    ), parts AS (INSERT INTO dirty
    SELECT whole.repo, since, (SELECT position FROM checkpoint), cause,
        CASE WHEN cause = 'rival' THEN '{}' ELSE slices END, part.size, whole.day,
        part.tool_key, part.tool, part.target_host, whole.model, whole.mode
    FROM whole, LATERAL (
        SELECT tool_key, tool, target_host, count(*) AS size FROM results
        WHERE slice = slices[1] AND cause <> 'rival' GROUP BY 1, 2, 3
        UNION ALL
        SELECT tool_key, tool, target_host, 10 FROM tool_days
        WHERE day = -1 AND repo = whole.repo AND model || '' = whole.model AND cause = 'rival'
    ) AS part)
    SELECT count(*) FROM whole
"""
# All that each tool has, and for a very large one the oldest part.
_TAKE = f"""
    WITH parts AS (
        SELECT part.*, sum(size) OVER (ORDER BY turn, upto) - size AS before
        FROM unnest($1::bigint[]) WITH ORDINALITY AS tools (key, turn), LATERAL (
            SELECT upto, sum(size) AS size, array_agg(ctid) AS rows FROM dirty
            WHERE tool_key = key GROUP BY upto
        ) AS part
    )
    DELETE FROM dirty
    WHERE ctid = ANY(ARRAY(SELECT unnest(rows) FROM parts WHERE before < {_RESULTS_A_STEP}))
    RETURNING *
"""


async def take(connection: Connection, repos: Collection[str]) -> list[Dirt] | None:
    """Removes a step's worth, which may be nothing while it breaks some down. None if clean."""
    rows = await connection.fetch(_NEXT, list(repos))
    if not rows:
        return None
    # That comes first, so that a tool is judged once for all of it.
    if await connection.fetchval(_BREAK_DOWN, list({row[0] for row in rows}), 3 * _RESULTS_A_STEP):
        return []
    tools = list(dict.fromkeys(row["tool_key"] for row in rows))
    return [Dirt(*row) for row in await connection.fetch(_TAKE, tools)]
