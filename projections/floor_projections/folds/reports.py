"""Each report with its rulings. They are kept apart, since a late ruling may go before the rest."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from floor_contract.records.reports import Report, Ruling, apply_rulings
from floor_contract.records.reports.bench import BenchReport
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_contract.records.reports.parsing import SUITES
from floor_contract.records.reports.probe import ProbeReport
from floor_contract.records.reports.smoke import SmokeReport
from floor_contract.records.reports.tune import TuneReport
from floor_contract.times import format_time
from floor_projections.items import Order, Record
from floor_projections.projection import Key, Projection


class Dossier(Struct, array_like=True):
    """`report` is its JSON, or None while only rulings on it have arrived."""

    report: str | None = None
    position: int = 0
    received_at: int = 0
    rulings: list[tuple[Order, Ruling]] = msgspec.field(default_factory=list)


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


def standing(dossier: Dossier) -> Report | None:
    """The report after its rulings."""
    if dossier.report is None:
        return None
    fields = json.loads(dossier.report)
    rulings = [(at, record_id, ruling) for (at, _, record_id), ruling in dossier.rulings]
    return apply_rulings(msgspec.convert(fields, SUITES[fields["suite"]]), rulings)


def _key(record: Record) -> Key | None:
    return (record.body.report_id,) if isinstance(record.body, Report | Ruling) else None


def _fold(dossier: Dossier, records: list[Record]) -> None:
    for record in records:
        if isinstance(record.body, Ruling):
            dossier.rulings.append((record.order, record.body))
        elif dossier.report is None or record.position < dossier.position:
            dossier.report = json.dumps(msgspec.to_builtins(record.body))
            dossier.position, dossier.received_at = record.position, record.received_at
    dossier.rulings.sort(key=lambda ruling: ruling[0])


def _derive(key: Key, dossier: Dossier) -> tuple[Any, ...]:
    if (report := standing(dossier)) is None:
        return (None,) * len(REPORTS.columns)
    name, summary = _summary(report)
    row = ReportRow(
        report_id=report.report_id,
        suite=report.suite,
        model=report.model,
        name=name,
        created_at=report.created_at,
        received_at=format_time(dossier.received_at),
        verdict=report.verdict,
        summary=summary,
    )
    listed = msgspec.json.encode(row)
    return report.suite, report.model, name, dossier.received_at, dossier.position, listed


def _summary(report: Report) -> tuple[str | None, dict[str, Any]]:
    match report:
        case SmokeReport(score=score, total=total, ruling=ruling):
            tests = [
                {"id": t.id, "kind": t.kind, "result": t.result, "asked": t.asked}
                for t in report.tests
            ]
            return report.name, {"score": score, "total": total, "tests": tests, "ruling": ruling}
        case EvalGateReport():
            return report.candidate_id, {"pass": report.passed, "warnings": len(report.warnings)}
        case ProbeReport(passed=passed, failed=failed, skipped=skipped):
            return report.name, {"passed": passed, "failed": failed, "skipped": skipped}
        case TuneReport(changes=changes, held_out=held_out):
            return report.repo, {"changes": len(changes), "held_out": held_out}
        case BenchReport():
            return None, {
                "categories": {name: each.score for name, each in report.categories.items()},
                "dimensions": {name: each.score for name, each in report.dimensions.items()},
            }
    return None, {}


REPORTS: Projection[Dossier, Record] = Projection(
    "reports",
    {"report_id": "text"},
    _key,
    Dossier,
    _fold,
    columns={
        "suite": "text",
        "model": "text",
        "name": "text",
        "received_at": "bigint",
        "position": "bigint",
        "listed": "bytea",
    },
    derive=_derive,
    indexes=["(received_at, position)"],
    rows_at_once=8,
)
