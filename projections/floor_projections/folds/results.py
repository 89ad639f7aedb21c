"""Folds a batch into the tables of facts, and notes which tools it outdates."""

from collections import defaultdict
from typing import Any

from floor_contract.records.retraction import RETRACTION_KIND, Retraction
from floor_projections.folds import catalogs, reports, slices
from floor_projections.folds.dirt import Dirt
from floor_projections.items import CATEGORY, HOST, POSITION, TOOL, TOOL_KEY, Batch, Sent
from floor_projections.rules.runs import Slice, least
from floor_projections.tables import in_thread, insert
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
        (each.body.run_id, each.body.repo or "", each.rank, each.kind == RETRACTION_KIND)
        for each in batch.records
        if isinstance(each.body, Retraction)
    ]
    await insert(connection, "retractions", decided)
    change = await slices.fold(connection, batch, {row[0] for row in decided}, rebranched)
    rows, dirt = await in_thread(connection, _rows, batch, change.by_sent)
    await insert(connection, "results", rows)
    await insert(connection, "dirty", dirt + await slices.outdated(connection, batch, change))


def _rows(batch: Batch, runs: dict[Sent, Slice]) -> tuple[list[tuple[Any, ...]], list[Dirt]]:
    rows: list[tuple[Any, ...]] = []
    tools: defaultdict[int, list[tuple[Slice, list[Any]]]] = defaultdict(list)
    for results in batch.results:
        run = runs[results.sent]
        start = run.id, run.series, run.place
        rows += [start + row for row in results.rows]
        own = defaultdict(list)
        for row in results.rows:
            own[row[TOOL_KEY]].append(row)
        for key, some in own.items():
            tools[key].append((run, some))
    dirt = []
    for key, parts in tools.items():
        since, size, day = batch.end, 0, None
        for run, some in parts:
            since, size = min(since, some[0][POSITION]), size + len(some)
            day = least(day, run.day) if run.on_line else day
        ids = list({run.id for run, _ in parts})
        names = key, some[0][TOOL], some[0][HOST], run.model, run.mode
        dirt.append(Dirt(run.repo, since, batch.end, "added", ids, size, day, *names))
    return rows, dirt
