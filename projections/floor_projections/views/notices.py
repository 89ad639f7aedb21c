"""Gathers the facts that the rules for notices judge."""

from floor_projections.rules import notices as rules
from floor_projections.rules.notices import Notice
from floor_projections.views.failures import FAILING
from floor_store import rejects
from floor_store.database import Connection
from floor_store.traces import span_counts

_REGRESSED = f"""
    SELECT repo, tool, nullif(target_host, ''), model, array_agg(failing_since), min(onset_position)
    FROM cases WHERE has_passed AND model = coalesce($1, model) AND {FAILING} GROUP BY 1, 2, 3, 4
"""
# For each model that has been the most tested, the position at which it last ceased to be.
_LED_UNTIL = """
    WITH sums AS (
        SELECT id, model, sum(total) OVER (PARTITION BY model ORDER BY id) AS results
        FROM slices WHERE on_line
    ), leads AS (
        SELECT model, lead(id, 1, 2::bigint << 60) OVER (ORDER BY id) AS until FROM (
            SELECT *, max(results) OVER (ORDER BY id) AS most FROM sums
        ) AS sums WHERE results = most
    )
    SELECT model, max(until) FROM leads GROUP BY 1
"""
# A repo that has sent nothing at all is waited for from when it declared its tools.
_HEARD = """
    SELECT repo, CASE WHEN total = 0 THEN listed_at ELSE (
        SELECT max(received_at) FROM (
            SELECT received_at FROM slices
            WHERE repo = repos.repo AND mode = 'ci' AND scope <> 'benchmark' AND NOT retracted
            ORDER BY id DESC LIMIT 50
        ) AS latest
    ) END FROM repos WHERE (SELECT true FROM listed_tools WHERE repo = repos.repo LIMIT 1)
        OR listed_at IS NULL AND (SELECT true FROM cases WHERE repo = repos.repo LIMIT 1)
"""


async def notices(
    connection: Connection, floor_model: str | None, silent_days: float, now: int
) -> list[Notice]:
    """All but `degraded`, which no database can tell."""
    regressed = await connection.fetch(_REGRESSED, floor_model)
    if regressed and not floor_model:  # A notice stays open when another model takes the lead.
        until = dict(map(tuple, await connection.fetch(_LED_UNTIL)))
        regressed = [row for row in regressed if row[-1] < until.get(row["model"], 0)]
        regressed.sort(key=lambda row: until[row["model"]])
    by_tool = {row[:3]: row[:5] for row in regressed}
    found: list[Notice | None] = [rules.regressed(*row) for row in by_tool.values()]
    last_rejected: dict[str, int] = {}
    for code, repo, _, last_at in await rejects.counts(connection):
        if code == "refused":
            found.append(rules.refused(last_at, now))
        elif repo and code != "duplicate":
            last_rejected[repo] = max(last_rejected.get(repo, 0), last_at)
    found += [rules.rejected(repo, at, now) for repo, at in last_rejected.items()]
    heard = await connection.fetch(_HEARD)
    found += [rules.silent(repo, at, silent_days, now) for repo, at in heard if at]
    found += [rules.unjudged(*pair, now) for pair in (await span_counts(connection)).items()]
    return list(filter(None, found))
