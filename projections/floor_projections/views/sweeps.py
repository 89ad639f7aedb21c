"""Finds the sweep that says where a model saturates."""

from collections import Counter, defaultdict
from typing import Any

from floor_projections.rules.saturation import LEAST_CASES, Saturation, ToolCountPoint, saturation
from floor_projections.tally import SAMPLE, stats_of
from floor_projections.views.queries import Filters
from floor_store.database import Connection
from floor_store.where import Where

_MOST_SWEEPS = 50


async def latest_saturation(connection: Connection, query: Filters) -> Saturation | None:
    """By the latest sweep that can tell. A sender may have made a run of each count, too."""
    start, end = query.span()
    where = Where("scope = 'sweep' AND NOT retracted")
    where.equal(repo=query.repo, model=query.model, mode=query.mode)
    where.add("ended_at >= ?", start).add("started_at < ?", end)
    sql = f"SELECT id, repo, model FROM slices WHERE {where} ORDER BY id DESC LIMIT {_MOST_SWEEPS}"
    runs = await connection.fetch(sql, *where.values)
    pooled = defaultdict(list)
    for run in runs:
        pooled[run[1:]].append(run[0])
    for whose, ids in [*((run[1:], [run[0]]) for run in runs), *pooled.items()]:
        where = query.on("tool", "target_host", "persona").add("slice = ANY(?)", ids)
        sql = (
            f"SELECT tools_in_context, {SAMPLE} FROM results WHERE tools_in_context > 0 AND {where}"
        )
        if found := _of_common_cases(await connection.fetch(sql, *where.values)):
            found.repo, found.model = whose
            return found
    return None


def _of_common_cases(rows: list[Any]) -> Saturation | None:
    ran = {(row[0], row[-1]) for row in rows}
    # A count that has barely begun must not take the other counts' cases away.
    counts = {n for n, cases in Counter(n for n, _ in ran).items() if cases >= LEAST_CASES}
    samples = defaultdict(list)
    for row in rows:
        if all((count, row[-1]) in ran for count in counts):
            samples[row[0]].append(row[1:])
    points = {n: ToolCountPoint(tools_in_context=n, **stats_of(samples[n])) for n in samples}
    if found := saturation(points):
        found.points = [points[count] for count in sorted(counts & points.keys())]
    return found
