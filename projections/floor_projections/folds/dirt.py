"""What the rollups and the judgements have yet to show, and which of it to work off next.

The follower notes it for whole slices. Two stages then run side by side. `count` adds their new
results to the rollups, breaks the dirt down by tool, and counts a tool again after a retraction.
`judge` judges a tool once its repo's dirt is broken down, and so only once for all of it.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from floor_store.database import Connection

Stage = Literal["count", "judge"]
Cause = Literal[
    "added",  # The slices have gained results, from `since` to `upto`.
    "retracted",  # Or restored, or redacted: their tallies are counted again.
    "moved",  # They have another place, which their results have yet to get.
    "judged",  # They have finished, begun earlier, been superseded, or left or joined the line.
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
    stage: Stage | Literal["new"] = "new"
    tool_key: int = 0
    tool: str = ""
    target_host: str = ""
    model: str = ""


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
        SELECT ctid, {RESULTS_A_STEP} > CASE WHEN turn = min(turn) OVER ()
            THEN sum(size) OVER (ORDER BY turn ROWS UNBOUNDED PRECEDING) - size
            ELSE sum(size) OVER (ORDER BY turn) END AS fits
        FROM (
            SELECT * FROM unnest($1::text[]) WITH ORDINALITY AS repos (name, turn), LATERAL (
                SELECT ctid, size FROM dirty WHERE repo = name AND stage = 'new'
                ORDER BY since LIMIT 1000
            ) AS its LIMIT 1000
        ) AS oldest
    ), noted AS (
        DELETE FROM dirty WHERE ctid = ANY(ARRAY(SELECT ctid FROM next WHERE fits)) RETURNING *
    ), parts AS (
        INSERT INTO dirty
        SELECT noted.repo, min(since), (SELECT position FROM checkpoint), cause,
            coalesce(array_agg(id) FILTER (WHERE cause <> 'rival'), '{{}}'), sum(part.size),
            min(CASE WHEN cause = 'added' THEN run.day ELSE noted.day END),
            CASE WHEN cause = 'retracted' THEN 'count' ELSE 'judge' END,
            part.tool_key, part.tool, part.target_host, run.model
        FROM noted, unnest(slices) AS its_id,
            LATERAL (SELECT * FROM slices WHERE id = its_id OFFSET 0) AS run, LATERAL (
                SELECT tool_key, min(tool) AS tool, min(target_host) AS target_host,
                    count(*) AS size
                FROM results WHERE slice = id AND cause <> 'rival' AND (on_line OR cause <> 'added')
                    AND position BETWEEN CASE WHEN cause = 'added' THEN since ELSE 0 END AND upto
                GROUP BY 1
                UNION ALL SELECT tool_key, tool, target_host, 10 FROM (
                    SELECT tool_key, tool, target_host, repo, model FROM tool_days WHERE day = -1
                    UNION ALL SELECT tool_key, tool, target_host, repo, model FROM dirty
                    WHERE stage = 'judge'  -- The other stage may be judging it for the first time.
                ) AS tools WHERE repo = run.repo AND model || '' = run.model AND cause = 'rival'
            ) AS part
        GROUP BY 1, 4, 9, 10, 11, 12
    )
    SELECT * FROM noted WHERE cause = 'added'
"""
# All that the oldest tools have, once their repo's dirt is broken down. Judging does not wait for
# what came later, unless that moves results, or a steady sender could put it off for ever.
_TAKE = f"""
    WITH oldest AS (
        SELECT tool_key, min(turn) AS turn FROM (
            SELECT tool_key, row_number() OVER () AS turn FROM unnest($1::text[]) AS name, LATERAL (
                SELECT tool_key, upto FROM dirty WHERE repo = name AND stage = $2
                ORDER BY since LIMIT 400
            ) AS its WHERE NOT EXISTS (
                SELECT FROM dirty WHERE repo = name AND stage = 'new'
                    AND (since <= its.upto OR cause = 'moved' OR $2 = 'count') OFFSET 0
            ) LIMIT 400
        ) AS rows GROUP BY 1
    ), tools AS (
        SELECT rows, sum(size) OVER (ORDER BY turn) - size AS before FROM oldest, LATERAL (
            SELECT sum(size) AS size, array_agg(ctid) AS rows FROM dirty
            WHERE tool_key = oldest.tool_key AND stage || '' = $2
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


async def take(connection: Connection, repos: list[str], stage: Stage) -> list[list[Dirt]]:
    """Removes a step's worth, and gives it by tool."""
    tools = defaultdict(list)
    for row in await connection.fetch(_TAKE, repos, stage):
        tools[row["tool_key"]].append(Dirt(*row))
    return list(tools.values())
