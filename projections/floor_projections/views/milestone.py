"""The shares of tools that are callable and proven: now, and on each of the last days."""

from asyncio import to_thread
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from floor_contract.event import Name
from floor_contract.times import DAY, format_day
from floor_projections.folds.rollups import decode_cell
from floor_projections.items import Sample
from floor_projections.rules.main_line import MainLine, MainRun
from floor_projections.rules.milestone import (
    Criteria,
    Evidence,
    Standing,
    State,
    last_runs_in,
    standing,
    weigher,
)
from floor_projections.rules.pace import Pace, pace
from floor_projections.tally import Stats, Tally, count, merged, rate, stats
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.cells import read_groups
from floor_projections.views.main_runs import last_runs, samples_of
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters
from floor_store.database import Connection

Tool = tuple[str, str | None]  # With its host. A host tool belongs to no repo, and counts once.

_CI = Filters(mode="ci")


class MilestoneQuery(Criteria, kw_only=True):
    repo: Name | None = None
    tool: Name | None = None
    mode: Literal["ci"] = "ci"
    model: Name | None = None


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
    deadline: date | None = None


class HistoryPoint(Share, kw_only=True):
    day: str


class History(Struct, omit_defaults=True):
    model: str | None
    points: list[HistoryPoint]
    pace: Pace | None = None  # only with a deadline


class _Hosted(NamedTuple):
    """One repo's evidence of a host tool."""

    is_current: bool
    evidence: Evidence
    tallies: dict[bytes, Tally]  # By the mark of the run.


class _Tested(NamedTuple):
    """A repo's own tools with their standings and stats, and its evidence of host tools."""

    own: list[tuple[str, Standing, dict[str, Any]]]
    hosted: list[tuple[Tool, _Hosted]]


async def milestone(
    connection: Connection, query: MilestoneQuery, floor_model: str | None, now: int
) -> Milestone:
    """Each tool's state under one model, and the shares of them that are callable and proven."""
    model = query.model or floor_model or await most_tested(connection)
    parts = per_repo(connection, _tested, query, model, only=query.repo)
    tested = {repo: part async for repo, part in parts}

    def row(
        repo: str | None, tool: Tool, found: Standing, figures: dict[str, Any]
    ) -> MilestoneTool:
        state = found.state(query, now)
        return MilestoneTool(
            repo=repo,
            tool=tool[0],
            target_host=tool[1],
            state=state,
            proven=state == "callable" and not found.cases_needed,
            cases_needed=found.cases_needed,
            **figures,
        )

    rows, repos = [], []
    for tool, testers in _host_tools((part.hosted for part in tested.values()), query):
        evidence = [each.evidence for each in testers]
        tallies = {mark: tally for each in testers for mark, tally in each.tallies.items()}
        tally = merged([Tally(), *(tallies[run[0]] for run in last_runs_in(evidence, query))])
        rows.append(row(None, tool, standing(evidence, query), stats(tally)))
    for repo, part in tested.items():
        if own := [row(repo, (tool, None), found, figures) for tool, found, figures in part.own]:
            repos.append(RepoShare(repo=repo, **_share(Counter((r.state, r.proven) for r in own))))
            rows += own
    states = Counter(row.state for row in rows)
    return Milestone(
        model=model,
        by_state={state: states[state] for state in get_args(State)},
        repos=repos,
        tools=rows,
        **_share(Counter((row.state, row.proven) for row in rows)),
    )


async def _tested(
    connection: Connection, repo: str, query: MilestoneQuery, model: str | None
) -> _Tested:
    current = await current_tools(connection, repo)
    runs = await last_runs(connection, repo, model, query.runs)
    line = await to_thread(MainLine, runs)
    weigh = weigher(line, query, current)
    tools = _asked_for(current, line, query)
    found = await to_thread(dict, ((tool, weigh((model or "", *tool))) for tool in tools))
    tools_of: defaultdict[bytes, list[Tool]] = defaultdict(list)
    for tool, evidence in found.items():
        for mark, _, _ in evidence.runs:
            tools_of[mark].append(tool)
    tallies: defaultdict[Tool, dict[bytes, Tally]] = defaultdict(dict)

    def add(run: MainRun, samples: Iterable[Sample]) -> None:
        by_tool: defaultdict[tuple[Any, ...], list[Sample]] = defaultdict(list)
        for sample in samples:
            if query.persona in (None, sample.case[4]):
                by_tool[sample.case[:3]].append(sample)
        for tool in tools_of[run.latest]:
            # Only a host tool's runs must be kept apart, since other repos' may come between.
            count(
                tallies[tool].setdefault(run.latest if tool[1] else b"", Tally()),
                by_tool[model, *tool],
            )

    async for run, samples in samples_of(connection, (r for r in runs if r.latest in tools_of)):
        await to_thread(add, run, samples)
    own = (
        (tool, standing([evidence], query), stats(tallies[tool, None].get(b"", Tally())))
        for (tool, host), evidence in found.items()
        if host is None
    )
    hosted = [(t, _Hosted(t in current, found[t], tallies[t])) for t in found if t[1]]
    return _Tested(await to_thread(list, own), hosted)


