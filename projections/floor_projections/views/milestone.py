"""The shares of tools that are callable and proven: now, and on each of the last days."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct

from floor_contract.event import Name
from floor_contract.times import DAY, format_day
from floor_projections.folds.rollups import ALL_TIME
from floor_projections.items import Sample
from floor_projections.rules.main_line import MainLine, MainRun
from floor_projections.rules.milestone import Criteria, Standing, State, Tester, standing
from floor_projections.tally import Stats, Tally, count, rate, stats
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.main_runs import last_runs, samples_of
from floor_projections.views.queries import in_order
from floor_store.database import Connection


class MilestoneQuery(Criteria, kw_only=True):
    repo: Name | None = None
    tool: Name | None = None
    mode: Literal["ci"] = "ci"
    model: Name | None = None


class ToolName(NamedTuple):
    repo: str | None  # None for a host tool, which belongs to no repo
    tool: str
    target_host: str | None


class Share(Struct, kw_only=True):
    total: int
    callable: int
    share: float | None
    proven: int
    proven_share: float | None


class RepoShare(Share, kw_only=True):
    repo: str


class MilestoneTool(Stats, kw_only=True):
    repo: str | None
    tool: str
    target_host: str | None
    state: State
    proven: bool
    cases_needed: int


class Milestone(Share, kw_only=True):
    model: str | None
    by_state: dict[State, int]
    repos: list[RepoShare]
    tools: list[MilestoneTool]


class HistoryQuery(MilestoneQuery, kw_only=True):
    days: Annotated[int, Meta(ge=1, le=366)] = 30


class HistoryPoint(Share, kw_only=True):
    day: str


class History(Struct):
    model: str | None
    points: list[HistoryPoint]


class _Field(NamedTuple):
    """The model to judge, and each repo's tools with their hosts."""

    model: str | None
    tools: dict[str, set[tuple[str, str | None]]]

    def standings(
        self, lines: dict[str, MainLine], query: MilestoneQuery, now: int
    ) -> dict[ToolName, Standing]:
        testers: defaultdict[ToolName, list[Tester]] = defaultdict(list)
        for repo, line in lines.items():
            current = self.tools.get(repo, set())
            for _, tool, host in line.tools:
                tester = Tester(line, (tool, host) in current, len(current) > 1)
                testers[ToolName(None if host else repo, tool, host)].append(tester)
        names = {
            ToolName(None if host else repo, tool, host)
            for repo, tools in self.tools.items()
            for tool, host in tools
        }
        return {
            name: standing((self.model or "", *name[1:]), testers[name], query, now)
            for name in names
            if query.repo in (None, name.repo) and query.tool in (None, name.tool)
        }


async def milestone(
    connection: Connection, query: MilestoneQuery, floor_model: str | None, now: int
) -> Milestone:
    """Each tool's state under one model, and the shares of them that are callable and proven."""
    field = await _field(connection, query.model or floor_model)
    runs = await last_runs(connection, query.repo, field.model, query.runs)
    found = field.standings({repo: MainLine(each) for repo, each in runs.items()}, query, now)
    tallies = await _tallies(connection, found, field.model, query)
    rows = [
        MilestoneTool(
            state=found[name].state,
            proven=found[name].proven,
            cases_needed=found[name].cases_needed,
            **name._asdict(),
            **stats(tallies[name]),
        )
        for name in sorted(found, key=in_order)
    ]
    by_repo: defaultdict[str, list[Standing]] = defaultdict(list)
    for name, each in found.items():
        if name.repo is not None:
            by_repo[name.repo].append(each)
    states = Counter(row.state for row in rows)
    return Milestone(
        model=field.model,
        by_state={state: states[state] for state in get_args(State)},
        repos=[RepoShare(repo=repo, **_share(by_repo[repo])) for repo in sorted(by_repo)],
        tools=rows,
        **_share(found.values()),
    )


async def _tallies(
    connection: Connection, found: dict[ToolName, Standing], model: str | None, query: Criteria
) -> dict[ToolName, Tally]:
    """Each tool's results in its last few runs."""
    tools_of: defaultdict[MainRun, list[ToolName]] = defaultdict(list)
    for name, each in found.items():
        for run in each.runs:
            tools_of[run].append(name)
    tallies = {name: Tally() for name in found}
    async for run, samples in samples_of(connection, tools_of):
        by_tool: defaultdict[tuple[Any, ...], list[Sample]] = defaultdict(list)
        for sample in samples:
            if query.persona in (None, sample.case[4]):
                by_tool[sample.case[:3]].append(sample)
        for name in tools_of[run]:
            count(tallies[name], by_tool[model, *name[1:]])
    return tallies


async def history(
    connection: Connection, query: HistoryQuery, floor_model: str | None, now: int
) -> History:
    """The milestone at the end of each of the last UTC days, against today's tools."""
    field = await _field(connection, query.model or floor_model)
    first = now // DAY - query.days + 1
    runs = await last_runs(connection, query.repo, field.model, query.runs, since=first * DAY)
    lines = {repo: MainLine() for repo in runs}
    by_day = {
        (repo, day): list(some)
        for repo, each in runs.items()
        for day, some in groupby(each, lambda run: max(run.time // DAY, first))
    }
    points = []
    for day in range(first, first + query.days):
        for repo, line in lines.items():
            line.add(by_day.get((repo, day), ()))
        found = field.standings(lines, query, min((day + 1) * DAY, now))
        points.append(HistoryPoint(day=format_day(day), **_share(found.values())))
    return History(field.model, points)


async def _field(connection: Connection, model: str | None) -> _Field:
    results: Counter[str] = Counter()
    seen: defaultdict[str, set[tuple[str, str | None]]] = defaultdict(set)
    for repo, tool, host, its_model, judged in await connection.fetch(
        f"SELECT repo, tool, target_host, model, judged FROM {ALL_TIME.table} WHERE judged > 0"
    ):
        results[its_model] += judged
        seen[repo].add((tool, host))
    listed = {repo: set(each.tools) for repo, each in (await read_catalogs(connection)).items()}
    model = model or max(sorted(results), key=results.__getitem__, default=None)
    return _Field(model, seen | listed)


def _share(found: Collection[Standing]) -> dict[str, Any]:
    callable_tools = sum([each.state == "callable" for each in found])
    proven = sum([each.proven for each in found])
    return {
        "total": len(found),
        "callable": callable_tools,
        "share": rate(callable_tools, len(found)),
        "proven": proven,
        "proven_share": rate(proven, len(found)),
    }
