"""Tools that pass their tests, and fail in real use."""

from collections import defaultdict
from datetime import date
from functools import reduce

from msgspec import Struct
from msgspec.structs import asdict

from floor_contract.times import DAY, format_day
from floor_projections.tally import Stats, Tally, add, stats
from floor_projections.views.cells import tallies
from floor_projections.views.milestone import MilestoneQuery, milestone, most_tested
from floor_projections.views.queries import Filters, FindingsQuery, in_order, page
from floor_store.database import Connection


class Mismatch(Struct):
    repo: str | None  # null for a host tool
    tool: str
    target_host: str | None
    ci: Stats
    wild: Stats
    clear: bool  # The whole interval of `wild` is under the milestone's threshold.
    wild_model: str  # The model as most of the fails in real use spell it.


class RealUse(Struct):
    model: str | None
    since: date
    tools: list[Mismatch]
    next_cursor: str | None


async def real_use(
    connection: Connection, query: FindingsQuery, floor_model: str | None, now: int
) -> RealUse:
    """Callable tools whose `wild` results of the last 14 days are under 95%, most fails first."""
    model = query.model or floor_model or await most_tested(connection)
    criteria = MilestoneQuery(repo=query.repo)
    since = date.fromisoformat(format_day(now // DAY - criteria.stale_days + 1))
    seen: defaultdict[tuple[object, ...], list[tuple[str, Tally]]] = defaultdict(list)
    stem = model and model.removesuffix(":latest")
    for name in (stem, f"{stem}:latest") if stem else ():  # To Ollama, these are one model.
        wild = Filters(repo=query.repo, model=name, mode="wild", since=since)
        found = await tallies(connection, wild, "repo, tool, target_host")
        for (repo, tool, host), tally in found.items():
            seen[None if host else repo, tool, host or None].append((name, tally))
    rows = []
    for tested in (await milestone(connection, criteria, model, now)).tools if seen else ():
        key = tested.repo, tested.tool, tested.target_host
        if tested.state == "callable" and key in seen:
            name, _ = max(seen[key], key=lambda each: each[1].total - each[1].passed)
            whole = reduce(add, [tally for _, tally in seen[key]])
            used = Stats(**stats(whole, whole.total))
            if used.passed / used.total < criteria.threshold:
                ci = Stats(
                    **{k: v for k, v in asdict(tested).items() if k in Stats.__struct_fields__}
                )
                is_clear = (used.by_case_high or 0) < criteria.threshold
                if query.clear in (None, is_clear):
                    rows.append(Mismatch(*key, ci, used, is_clear, name))

    def order(row: Mismatch) -> tuple[object, ...]:
        return -row.wild.failed, *in_order((row.repo, row.tool, row.target_host))

    return RealUse(model, since, *page(rows, order, query))