class _Day(NamedTuple):
    own: list[tuple[Standing, int]]  # How many of the repo's own tools have each standing.
    hosted: list[tuple[Tool, _Hosted]]


async def history(
    connection: Connection, query: HistoryQuery, floor_model: str | None, now: int
) -> History:
    """The milestone at the end of each of the last UTC days, against today's tools."""
    model = query.model or floor_model or await most_tested(connection)
    first = now // DAY - query.days + 1
    undated = replace(query, deadline=None)  # No part depends on it, so all deadlines share them.
    found_days = per_repo(connection, _days, undated, model, first, only=query.repo)
    parts = [days async for _, days in found_days]

    def point(index: int) -> HistoryPoint:
        found = [pair for days in parts for pair in days[index].own]
        for _, testers in _host_tools((days[index].hosted for days in parts), query):
            found.append((standing([each.evidence for each in testers], query), 1))
        end = min((first + index + 1) * DAY, now)
        states: Counter[tuple[State, bool]] = Counter()
        for each, tools in found:
            state = each.state(query, end)
            states[state, state == "callable" and not each.cases_needed] += tools
        return HistoryPoint(day=format_day(first + index), **_share(states))

    points = await to_thread(list, map(point, range(query.days)))
    if query.deadline is None:
        return History(model, points)
    counts = [each.callable for each in points]
    return History(model, points, pace(counts, points[-1].total, query.deadline, now))


async def _days(
    connection: Connection, repo: str, query: HistoryQuery, model: str | None, first: int
) -> list[_Day]:
    current = await current_tools(connection, repo)
    runs = await last_runs(connection, repo, model, query.runs, since=first * DAY)
    by_day = {day: list(some) for day, some in groupby(runs, lambda r: max(r.time // DAY, first))}
    line = MainLine()
    weigh = weigher(line, query, current)

    def end_of(day: int) -> _Day:
        line.add(by_day.get(day, ()))
        found = {tool: weigh((model or "", *tool)) for tool in _asked_for(current, line, query)}
        own = Counter([standing([found[tool]], query) for tool in found if not tool[1]])
        hosted = [(tool, _Hosted(tool in current, found[tool], {})) for tool in found if tool[1]]
        return _Day(list(own.items()), hosted)

    def one_pass() -> Iterable[_Day]:
        for day in range(first, first + query.days):
            if day == first or day in by_day:
                last = end_of(day)
            yield last

    return await to_thread(list, one_pass())


def _asked_for(current: set[Tool], line: MainLine, query: MilestoneQuery) -> list[Tool]:
    """The repo's tools, and the host tools that it once tested, whose runs still count."""
    tools = current | {tool[1:] for tool in line.tools if tool[2]}
    return sorted((t for t in tools if query.tool in (None, t[0])), key=lambda t: t[0])


def _host_tools(
    repos: Iterable[list[tuple[Tool, _Hosted]]], query: MilestoneQuery
) -> list[tuple[Tool, list[_Hosted]]]:
    """Each host tool that some repo has now, with the evidence of every repo."""
    testers: defaultdict[Tool, list[_Hosted]] = defaultdict(list)
    for hosted in repos if query.repo is None else ():
        for tool, each in hosted:
            testers[tool].append(each)
    return [(t, testers[t]) for t in sorted(testers) if any(e.is_current for e in testers[t])]


async def _judged(
    connection: Connection, repo: str, query: Filters = _CI
) -> list[tuple[str, str | None, str, int]]:
    """Each tool, host and model that has results on the main line, and how many."""
    by = ["tool", "target_host", "model"]
    groups = await read_groups(connection, repo, query, by)
    counts: list[Any] = [
        (*g.key, sum([decode_cell(cell).judged for cell in g.cells])) for g in groups
    ]
    return [each for each in counts if each[3]]


async def most_tested(connection: Connection) -> str | None:
    results: Counter[str] = Counter()
    async for _, judged in per_repo(connection, _judged, _CI):
        for _, _, model, number in judged:
            results[model] += number
    return max(sorted(results), key=results.__getitem__, default=None)


async def current_tools(connection: Connection, repo: str) -> set[Tool]:
    if catalog := (await read_catalogs(connection, repo)).get(repo):
        return set(catalog.tools)
    return {(tool, host) for tool, host, _, _ in await _judged(connection, repo)}


def _share(states: Counter[tuple[State, bool]]) -> dict[str, Any]:
    """Takes how many tools have each state, and are proven or not."""
    total, proven = states.total(), states["callable", True]
    callable_tools = proven + states["callable", False]
    return {
        "total": total,
        "callable": callable_tools,
        "share": rate(callable_tools, total),
        "proven": proven,
        "proven_share": rate(proven, total),
    }
