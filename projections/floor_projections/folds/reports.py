"""Lists each report as it stands. A late ruling may go before the rest, so all are read again."""

from typing import Any

import msgspec
from msgspec import Struct

from floor_contract.records.reports import Report, Ruling, apply_rulings
from floor_contract.records.reports.bench import BenchReport
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_contract.records.reports.forge import ForgeReport
from floor_contract.records.reports.probe import ProbeReport
from floor_contract.records.reports.smoke import SmokeReport
from floor_contract.records.reports.tune import TuneReport
from floor_contract.times import format_time
from floor_projections.items import Record, capped, read_batch, time_of
from floor_projections.tables import in_thread, insert
from floor_store.database import Connection
from floor_store.read import Row, read_at


class ReportRow(Struct, kw_only=True):
    """A report as the list shows it. `summary` has its suite's few main figures."""

    report_id: str
    suite: str
    model: str
    name: str | None
    created_at: str
    received_at: str
    verdict: str
    summary: dict[str, Any]


async def fold(connection: Connection, records: list[Record]) -> None:
    new = [(r.body.report_id, r.position) for r in records if isinstance(r.body, Report | Ruling)]
    await insert(connection, "report_records", new)
    for report_id in dict(new):
        if found := await standing(connection, report_id):
            report, record = found
            name, summary = _summary(report)
            row = ReportRow(
                report_id=report_id,
                suite=report.suite,
                model=report.model,
                name=name,
                created_at=report.created_at,
                received_at=format_time(record.received_at),
                verdict=report.verdict,
                summary=summary,
            )
            await connection.execute(
                "INSERT INTO reports VALUES ($1, $2, $3, $4, $5, $6, $7, $8) "
                "ON CONFLICT (report_id) DO UPDATE SET listed = $7",
                *(report_id, report.suite, report.model, name, record.received_at),
                *(record.position, msgspec.json.encode(row)),
                capped(report.created_at, record.received_at),
            )


async def standing(connection: Connection, report_id: str) -> tuple[Report, Record] | None:
    """The report after its rulings, and its record. None while only rulings have arrived."""
    sql = "SELECT array_agg(position) FROM report_records WHERE report_id = $1"
    rows = await read_at(connection, await connection.fetchval(sql, report_id) or [])
    return await in_thread(connection, _standing, sorted(rows.values()))


def _standing(rows: list[Row]) -> tuple[Report, Record] | None:
    records = [read_batch([row]).records[0] for row in rows]
    rulings = [
        (time_of(each.rank), each.record_id, each.body)
        for each in sorted(records, key=lambda each: each.rank)
        if isinstance(each.body, Ruling)
    ]
    reports = ((each.body, each) for each in records if isinstance(each.body, Report))
    return next(((apply_rulings(report, rulings), each) for report, each in reports), None)


def _summary(report: Report) -> tuple[str | None, dict[str, Any]]:
    match report:
        case SmokeReport(score=score, total=total, ruling=ruling):
            tests = [
                {"id": t.id, "kind": t.kind, "result": t.result, "asked": t.asked}
                for t in report.tests
            ]
            standing = {"ruling": ruling, "status": report.status}
            return report.name, {"score": score, "total": total, "tests": tests} | standing
        case EvalGateReport():
            return report.candidate_id, {"pass": report.passed, "warnings": len(report.warnings)}
        case ProbeReport(passed=passed, failed=failed, skipped=skipped):
            return report.name, {"passed": passed, "failed": failed, "skipped": skipped}
        case TuneReport(changes=changes, held_out=held_out):
            tools = [change.tool for change in changes]
            return report.repo, {"changes": len(changes), "tools": tools, "held_out": held_out}
        case ForgeReport(base=base, trained=trained, held_out=held_out):
            return report.repo, {"base": base, "trained": trained, "held_out": held_out}
        case BenchReport():
            return None, {
                "categories": {name: each.score for name, each in report.categories.items()},
                "dimensions": {name: each.score for name, each in report.dimensions.items()},
            }
    return None, {}
