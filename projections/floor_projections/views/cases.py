"""Views of single cases: those that flip, and each one's last results."""

from typing import Any

from msgspec import Struct

from floor_contract.event import Outcome, Persona
from floor_contract.times import format_time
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
    connection: Connection, query: Filters, condition: str, most: str | None = None
) -> tuple[list[Any], str | None]:
    """In the order of their names, after that of the column that is to be `most` first."""
    names = CaseNames.__struct_fields__
    order = ({f"-{most}": "bigint"} if most else {}) | dict.fromkeys(names, "text")
    where = where_cases(query).always(condition)
    rest = after_cursor(where, order, query)
    rows = await connection.fetch(f"SELECT * FROM cases WHERE {where} {rest}", *where.values)
    return cut(rows, lambda r: (*([-r[most]] if most else []), *(r[n] for n in names)), query)


class FlakyCase(CaseNames, kw_only=True):
    """`total` and `pass_rate` are of the results looked at, which are 20 at most."""

    flips: int
    total: int
    pass_rate: float
    confirmed: bool  # It had both outcomes on one commit, or flipped four times.


class Flaky(Struct):
    flaky: list[FlakyCase]
    next_cursor: str | None


async def flaky(connection: Connection, query: Filters) -> Flaky:
    """Cases whose outcome changed twice or more in their last 20 results, most flips first."""
    shown, cursor = await page_of_cases(connection, query, "flips >= 2", "flips")
    rows = [
        FlakyCase(
            flips=case["flips"],
            total=len(case["outcomes"]),
            pass_rate=sum(case["outcomes"]) / len(case["outcomes"]),
            confirmed=case["confirmed"],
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
    gone: bool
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
    rows = [
        CaseRow(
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
