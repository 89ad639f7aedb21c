"""Who has gone silent, and whose events are turned away."""

from collections import Counter
from typing import Any

from msgspec import Struct

from floor_contract.times import format_time
from floor_projections.folds.arrivals import ARRIVALS
from floor_projections.tally import Stats, Tally, stats
from floor_projections.views.cells import read_groups
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, page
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
    figures = {
        repo: part async for repo, part in per_repo(connection, _stats, query, only=query.repo)
    }
    arrivals = await connection.fetch(f"SELECT repo, state FROM {ARRIVALS.table}")
    received = {repo: ARRIVALS.decode(state).last_received_at for repo, state in arrivals}
    rejected: Counter[str] = Counter()
    conflicts: Counter[str] = Counter()
    last_rejected: dict[str, int] = {}
    for code, repo, total, last_at in await rejects.counts(connection):
        if repo and code == "conflict":
            conflicts[repo] += total
        elif repo and code != "duplicate":
            rejected[repo] += total
            last_rejected[repo] = max(last_rejected.get(repo, 0), last_at)

    names = {repo for repo in [*figures, *rejected] if query.repo in (None, repo)}
    shown, cursor = page(names, lambda repo: (repo,), query)
    rows = [
        RepoRow(
            repo=repo,
            last_received_at=format_time(received[repo]) if repo in received else None,
            rejected=rejected[repo],
            last_rejected_at=format_time(last_rejected[repo]) if repo in last_rejected else None,
            conflicts=conflicts[repo],
            **figures.get(repo) or stats(Tally()),
        )
        for repo in shown
    ]
    return Repos(rows, cursor)


async def _stats(connection: Connection, repo: str, query: Filters) -> dict[str, Any] | None:
    return next((group.stats() for group in await read_groups(connection, repo, query, [])), None)
