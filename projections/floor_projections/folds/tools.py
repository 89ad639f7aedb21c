"""Judges tools again: the cases that the dirt touches, and the tool on each day since."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import json, msgpack
from msgspec.structs import astuple

from floor_projections.folds import slices
from floor_projections.folds.dirt import Dirt
from floor_projections.folds.histories import counts_of, histories, jobs_left_out, samples_of
from floor_projections.items import key_of
from floor_projections.rules import cases as rules
from floor_projections.rules.cases import KEPT_RUNS, Case, Result
from floor_projections.rules.milestone import Criteria, Evidence, Hosted, Weighed, evidence, weigh
from floor_projections.rules.runs import Slice
from floor_projections.tables import Key, fetch_each, in_thread, save
from floor_projections.tally import stats_of
from floor_store.database import Connection

FOREVER = 2**31 - 1

_PLACE = """
    UPDATE results SET place = (SELECT place FROM slices WHERE id = $1)
    WHERE slice = $1 AND tool_key = $2
"""
_TOUCHED = """
    SELECT *, (SELECT job FROM slices WHERE id = slice) FROM (
        SELECT its_tool, case_key, series, min(case_id), min(persona), min(its_slice) AS slice
        FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS dirt (its_slice, its_tool, since),
        LATERAL (
            SELECT case_key, series, case_id, persona FROM results
            WHERE slice = its_slice AND tool_key = its_tool AND position >= since OFFSET 0
        ) AS found GROUP BY 1, 2, 3
    ) AS cases
"""
_DAYS_SINCE = """
    SELECT found.* FROM unnest($1::bigint[], $2::int[]) AS tool (key, since), LATERAL (
        SELECT * FROM tool_days WHERE tool_key = key AND day >= (
            SELECT max(day) FROM tool_days WHERE tool_key = key AND day < greatest(since, 0)
        ) ORDER BY day OFFSET 0
    ) AS found
