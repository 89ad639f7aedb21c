"""Suite reports: the list, and one as it stands after its rulings."""

from typing import Literal

import msgspec
from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_contract.json.shapes import shown
from floor_contract.records.reports import Report
from floor_projections.folds.reports import ReportRow, standing
from floor_projections.views.queries import Paged, numbered_cursor
from floor_store.database import Connection
from floor_store.where import Where

_decode_row = msgspec.json.Decoder(ReportRow).decode
_IS_LATEST = """position IN (
    SELECT DISTINCT ON (suite, coalesce(name, model)) position FROM reports
    ORDER BY suite, coalesce(name, model), created_at DESC, received_at DESC, position DESC
)"""


class ReportsQuery(Paged, kw_only=True):
    suite: Literal["smoke", "eval-gate", "bench", "probe", "tune", "forge"] | None = None
    model: Name | None = None
    name: Name | None = None
    latest: bool | None = None  # Whether it was made last, of its suite and name, or else model.


class Reports(Struct):
    reports: list[ReportRow]
    next_cursor: str | None


async def reports(connection: Connection, query: ReportsQuery) -> Reports:
    """The suites' reports, latest first, each with its verdict after any rulings."""
    where = Where().equal(suite=query.suite, model=query.model, name=query.name)
    where.add(f"({_IS_LATEST}) = ?", query.latest).add(
        "(received_at, position) < (SELECT received_at, position FROM reports WHERE position = ?)",
        numbered_cursor(query),
    )
    rows = await connection.fetch(
        f"SELECT listed, position FROM reports WHERE {where} "
        f"ORDER BY received_at DESC, position DESC LIMIT {query.limit + 1:d}",
        *where.values,
    )
    cursor = str(rows[-2]["position"]) if len(rows) > query.limit else None
    return Reports([_decode_row(listed) for listed, _ in rows[: query.limit]], cursor)


class ReportQuery(Struct):
    report_id: Name


async def report(connection: Connection, query: ReportQuery) -> Report:
    """One report after its rulings. Beside these fields it has those of its own suite."""
    if (found := await standing(connection, query.report_id)) is None:
        raise Refused("not-found", f"there is no report {shown(query.report_id)}", "report_id")
    return found[0]
