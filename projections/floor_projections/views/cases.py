"""Views of single cases: those that flip, and each one's last results."""

from asyncio import to_thread
from collections import defaultdict
from typing import Any, Literal

from msgspec import Struct

from floor_contract.event import Outcome, Persona
from floor_contract.proof import CaseProof
from floor_contract.times import format_time
from floor_projections.rules.case_proof import Counts, InJob, what_counts
from floor_projections.views.queries import Filters, after_cursor, cut
from floor_store.database import Connection
from floor_store.where import Where

IS_CURRENT = """(
    (SELECT listed_at IS NULL FROM repos WHERE repo = cases.repo) OR EXISTS (
        SELECT FROM (
            SELECT repo, tool, target_host FROM listed_tools UNION ALL TABLE failing_unlisted
        ) AS tools
        WHERE repo = cases.repo AND tool = cases.tool AND target_host = cases.target_host OFFSET 0
    )
)"""
"""Holds for a case of a tool that its repo has now."""

# The repos that test a host's tool prove it together.
_WITH_OTHER_TESTERS = """
    SELECT model, repo, tool, target_host, case_key, cardinality(runs) > 0,
        case_id, prompt_hash, is_failing, worth_now
    FROM cases WHERE NOT is_gone AND tool_key = ANY($1 || ARRAY(
        SELECT tool_key FROM cell_totals WHERE target_host <> '' AND target_host = ANY($2)
            AND tool = ANY($3) AND model = ANY($4) AND mode = 'ci'
    )) ORDER BY repo, case_id, persona, job
"""

CaseState = Literal["failing", "gone", "passing", "unfinished"]
_STATES: dict[Counts | None, CaseState] = {
    None: "gone",
    "failing": "failing",
    "unfinished": "unfinished",
}


class CaseNames(Struct, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    model: str
    job: str | None


def named(case: Any) -> dict[str, Any]:
    return {name: case[name] or None for name in CaseNames.__struct_fields__}


def where_cases(query: Filters) -> Where:
    """`since` and `until` go by a case's latest result."""
    start, end = query.span()
    where = query.on("repo", "tool", "target_host", "persona", "model")
    where.add("seen_at >= ?", start).add("seen_at < ?", end)
    return where.always("false") if query.mode == "wild" else where


async def page_of_cases(
    connection: Connection, query: Filters, condition: str, most: str | None = None, **equal: object
) -> tuple[list[Any], str | None]:
    """In the order of their names, after that of the column that is to be `most` first."""
    names = CaseNames.__struct_fields__
    order = ({f"-{most}": "bigint"} if most else {}) | dict.fromkeys(names, "text")
    where = where_cases(query).always(condition).equal(**equal)
    rest = after_cursor(where, order, query)
    rows = await connection.fetch(f"SELECT * FROM cases WHERE {where} {rest}", *where.values)
    return cut(rows, lambda r: (*([-r[most]] if most else []), *(r[n] for n in names)), query)


class FlakyCase(CaseNames, kw_only=True):
    """`total` and `pass_rate` are of the results looked at, which are 20 at most."""

    flips: int
    total: int
    pass_rate: float
    confirmed: bool  # It had both outcomes on one commit, or flipped four times.
    position: int  # of its latest fail


class Flaky(Struct):
    flaky: list[FlakyCase]
    next_cursor: str | None


class FlakyQuery(Filters, kw_only=True):
    confirmed: bool | None = None


async def flaky(connection: Connection, query: FlakyQuery) -> Flaky:
    """Cases whose outcome changed twice or more in their last 20 results, most flips first."""
    shown, cursor = await page_of_cases(
        connection, query, "flips >= 2", "flips", confirmed=query.confirmed
    )
    rows = [
        FlakyCase(
            flips=case["flips"],
            total=len(case["outcomes"]),
            pass_rate=sum(case["outcomes"]) / len(case["outcomes"]),
            confirmed=case["confirmed"],
            position=case["recent"][case["outcomes"].rindex(0)],
            **named(case),
        )
        for case in shown
    ]
    return Flaky(rows, cursor)


class CaseResult(Struct):
    position: int
    outcome: Outcome
    timestamp: str  # capped at the time of receipt


class CaseRow(CaseNames, kw_only=True):
    streak: int
    flips: int
    flaky: bool  # It is confirmed so.
    gone: bool
    state: CaseState
    proof: Counts | None  # null once it is gone, or its repo no longer has the tool
    results: list[CaseResult]  # the latest last


class Cases(Struct):
    cases: list[CaseRow]
    next_cursor: str | None


async def cases(connection: Connection, query: Filters) -> Cases:
    """Each case's last 20 main-line `ci` results, in the job where it fails or else ran last."""
    shown, cursor = await page_of_cases(connection, query, "is_shown")
    sql = "SELECT position, least(recorded_at, received_at) FROM floor.log WHERE position = ANY($1)"
    positions = [position for case in shown for position in case["recent"]]
    times = dict(map(tuple, await connection.fetch(sql, positions)))
    proofs = await _proofs(connection, shown)
    rows = [
        CaseRow(
            flaky=case["confirmed"],
            proof=(proof := proofs.get((case["case_key"], case["model"]))),
            state=_STATES.get(proof, "passing"),
            streak=case["streak"],
            flips=case["flips"],
            gone=case["is_gone"],
            results=[
                CaseResult(position, "pass" if passed else "fail", format_time(times[position]))
                for position, passed in zip(case["recent"], case["outcomes"], strict=True)
            ],
            **named(case),
        )
        for case in shown
    ]
    return Cases(rows, cursor)


async def _proofs(connection: Connection, shown: list[Any]) -> dict[tuple[int, str], Counts]:
    """By case and model, for all the cases of these cases' tools."""
    names = "tool_key", "target_host", "tool", "model"
    asked = (list({case[name] for case in shown}) for name in names)
    every = await connection.fetch(_WITH_OTHER_TESTERS, *asked)
    sql = "SELECT * FROM current_tools WHERE repo = ANY($1)"
    return await to_thread(_judged, every, await connection.fetch(sql, {row[1] for row in every}))


def _judged(cases: list[Any], current_tools: list[Any]) -> dict[tuple[int, str], Counts]:
    current: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for repo, tool, host in current_tools:
        current[repo].add((tool, host))
    tools: defaultdict[tuple[str, ...], dict[str, list[InJob]]] = defaultdict(dict)
    for model, repo, tool, host, key, is_finished, *shown in cases:
        if (tool, host) in current[repo]:
            its = tools[model, tool, host, "" if host else repo].setdefault(repo, [])
            its.append(InJob(key, is_finished, CaseProof(*shown)))
    return {
        (case, model): why
        for (model, *_), repos in tools.items()
        for case, why in what_counts((its, len(current[r]) > 1) for r, its in repos.items()).items()
    }
