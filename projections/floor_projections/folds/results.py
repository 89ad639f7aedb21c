"""Folds a batch into the tables of facts, and notes what it outdates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from floor_contract.records.retraction import RETRACTION_KIND, Retraction
from floor_projections.folds import catalogs, redactions, reports, slices
from floor_projections.folds.dirt import RESULTS_A_STEP, Dirt
from floor_projections.items import CATEGORY, POSITION, Batch, Results
from floor_projections.rules.runs import Slice
from floor_projections.tables import insert
from floor_store.database import Connection


async def count(connection: Connection, batch: Batch) -> None:
    """The health counters, which count even an event that breaks another fold."""
    repos: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for results in batch.results:
        counts, total = repos[results.sent.repo], len(results.rows)
        counts[0] += total
        counts[1] += total * (results.sent.mode == "wild")
        counts[2] += [row[CATEGORY] for row in results.rows].count(None)
        counts[3] = max(counts[3], results.received_at)
    await connection.executemany(
        """
        INSERT INTO repos AS old VALUES ($1, $2, $3, $4, $5) ON CONFLICT (repo) DO UPDATE SET
            total = old.total + $2, wild = old.wild + $3, passed = old.passed + $4,
            received_at = greatest(old.received_at, $5)
        """,
        [(repo, *counts) for repo, counts in repos.items()],
    )


async def fold(connection: Connection, batch: Batch) -> None:
    await count(connection, batch)
    await reports.fold(connection, batch.records)
    rebranched = await catalogs.fold(connection, batch.records)
    decided = [
        (body.run_id, body.repo or "", each.rank, each.kind == RETRACTION_KIND, body.reason)
        for each in batch.records
        if isinstance(body := each.body, Retraction)
    ]
    await insert(connection, "retractions", decided)
    change = await slices.fold(connection, batch, {row[0] for row in decided}, rebranched)
    added: defaultdict[str, list[tuple[Slice, Results]]] = defaultdict(list)
    for results in batch.results:
        added[results.sent.repo].append((change.by_sent[results.sent], results))
    if added:
        await insert(connection, "results", _rows(chain(*added.values())))
    dirt = [each for repo, its in added.items() for each in _dirt(repo, its)]
    dirt += await redactions.fold(connection, batch)
    await insert(connection, "dirty", dirt + await slices.outdated(connection, batch, change))


def _rows(added: Iterable[tuple[Slice, Results]]) -> Iterator[tuple[Any, ...]]:
    for run, results in added:
        start = run.id, run.series, run.place
        for row in results.rows:
            yield start + row


def _dirt(repo: str, added: list[tuple[Slice, Results]]) -> Iterator[Dirt]:
    positions = sorted([row[POSITION] for _, results in added for row in results.rows])
    ids = list({run.id for run, _ in added})
    for start in range(0, len(positions), RESULTS_A_STEP // 2):
        some = positions[start : start + RESULTS_A_STEP // 2]
        yield Dirt(repo, some[0], some[-1], "added", ids, len(some))
