"""The figures in `health`."""

from collections import Counter

from msgspec import Struct

from floor_contract.times import format_time
from floor_projections.tables import LIVE
from floor_store import rejects
from floor_store.database import Connection
from floor_store.traces import span_counts


class Traces(Struct):
    judged: int  # spans whose calls became events
    unjudged: int  # spans of a model that lack the tools or the reply


class Counters(Struct, kw_only=True):
    events_total: int
    duplicates_total: int
    conflicts_total: int
    refused_total: int  # writes that got 401 or 403
    rejected_total: int
    rejected_by_code: dict[str, int]
    by_mode: dict[str, int]
    by_outcome: dict[str, int]
    last_received_at: str | None
    traces: Traces


class Troubles(Struct):
    skipped: int  # records that broke a fold
    set_aside: int  # records that the log refused


async def counters(connection: Connection) -> Counters:
    sql = "SELECT sum(total), sum(wild), sum(passed), max(received_at) FROM repos"
    [(*sums, last)] = await connection.fetch(sql)
    total, wild, passed = (int(each or 0) for each in sums)
    codes: Counter[str] = Counter()
    for count in await rejects.counts(connection):
        codes[count.code] += count.total
    spans = (await span_counts(connection)).values()
    return Counters(
        events_total=total,
        duplicates_total=codes.pop("duplicate", 0),
        conflicts_total=codes.pop("conflict", 0),
        refused_total=codes.pop("refused", 0),
        rejected_total=codes.total(),
        rejected_by_code=dict(sorted(codes.items())),
        by_mode={"ci": total - wild, "wild": wild},
        by_outcome={"pass": passed, "fail": total - passed},
        last_received_at=None if last is None else format_time(last),
        traces=Traces(sum(s.judged for s in spans), sum(s.unjudged for s in spans)),
    )


async def troubles(connection: Connection) -> Troubles:
    row = await connection.fetchrow(
        f"SELECT (SELECT count(*) FROM {LIVE}.skipped), (SELECT count(*) FROM floor.set_aside)"
    )
    assert row
    return Troubles(*row)
