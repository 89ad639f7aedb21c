"""Runs: the list, and one run in full."""

from asyncio import to_thread
from collections import defaultdict
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, get_args

from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Name, Scope
from floor_contract.json.shapes import shown
from floor_contract.times import format_time
from floor_projections.rules.runs import Slice
from floor_projections.tally import SAMPLE, rate, stats_of
from floor_projections.views.queries import Filters, Search, numbered_cursor, searching
from floor_projections.views.retractions import Retracted, retractions_of
from floor_projections.views.rollups import ToolRow, tool_names
from floor_store.database import Connection


class RunFigures(Struct, kw_only=True):
    run_id: str
    models: list[str]
    modes: list[str]
    jobs: list[str]
    commit: str | None
    branch: str | None
    total: int
    passed: int
    failed: int
    pass_rate: float | None
    pass_rate_raw: float | None
    pass_rate_post_repair: float | None
    started_at: str
    ended_at: str
    scope: Scope
    planned: int | None
    complete: bool
    retracted: bool
    main_line: bool


class RunRow(RunFigures, kw_only=True):
    repo: str
    due: int | None  # How many results it takes to be complete: `planned`, for each model.
    retraction: Retracted | None


class Runs(Struct):
    runs: list[RunRow]
    next_cursor: str | None


class RunsQuery(Filters, kw_only=True):
    run_id: Name | None = None
    search: Search | None = None


async def runs(connection: Connection, query: RunsQuery) -> Runs:
    """A row for each run and repo, latest to arrive first. Filters pick whole runs."""
    found, has_more = await rows_with_cursors(connection, query)
    return Runs([row for row, _ in found], found[-1][1] if has_more else None)


async def rows_with_cursors(
    connection: Connection, query: RunsQuery
) -> tuple[list[tuple[RunRow, str]], bool]:
    """A page of runs, each with the cursor that follows it, and whether there are more."""
    where = query.on("tool", "target_host", "persona")
    own = "SELECT FROM slices AS own WHERE run_id = first.run_id AND repo = first.repo"
    mode = f"mode = '{query.mode}'" if query.mode else "true"  # A literal, for the partial indexes.
    inside = f"{mode} AND EXISTS (SELECT FROM results WHERE slice = own.id AND {where} OFFSET 0)"
    model = f"model = {where.parameter(query.model)}" if query.model else "true"
    is_narrowed = query.tool or query.target_host or query.target_kind or query.persona
    outer = where.beside(mode, f"NOT EXISTS ({own} AND {mode} AND id < first.id OFFSET 0)")
    if is_narrowed or query.model:
        outer.always(f"EXISTS ({own} AND {model} AND {inside} OFFSET 0)")
    outer.equal(repo=query.repo, run_id=query.run_id).add("id < ?", numbered_cursor(query))
    for bound, time in zip(("ended_at >= ?", "started_at < ?"), query.span(), strict=True):
        outer.add(f"EXISTS ({own} AND {bound} OFFSET 0)", time)
    if words := searching(
        outer, query.search, "run_id, repo, job, model, branch, commit, scope, mode"
    ):
        outer.always(f"EXISTS ({own} AND {words} OFFSET 0)")
    rows = await connection.fetch(
        f"""
        SELECT first.id, own.* FROM (
            SELECT id, run_id, repo FROM slices AS first WHERE {outer}
            ORDER BY id DESC LIMIT {query.limit + 1:d}
        ) AS first, LATERAL ({own.replace("SELECT", "SELECT *")} OFFSET 0) AS own
        ORDER BY 1 DESC
        """,
        *outer.values,
    )
    found = [(at, [Slice(*row[1:]) for row in its]) for at, its in groupby(rows, itemgetter(0))]
    names = {at: (its[0].run_id, its[0].repo) for at, its in found}
    retracted = await retractions_of(connection, names.values())
    listed = []
    for at, its in found[: query.limit]:
        due = {run.job: run.due for run in its if run.due is not None}
        row = RunRow(
            repo=its[0].repo,
            due=sum(due.values()) if due else None,
            retraction=retracted.get(names[at]),
            **_figures(its),
        )
        listed.append((row, str(at)))
    return listed, len(found) > query.limit


