"""Gathers the facts that the rules for notices judge."""

from floor_projections.decisions import read_rules
from floor_projections.folds.arrivals import ARRIVALS
from floor_projections.folds.runs import RUNS
from floor_projections.items import mark_position
from floor_projections.rules import notices as rules
from floor_projections.rules.notices import Notice
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.failures import regressed_tools
from floor_projections.views.milestone import current_tools, most_tested
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters
from floor_store import rejects
from floor_store.database import Connection
from floor_store.traces import span_counts

_RUNS_AT_ONCE = 50


async def notices(
    connection: Connection, floor_model: str | None, silent_days: float, now: int
) -> list[Notice]:
    """All but `degraded`, which no database can tell."""
    found: list[Notice | None] = []
    if model := floor_model or await most_tested(connection):
        tools = await regressed_tools(connection, model)
        found += [rules.regressed(*tool, model, since) for tool, since in tools.items()]
    last_rejected: dict[str, int] = {}
    for code, repo, _, last_at in await rejects.counts(connection):
        if code == "refused":
            found.append(rules.refused(last_at, now))
        elif repo and code not in ("duplicate", "conflict"):
            last_rejected[repo] = max(last_rejected.get(repo, 0), last_at)
    found += [rules.rejected(repo, at, now) for repo, at in last_rejected.items()]
    senders = {row[0] for row in await connection.fetch(f"SELECT repo FROM {ARRIVALS.table}")}
    async for repo, (listed_at, heard_at) in per_repo(connection, _heard, Filters(mode="ci")):
        # A repo that has sent nothing at all is waited for from when it declared its tools.
        if since := heard_at if repo in senders else listed_at:
            found.append(rules.silent(repo, since, silent_days, now))
    found += [rules.unjudged(*pair, now) for pair in (await span_counts(connection)).items()]
    return list(filter(None, found))


async def _heard(connection: Connection, repo: str, _: Filters) -> tuple[int | None, int | None]:
    """When its catalog came, and its last result that counts. None for a repo with no tools."""
    if not await current_tools(connection, repo):
        return None, None
    catalog = (await read_catalogs(connection, repo)).get(repo)
    decided = await read_rules(connection)
    latest: list[int] = []
    before = 2**63 - 1
    while not latest and (
        rows := await connection.fetch(
            f"SELECT run_id, state, first_position FROM {RUNS.table} "
            "WHERE repo = $1 AND ci AND first_position < $2 ORDER BY first_position DESC LIMIT $3",
            *(repo, before, _RUNS_AT_ONCE),
        )
    ):
        before = rows[-1][2]
        runs = [RUNS.decode(row[1]) for row in rows if not decided.is_retracted(row[0], repo)]
        latest = [mark_position(run.latest) for run in runs if run.scope != "benchmark"]
    sql = "SELECT max(received_at) FROM floor.log WHERE position = ANY($1)"
    return catalog.order[0] if catalog else None, await connection.fetchval(sql, latest)
