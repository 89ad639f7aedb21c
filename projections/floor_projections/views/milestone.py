"""The shares of tools that are callable and proven: now, and on each of the last days."""

from asyncio import to_thread
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct, json, msgpack
from msgspec.structs import asdict

from floor_contract.event import Name
from floor_contract.times import DAY, format_day
from floor_projections.folds import tools as judging
from floor_projections.folds.histories import samples_of
from floor_projections.folds.tools import FOREVER
from floor_projections.items import key_of
from floor_projections.rules.cases import KEPT_RUNS
from floor_projections.rules.milestone import (
    Criteria,
    Evidence,
    Hosted,
    Proof,
    State,
    joined,
    proof_of,
    standing,
)
from floor_projections.rules.pace import Pace, pace
from floor_projections.tally import Stats, rate, stats_of
from floor_store.database import Connection
from floor_store.where import Where

_TOOLS_AT_ONCE = 100

# A past day ends at midnight, so to it the tools that ran on one day are equally stale.
_ALIKE = f"""
    SELECT day, until, repo = ANY($2), count(*),
        CASE WHEN until >= $4 THEN last_run_at ELSE last_run_at / {DAY} * {DAY} END,
        total, passed_raw, cases, failing, proving, proving_alone
    FROM tool_days WHERE tool_key = ANY($1) AND until > $3 GROUP BY 1, 2, 3, 5, 6, 7, 8, 9, 10, 11
"""

_decode_hosted = msgpack.Decoder(Hosted).decode
_decode_stats = json.Decoder(Stats).decode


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


class Breakdown(Share, kw_only=True):
    by_state: dict[State, int]


class RepoShare(Breakdown, kw_only=True):
    repo: str


class MilestoneTool(Stats, kw_only=True):
    repo: str | None
    tool: str
    target_host: str | None
    state: State
    proven: bool
    cases_needed: int
    proof: Proof


class Milestone(Breakdown, kw_only=True):
    model: str | None
    hosts: Breakdown  # The hosts' tools, which belong to no repo.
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


class _Tools(NamedTuple):
    """Today's tools, as repo, tool and host."""

    current: set[tuple[str, str, str]]
    with_rivals: set[str]  # The repos that have several.
    own: list[tuple[str, str]]  # Those that are asked for, in order.
    hosts: list[tuple[str, str]]  # A host tool belongs to no repo, and counts once.


async def milestone(
    connection: Connection, query: MilestoneQuery, floor_model: str | None, now: int
) -> Milestone:
    """Each tool's state under one model, and the shares of them that are callable and proven."""
    model = query.model or floor_model or await most_tested(connection)
    tools = await _tools(connection, query)
    days = await _tool_days(connection, query, model, FOREVER - 1)
    tested = {day[3:5]: day for day in days if not day[5]}
    untested = stats_of([])

    def row(repo: str | None, tool: str, host: str | None, found: Evidence, stats: Any) -> Any:
        state, needed = standing(found, repo in tools.with_rivals, query, now)
        proof = proof_of(state, needed)
        return MilestoneTool(
            repo=repo,
            tool=tool,
            target_host=host,
            state=state,
            proven=proof == "proven",
            proof=proof,
            cases_needed=needed,
            **stats,
        )

    rows, testers = [], _testers(days, tools)
    for tool, host in tools.hosts:
        found, runs = joined([each for _, _, each in testers[tool, host]], query)
        pairs = [(run.slice, key_of(repo, tool, host, model, "ci")) for repo, run in runs]
        samples = (await samples_of(connection, pairs, query.persona)).values()
        rows.append(row(None, tool, host, found, stats_of([s for its in samples for s in its])))

    def add_own() -> None:
        for repo, tool in tools.own:
            day = tested.get((repo, tool))
            found = Evidence(*day[7:14]) if day else Evidence()
            stats = asdict(_decode_stats(day[-1])) if day else untested
            rows.append(row(repo, tool, None, found, stats))

    await to_thread(add_own)
    by_repo: defaultdict[str | None, list[MilestoneTool]] = defaultdict(list)
    for each in rows:
        by_repo[each.repo].append(each)
    return Milestone(
        model=model,
        hosts=Breakdown(**_breakdown(by_repo[None])),
        repos=[RepoShare(repo=repo, **_breakdown(its)) for repo, its in by_repo.items() if repo],
        tools=rows,
        **_breakdown(rows),
    )