"""


@dataclass
class Tool:
    """One tool of one repo under one model, to be judged for `day` and each day after."""

    key: int
    repo: str
    tool: str
    target_host: str
    model: str
    day: int
    cases: dict[Key, Case] = field(default_factory=dict)
    touched: set[Key] = field(default_factory=set)  # The cases whose results are read again.
    size: int = 0  # About how many results are new.


async def refresh(connection: Connection, dirt: list[Dirt]) -> None:
    moved = [(run, each.tool_key) for each in dirt if each.cause == "moved" for run in each.slices]
    await connection.executemany(_PLACE, moved)
    tools: dict[int, Tool] = {}
    asked: dict[Key, int] = {}
    for each in dirt:
        if each.day is not None:
            key, names = each.tool_key, (each.repo, each.tool, each.target_host, each.model)
            tool = tools.setdefault(key, Tool(key, *names, each.day))
            tool.day = min(tool.day, each.day)
            tool.size += each.size * (each.cause == "added")
            for run in each.slices:
                since = each.since if each.cause == "added" else 0
                asked[run, key] = min(since, asked.get((run, key), since))
    if not tools:
        return
    old_cases = await read_cases(connection, tools)
    for row in await fetch_each(connection, _TOUCHED, [(*k, since) for k, since in asked.items()]):
        tool = tools[row[0]]
        named: Key = (tool.repo, tool.tool, tool.target_host, *row[3:5], tool.model, row[6])
        tool.cases.setdefault(row[:3], Case(*row[:3], *named))
        tool.touched.add(row[:3])
    rows = await fetch_each(connection, _DAYS_SINCE, [(t.key, t.day) for t in tools.values()])
    before = {row[0]: tuple(row) for row in reversed(rows)}
    days = await judged(connection, list(tools.values()), Criteria(), before)
    await save(connection, "tool_days", "tool_key, day", {r[:2]: tuple(r) for r in rows}, days)
    new = await in_thread(connection, _case_rows, tools.values())
    await save(connection, "cases", "tool_key, case_key, series", old_cases, new)


async def read_cases(connection: Connection, tools: dict[int, Tool]) -> dict[Key, Key]:
    rows = await connection.fetch("SELECT * FROM cases WHERE tool_key = ANY($1)", list(tools))
    for row in rows:
        tools[row[0]].cases[row[:3]] = Case(*row)
    return {row[:3]: tuple(row) for row in rows}


async def judged(
    connection: Connection, tools: list[Tool], criteria: Criteria, before: dict[int, Key]
) -> dict[Key, Key]:
    """The rows of `tool_days`. `before` has each tool's row for the day before its `day`."""
    runs = await slices.read(
        connection, {run for tool in tools for case in tool.cases.values() for run in case.runs}
    )
    asked: dict[Key, tuple[int, int]] = {}
    for tool in tools:
        for key, case in tool.cases.items():
            # What is stored of a case is true of a day only once all its runs have begun.
            if any(runs[run].day > tool.day for run in case.runs):
                tool.touched.add(key)
        asked |= dict.fromkeys(tool.touched, (tool.day, tool.size // max(len(tool.touched), 1)))
    results = await histories(connection, asked, runs, max(criteria.runs, KEPT_RUNS))
    lines: defaultdict[int, list[Tool]] = defaultdict(list)
    for tool in tools:
        lines[key_of(tool.repo, tool.model)].append(tool)
    jobs = {
        line: (min(t.day for t in its), {c.series for t in its for c in t.cases.values()})
        for line, its in lines.items()
    }
    left_out = await jobs_left_out(connection, jobs)

    def sweep() -> dict[int, list[tuple[int, Weighed]]]:
        return {
            tool.key: list(_sweep(tool, results, runs, left_out.get(line, {}), criteria))
            for line, its in lines.items()
            for tool in its
        }

    weighed = await in_thread(connection, sweep)
    pairs = {(run.id, key) for key, days in weighed.items() for _, w in days for run in w.runs}
    counts = await counts_of(connection, pairs, criteria.persona, runs)
    last = {(run.id, key) for key, days in weighed.items() for run in days[-1][1].runs}
    samples = await samples_of(connection, last, criteria.persona)

    def rows() -> Iterator[Key]:
        for tool in (tool for tool in tools if tool.cases):
            first = before.get(tool.key)
            spans = [(first[1], first[7:-1]) if first else (-1, (*Evidence(), None))]
            for day, found in weighed[tool.key]:
                its = [counts[run.id, tool.key] for run in found.runs]
                hosted = Hosted(its, sorted(found.proving), sorted(found.proving_alone))
                shared = msgpack.encode(hosted) if tool.target_host and its else None
                if (figures := (*evidence(found, its), shared)) != spans[-1][1]:
                    spans.append((day, figures))
            names = tool.repo, tool.tool, tool.target_host, tool.model
            stats = json.encode(stats_of(samples[tool.key]))
            ends = [day for day, _ in spans[1:]] + [FOREVER]
            for (day, figures), until in zip(spans, ends, strict=True):
                yield tool.key, day, until, *names, *figures, stats if until == FOREVER else None

    return await in_thread(connection, lambda: {row[:2]: row for row in rows()})


def _sweep(
    tool: Tool,
    results: dict[Key, list[Result]],
    runs: dict[int, Slice],
    left_out: dict[int, frozenset[str]],
    criteria: Criteria,
) -> Iterator[tuple[int, Weighed]]:
    """Weighs the tool on its first day, and on each later one on which something may change."""
    by_day: defaultdict[int, defaultdict[Key, list[Result]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for key in tool.touched:
        case = Case(*astuple(tool.cases.pop(key))[:10])
        if results[key]:
            tool.cases[key] = case
            rules.describe(case, results[key])
        for result in rules.counting(results[key]):
            by_day[max(result.run.day, tool.day)][key].append(result)
    seen = {each.run for day in by_day.values() for some in day.values() for each in some}
    seen |= {runs[case.runs[0]] for case in tool.cases.values() if case.runs}
    days = {tool.day, *by_day, *left_out, *(run.superseded_on or 0 for run in seen)}
    so_far: defaultdict[Key, list[Result]] = defaultdict(list)
    jobs_out: frozenset[str] = frozenset()
    for day in sorted(days):
        jobs_out = left_out.get(day, jobs_out)
        if day < tool.day:
            continue
        for key, some in by_day.get(day, {}).items():
            for result in some:
                insort(so_far[key], result)
            rules.judge(tool.cases[key], so_far[key], max(criteria.runs, KEPT_RUNS))
        yield day, weigh(tool.cases.values(), runs, jobs_out, day, criteria)


def _case_rows(tools: Iterable[Tool]) -> dict[Key, Key]:
    def claim(case: Case) -> tuple[Any, ...]:
        return not case.is_gone, case.streak, bool(case.runs), case.seen_at, case.job

    rows = {}
    for tool in tools:
        shown = {case.case_key: case for case in sorted(tool.cases.values(), key=claim)}
        for key, case in tool.cases.items():
            case.is_shown = shown[case.case_key] is case
            rows[key] = astuple(case)
    return rows
