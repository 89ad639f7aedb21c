"""What the rollups and the judgements have yet to show, and which of it to work off next.

The follower notes dirt by slices. Their new results are counted into the rollups as the dirt is
broken down by tool. A tool is taken once all its repo's dirt has been, and so is judged only once.
"""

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
    repo: str
    since: int
    upto: int
    cause: Cause
    slices: list[int]
    size: int  # About how many results it touches.
    day: int | None = None  # The first whose judgements it changes, if any.
    tool_key: int | None = None  # None until it is broken down.
    tool: str = ""
    target_host: str = ""
    model: str = ""
    mode: str = ""


RESULTS_A_STEP = 8_000

# The repos with the oldest dirt: of those that are wanted, if they have any, and else of all.
_NEXT = """
    WITH wanted AS (
        SELECT repo, since FROM unnest($1::text[]) AS name, LATERAL (
            SELECT repo, since FROM dirty WHERE repo = name ORDER BY since LIMIT 1
        ) AS oldest
    )
    SELECT repo FROM (
        TABLE wanted UNION ALL (
            SELECT repo, since FROM dirty WHERE NOT EXISTS (TABLE wanted) ORDER BY since LIMIT 400
        )
    ) AS oldest GROUP BY repo ORDER BY min(since)
"""
# Only the first repo's may be cut short, so that most cells are written once.
_BREAK_DOWN = f"""
    WITH next AS (
        SELECT ctid, sum(size) OVER (ORDER BY turn) <= {RESULTS_A_STEP} OR turn = 1
            AND sum(size) OVER (ORDER BY turn ROWS UNBOUNDED PRECEDING) - size < {RESULTS_A_STEP}
            AS fits
        FROM (
            SELECT * FROM unnest($1::text[]) WITH ORDINALITY AS repos (name, turn), LATERAL (
                SELECT ctid, size FROM dirty WHERE repo = name AND tool_key IS NULL
                ORDER BY since LIMIT 1000
            ) AS its LIMIT 1000
        ) AS oldest
    ), whole AS (
        DELETE FROM dirty WHERE ctid = ANY(ARRAY(SELECT ctid FROM next WHERE fits)) RETURNING *
    ), parts AS (
        INSERT INTO dirty
        SELECT whole.repo, min(since), max(upto), cause,
            coalesce(array_agg(id) FILTER (WHERE cause <> 'rival'), '{{}}'), sum(part.size),
            min(CASE WHEN cause = 'added' THEN run.day ELSE whole.day END),
            part.tool_key, part.tool, part.target_host, run.model, run.mode
        FROM whole, unnest(slices) AS its_id,
            LATERAL (SELECT * FROM slices WHERE id = its_id OFFSET 0) AS run, LATERAL (
                SELECT tool_key, min(tool) AS tool, min(target_host) AS target_host,
                    count(*) AS size
                FROM results WHERE slice = id AND cause <> 'rival' AND (on_line OR cause <> 'added')
                    AND position BETWEEN CASE WHEN cause = 'added' THEN since ELSE 0 END AND upto
                GROUP BY 1
                UNION ALL SELECT tool_key, tool, target_host, 10 FROM tool_days
                WHERE day = -1 AND repo = run.repo AND model || '' = run.model AND cause = 'rival'
            ) AS part
        GROUP BY 1, 4, 8, 9, 10, 11, 12
    )
    SELECT * FROM whole WHERE cause = 'added'
"""
# All the dirt of the oldest tools. A repo's tools go together, as they share their runs.
_TAKE = f"""
    WITH oldest AS (
        SELECT DISTINCT ON (tool_key) * FROM (
            SELECT tool_key, row_number() OVER () AS turn FROM unnest($1::text[]) AS name, LATERAL (
                SELECT tool_key FROM dirty WHERE repo = name AND (
                    SELECT true FROM dirty WHERE repo = name AND tool_key IS NULL LIMIT 1
                ) IS NULL ORDER BY since LIMIT 400
            ) AS each LIMIT 400
        ) AS rows ORDER BY tool_key, turn
    ), tools AS (
        SELECT rows, sum(size) OVER (ORDER BY turn) - size AS before FROM oldest, LATERAL (
            SELECT sum(size) AS size, array_agg(ctid) AS rows FROM dirty
            WHERE tool_key = oldest.tool_key
        ) AS its
    )
    DELETE FROM dirty
    WHERE ctid = ANY(ARRAY(SELECT unnest(rows) FROM tools WHERE before < {RESULTS_A_STEP}))
    RETURNING *
"""


async def next_repos(connection: Connection, wanted: Collection[str]) -> list[str]:
    return [row[0] for row in await connection.fetch(_NEXT, list(wanted))]


async def break_down(connection: Connection, repos: list[str]) -> list[Dirt]:
    """Does a step's worth, and gives the part of it whose results must now be counted."""
    return [Dirt(*row) for row in await connection.fetch(_BREAK_DOWN, repos)]


async def take(connection: Connection, repos: list[str]) -> list[Dirt]:
    """Removes a step's worth of tools' dirt."""
    return [Dirt(*row) for row in await connection.fetch(_TAKE, repos)]