async def history(
    connection: Connection, query: HistoryQuery, floor_model: str | None, now: int
) -> History:
    """The milestone at the end of each of the last UTC days, against today's tools."""
    model = query.model or floor_model or await most_tested(connection)
    tools = await _tools(connection, query)
    shown = range(now // DAY - query.days + 1, now // DAY + 1)
    own: list[Any]
    if _is_stored(query):
        days = await _tool_days(connection, query, model, shown[0], "target_host <> ''")
        keys = [key_of(repo, tool, "", model, "ci") for repo, tool in tools.own]
        own = await connection.fetch(_ALIKE, keys, [*tools.with_rivals], shown.start, shown.stop)
    else:
        days = await _tool_days(connection, query, model, shown[0])
        its = [row for row in days if not row[5] and row[3:6] in tools.current]
        own = [(*row[1:3], row[3] in tools.with_rivals, 1, *row[7:14]) for row in its]
    states: dict[int, Counter[tuple[State, bool]]] = {day: Counter() for day in shown}

    def count(found: Evidence, has_rivals: bool, day: int, tools: int = 1) -> None:
        state, needed = standing(found, has_rivals, query, min((day + 1) * DAY, now))
        states[day][state, proof_of(state, needed) == "proven"] += tools

    def points() -> list[HistoryPoint]:
        for since, until, has_rivals, number, *figures in own:
            found = Evidence(*figures)
            for day in range(max(since, shown.start), min(until, shown.stop)):
                count(found, has_rivals, day, number)
        testers = _testers(days, tools)
        for day in shown:
            for tool in tools.hosts:
                then = [each for since, until, each in testers[tool] if since <= day < until]
                count(joined(then, query)[0], False, day)
            states[day]["untested", False] += len(tools.own + tools.hosts) - states[day].total()
        return [HistoryPoint(day=format_day(day), **_share(states[day])) for day in shown]

    found = await to_thread(points)
    counts = [each.callable for each in found]
    paced = pace(counts, found[-1].total, query.deadline, now) if query.deadline else None
    return History(model, found, paced)


async def most_tested(connection: Connection) -> str | None:
    sql = "SELECT model FROM slices WHERE on_line GROUP BY 1 ORDER BY sum(total) DESC, 1 LIMIT 1"
    model: str | None = await connection.fetchval(sql)
    return model


async def _tools(connection: Connection, query: MilestoneQuery) -> _Tools:
    where = Where().equal(repo=query.repo)
    sql = f"SELECT * FROM current_tools WHERE {where} ORDER BY 1, 2"
    current = list(map(tuple, await connection.fetch(sql, *where.values)))
    asked = [each for each in current if query.tool in (None, each[1])]
    return _Tools(
        set(asked),
        {repo for repo, tools in Counter([each[0] for each in current]).items() if tools > 1},
        [each[:2] for each in asked if not each[2]],
        sorted({each[1:] for each in asked if each[2] and not query.repo}),
    )


def _is_stored(query: Criteria) -> bool:
    return not query.persona and query.runs == KEPT_RUNS


async def _tool_days(
    connection: Connection, query: MilestoneQuery, model: str | None, since: int, only: str = "true"
) -> list[Any]:
    """The rows that hold on that day or later."""
    where = Where(only).equal(repo=query.repo, tool=query.tool, model=model or "")
    if _is_stored(query):
        sql = f"SELECT * FROM tool_days WHERE {where.add('until > ?', since)}"
        return await connection.fetch(sql, *where.values)
    sql = (
        f"SELECT tool_key, repo, tool, target_host, model FROM tool_days WHERE day = -1 AND {where}"
    )
    named = await connection.fetch(sql, *where.values)
    rows: list[Any] = []
    for start in range(0, len(named), _TOOLS_AT_ONCE):
        some = {r[0]: judging.Tool(*r, since) for r in named[start : start + _TOOLS_AT_ONCE]}  # type: ignore[call-arg]
        await judging.read_cases(connection, some)
        for tool in some.values():
            tool.touched = set(tool.cases)
        found = await judging.judged(connection, list(some.values()), query, {})
        rows += [row for row in found.values() if row[2] > since]
    return rows


def _testers(days: Iterable[Any], tools: _Tools) -> defaultdict[tuple[str, str], list[Any]]:
    """For each host tool, the evidence of its repos, each with the days on which it holds."""
    testers = defaultdict(list)
    for day in days:
        if day[14]:
            found, hosted = Evidence(*day[7:14]), _decode_hosted(day[14])
            prompts = hosted.proving if day[3] in tools.with_rivals else hosted.proving_alone
            if day[3:6] not in tools.current:  # Its runs still count, and its cases do not.
                found, prompts = Evidence(found.last_run_at), []
            testers[day[4:6]].append((day[1], day[2], (day[3], found, hosted.runs, prompts)))
    return testers


def _breakdown(tools: list[MilestoneTool]) -> dict[str, Any]:
    states = Counter((each.state, each.proven) for each in tools)
    by_state = {state: states[state, False] + states[state, True] for state in get_args(State)}
    return _share(states) | {"by_state": by_state}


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