class RunQuery(Struct, kw_only=True):
    run_id: Name
    repo: Name | None = None
    model: Name | None = None
    apart: bool = False  # Gives each model, and each host's tool, rows of its own.


class RunToolRow(ToolRow, kw_only=True):
    target_host: str | None  # null unless the rows are `apart`


class RunDetail(RunFigures, kw_only=True):
    repo: str | None  # null where there are several
    repos: list[str]
    tools_summary: list[RunToolRow]


async def run(connection: Connection, query: RunQuery) -> RunDetail:
    """One run's figures and rollups, over all its repos and models or one of each."""
    whole = await read_run(connection, query.run_id, query.repo)
    if not (slices := {each.id: each for each in whole if query.model in (None, each.model)}):
        message = f"run {shown(query.run_id)} has no results for model {shown(query.model)}"
        raise Refused("not-found", message, "model")
    sql = f"SELECT slice, tool, target_host, persona, {SAMPLE} FROM results WHERE slice = ANY($1)"
    repos = sorted({each.repo for each in slices.values()})
    return RunDetail(
        repo=repos[0] if len(repos) == 1 else None,
        repos=repos,
        tools_summary=await to_thread(
            _tools, await connection.fetch(sql, [*slices]), slices, query
        ),
        **_figures(list(slices.values())),
    )


def _tools(rows: list[Any], slices: dict[int, Slice], query: RunQuery) -> list[RunToolRow]:
    samples: defaultdict[tuple[str, ...], list[Any]] = defaultdict(list)
    models: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for row in rows:
        of = slices[row[0]]
        key = of.repo, row[1], row[3], of.mode, *((row[2], of.model) if query.apart else ("", ""))
        samples[key].append(row[4:])
        models[key].add(of.model)
    return [
        RunToolRow(
            target_host=key[4] or None,
            **tool_names(key[:4], models[key]),
            **stats_of(samples[key], key[3]),
        )
        for key in sorted(samples)
    ]


async def find_run(connection: Connection, run_id: str, repo: str | None) -> list[Slice]:
    """The run's slices in each of its repos, or in one."""
    sql = "SELECT * FROM slices WHERE run_id = $1 AND repo = coalesce($2, repo)"
    return [Slice(*row) for row in await connection.fetch(sql, run_id, repo)]


async def read_run(
    connection: Connection, run_id: str, repo: str | None, field: str = "run_id"
) -> list[Slice]:
    """As `find_run`, but raises `not-found`."""
    if found := await find_run(connection, run_id, repo):
        return found
    place = "" if repo is None else f" in repo {shown(repo)}"
    raise Refused("not-found", f"there is no run {shown(run_id)}{place}", field)


def widest_scope(slices: list[Slice]) -> str:
    """Where a run's events disagree, the one furthest from `full`."""
    return max((each.scope for each in slices), key=get_args(Scope).index)


def _figures(slices: list[Slice]) -> dict[str, Any]:
    """The fields of `RunFigures`."""
    total, passed = sum([s.total for s in slices]), sum([s.passed for s in slices])
    planning = sorted([s for s in slices if s.planned is not None], key=attrgetter("planned"))
    plans = {(each.repo, each.job): each.planned or 0 for each in planning}
    return {
        "run_id": slices[0].run_id,
        "models": sorted({each.model for each in slices}),
        "modes": sorted({each.mode for each in slices}),
        "jobs": sorted({each.job for each in slices} - {""}),
        "commit": _agreed({each.commit for each in slices}),
        "branch": _agreed({each.branch for each in slices}),
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": rate(passed, total),
        "pass_rate_raw": rate(sum([each.passed_raw for each in slices]), total),
        "pass_rate_post_repair": rate(sum([each.passed_post_repair for each in slices]), total),
        "started_at": format_time(min([each.started_at for each in slices])),
        "ended_at": format_time(max([each.ended_at for each in slices])),
        "scope": widest_scope(slices),
        "planned": sum(plans.values()) if plans else None,
        "complete": all(each.finished for each in slices),
        "retracted": all(each.retracted for each in slices),
        "main_line": all(each.is_main for each in slices),
    }


def _agreed(values: set[str]) -> str | None:
    """The one value that the results give, if they give one."""
    given = values - {""}
    return given.pop() if len(given) == 1 else None
