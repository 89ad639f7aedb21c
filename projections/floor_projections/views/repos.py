"""Who has gone silent, and whose events are turned away."""

from collections import Counter

from msgspec import Struct

from floor_contract.limits import DEFAULT_PAGE
from floor_contract.times import format_time
from floor_projections.tally import Stats, Tally, stats
from floor_projections.views.cells import groups
from floor_projections.views.queries import Filters, Limit, page
from floor_store import rejects
from floor_store.database import Connection


class RepoRow(Stats, kw_only=True):
    repo: str
    last_received_at: str | None
    rejected: int
    last_rejected_at: str | None
    conflicts: int


class Repos(Struct):
    repos: list[RepoRow]
    next_cursor: str | None


async def repos(connection: Connection, query: Filters) -> Repos:
    """Every repo that has sent anything. Filters other than `repo` narrow its stats alone."""
    known = dict(map(tuple, await connection.fetch("SELECT repo, received_at FROM repos")))
    received = {repo: at for repo, at in known.items() if at is not None}
    rejected: Counter[str] = Counter()
    conflicts: Counter[str] = Counter()
    last_rejected: dict[str, int] = {}
    for code, repo, total, last_at in await rejects.counts(connection):
        if repo and code == "conflict":
            conflicts[repo] += total
        elif repo and code != "duplicate":
            rejected[repo] += total
            last_rejected[repo] = max(last_rejected.get(repo, 0), last_at)

    listed = {repo for repo in [*known, *rejected] if query.repo in (None, repo)}
    shown, cursor = page(listed, lambda repo: (repo,), query)
    # The repos that have figures are among those listed, so their page reaches at least as far.
    figures = {g.key[0]: g.stats for g in (await groups(connection, query, "repo"))[0]}
    rows = [
        RepoRow(
            repo=repo,
            last_received_at=format_time(received[repo]) if repo in received else None,
            rejected=rejected[repo],
            last_rejected_at=format_time(last_rejected[repo]) if repo in last_rejected else None,
            conflicts=conflicts[repo],
            **figures.get(repo) or stats(Tally(), 0),
        )
        for repo in shown
    ]
    return Repos(rows, cursor)


class Names(Struct):
    repos: list[str]
    models: list[str]


class NamesQuery(Struct):
    limit: Limit = DEFAULT_PAGE


async def names(connection: Connection, query: NamesQuery) -> Names:
    """The first names in `repos` and in `models`, without the cost of their stats."""
    sql = """
        SELECT ARRAY(
            SELECT repo FROM repos UNION SELECT repo COLLATE "C" FROM floor.turned_away
            WHERE repo <> '' AND code NOT IN ('duplicate', 'conflict') ORDER BY 1 LIMIT $1
        ), ARRAY(SELECT DISTINCT model FROM repo_days ORDER BY 1 LIMIT $1)
    """
    return Names(*(await connection.fetch(sql, query.limit))[0])
