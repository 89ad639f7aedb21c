"""Runs: the list, and one run in full."""

from asyncio import to_thread
from collections import defaultdict
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from floor_contract.errors import Refused
from floor_contract.event import Name, Scope
from floor_contract.json.shapes import shown
from floor_contract.times import format_time
from floor_projections.decisions import read_rules
from floor_projections.folds.runs import RUNS, SCOPES, Run, fold_run
from floor_projections.items import Rules, read_batch
from floor_projections.projection import LIVE
from floor_projections.tally import Tally, count, rate
from floor_projections.views.queries import Filters, in_order, numbered_cursor
from floor_projections.views.rollups import ToolRow, tool_row
from floor_store.database import Connection
from floor_store.read import Row, events_where, read_pages
from floor_store.where import Where

FOLDED = (
    f"position <= (SELECT position FROM {LIVE}.checkpoint) "
    f"AND position NOT IN (SELECT position FROM {LIVE}.skipped)"
)
"""Holds for the log's records that the other views show."""


class RunFigures(Struct, kw_only=True):
    run_id: str
    models: list[str]
    modes: list[str]
    commit: str | None
    branch: str | None
    total: int
    passed: int
    failed: int
    pass_rate: float | None
    started_at: str
    ended_at: str
    scope: Scope
    planned: int | None
    complete: bool
    retracted: bool
    main_line: bool


class RunRow(RunFigures, kw_only=True):
    repo: str


class Runs(Struct):
    runs: list[RunRow]
    next_cursor: str | None


class RunsQuery(Filters, kw_only=True):
    run_id: Name | None = None


async def runs(connection: Connection, query: RunsQuery) -> Runs:
    """A row for each run and repo, latest to arrive first. Filters pick whole runs."""
    where = Where().equal(repo=query.repo, run_id=query.run_id)
    where.add("first_position < ?", numbered_cursor(query))
    start, end = query.span()
    where.add("ended_at >= ?", start).add("started_at < ?", end)
    if query.mode:
        where.always(query.mode)  # Each mode is a column.
    if query.tool or query.target_host or query.target_kind or query.persona or query.model:
        names = query.names().items()
        inside = [f"log.{name} = {where.parameter(value)}" for name, value in names if value]
        inside.append(query.kind_condition())
        where.always(
            "EXISTS (SELECT FROM floor.log WHERE identity BETWEEN prefix AND prefix || "
            f"{where.parameter(bytes([255] * 16))} AND log.repo = runs.repo "
            f"AND {' AND '.join(inside)} OFFSET 0)"
        )
    rows = await connection.fetch(
        f"SELECT run_id, repo, state, first_position FROM {RUNS.table} WHERE {where} "
        f"ORDER BY first_position DESC LIMIT {query.limit + 1:d}",
        *where.values,
    )
    rules = await read_rules(connection)
    listed = [
        RunRow(repo=repo, **_figures(run_id, {repo: RUNS.decode(state)}, rules))
        for run_id, repo, state, _ in rows[: query.limit]
    ]
    return Runs(listed, str(rows[-2]["first_position"]) if len(rows) > query.limit else None)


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
    parts: defaultdict[str, Run] = defaultdict(Run)
    tallies: defaultdict[tuple[Any, ...], Tally] = defaultdict(Tally)
    models: defaultdict[tuple[Any, ...], set[str]] = defaultdict(set)
    where = events_where(run_id=query.run_id, repo=query.repo, model=query.model).always(FOLDED)

    def add(rows: list[Row]) -> None:
        for results in read_batch(rows).results:
            fold_run(parts[results.repo], [results])
            for (tool, host, persona, model, _, _, _), samples in results.cells.items():
                further = (host, model) if query.apart else (None, None)
                key = results.repo, tool, persona, results.mode, *further
                count(tallies[key], samples)
                models[key].add(model)

    async for rows in read_pages(connection, where):
        await to_thread(add, rows)
    if not parts:
        message = f"run {shown(query.run_id)} has no results for model {shown(query.model)}"
        raise Refused("not-found", message, "model")
    figures = _figures(query.run_id, parts, await read_rules(connection))
    # The plan is for all of a repo's results, whichever model they are of.
    figures["complete"] = all(whole[repo].is_complete for repo in parts)
    return RunDetail(
        repo=next(iter(parts)) if len(parts) == 1 else None,
        repos=sorted(parts),
        tools_summary=[
            RunToolRow(target_host=key[4], **asdict(tool_row(key[:4], models[key], tallies[key])))
            for key in sorted(tallies, key=in_order)
        ],
        **figures,
    )


async def find_run(connection: Connection, run_id: str, repo: str | None) -> dict[str, Run]:
    """The run's state in each of its repos, or in one."""
    where = Where().equal(run_id=run_id, repo=repo)
    sql = f"SELECT repo, state FROM {RUNS.table} WHERE {where}"
    return {repo: RUNS.decode(state) for repo, state in await connection.fetch(sql, *where.values)}


async def read_run(
    connection: Connection, run_id: str, repo: str | None, field: str = "run_id"
) -> dict[str, Run]:
    """As `find_run`, but raises `not-found`."""
    if found := await find_run(connection, run_id, repo):
        return found
    place = "" if repo is None else f" in repo {shown(repo)}"
    raise Refused("not-found", f"there is no run {shown(run_id)}{place}", field)


def _figures(run_id: str, by_repo: dict[str, Run], rules: Rules) -> dict[str, Any]:
    """The fields of `RunFigures`."""
    parts = by_repo.values()
    total, passed = sum(part.total for part in parts), sum(part.passed for part in parts)
    plans = [part.planned for part in parts if part.planned is not None]
    return {
        "run_id": run_id,
        "models": sorted({model for part in parts for model in part.models}),
        "modes": sorted({mode for part in parts for mode in part.modes}),
        "commit": _agreed({part.commit and part.commit[1] for part in parts}),
        "branch": _agreed({part.branch and part.branch[1] for part in parts}),
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": rate(passed, total),
        "started_at": format_time(min(part.started_at for part in parts)),
        "ended_at": format_time(max(part.ended_at for part in parts)),
        "scope": max((part.scope for part in parts), key=SCOPES.index),
        "planned": sum(plans) if plans else None,
        "complete": all(part.is_complete for part in parts),
        "retracted": all(rules.is_retracted(run_id, repo) for repo in by_repo),
        "main_line": all(
            rules.is_main_line(repo, part.branch and part.branch[1], part.scope)
            for repo, part in by_repo.items()
        ),
    }


def _agreed(values: set[str | None]) -> str | None:
    """The one value that the repos give, if they give one."""
    given = values - {None}
    return given.pop() if len(given) == 1 else None
