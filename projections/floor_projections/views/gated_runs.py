"""The list of runs, each with the gate's verdict."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from floor_contract.errors import Refused
from floor_projections.rules.gate import GateQuery, Verdict
from floor_projections.views.gate import gate
from floor_projections.views.runs import RunRow, RunsQuery, rows_with_cursors
from floor_store.database import Connection

# Any later record can change a verdict, so none is stored, and a request must not judge for ever.
MOST_RUNS, MOST_RESULTS = 200, 20_000


class GatedRunsQuery(RunsQuery, kw_only=True):
    verdict: Verdict | None = None


class GatedRun(RunRow, kw_only=True):
    verdict: Verdict | None  # null for real use, and while the gate cannot say


class GatedRuns(Struct):
    runs: list[GatedRun]
    next_cursor: str | None


async def gated_runs(
    connection: Connection, query: GatedRunsQuery, now: int, bus_is_away: bool
) -> GatedRuns:
    """As `runs`, with the gate's verdict under no options. A page may end early."""
    scan = replace(query, limit=min(query.limit, MOST_RUNS))
    if query.verdict:
        scan = replace(query, limit=MOST_RUNS, mode=query.mode or "ci")
    found, has_more = await rows_with_cursors(connection, scan)
    rows, judged = [], 0
    for number, (run, cursor) in enumerate(found, 1):
        verdict = None
        try:
            if "ci" in run.modes:
                judged += run.total
                asked = GateQuery(run=run.run_id, repo=run.repo)
                verdict = (await gate(connection, asked, now, bus_is_away)).verdict
        except Refused:
            if query.verdict:  # Left out, it could be the failed run that is looked for.
                raise
        if query.verdict in (None, verdict):
            rows.append(GatedRun(verdict=verdict, **asdict(run)))
        if (len(rows) == query.limit or judged >= MOST_RESULTS) and number < len(found):
            return GatedRuns(rows, cursor)
    return GatedRuns(rows, found[-1][1] if has_more else None)
