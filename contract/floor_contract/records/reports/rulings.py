"""A report as it stands after its rulings."""

from collections.abc import Iterable

from msgspec.structs import replace

from floor_contract.errors import Refused
from floor_contract.records.reports import bench, eval_gate, forge, smoke
from floor_contract.records.reports.base import Judgement, RecordedRuling, Report
from floor_contract.times import format_time


def apply_rulings(report: Report, rulings: Iterable[tuple[int, str, Judgement]]) -> Report:
    """Takes `(recorded_at, record_id, ruling)` in order of time, and never raises.

    A ruling can enter the log unchecked, even ahead of its report. One that does not fit is
    listed as void, with the reason.
    """
    report = _settled(report)
    for recorded_at, record_id, judgement in rulings:
        ruling = _recorded(recorded_at, record_id, judgement)
        try:
            report = _apply(report, ruling)
        except Refused as error:
            report = replace(report, rulings=[*report.rulings, replace(ruling, void=error.message)])
    return report


def apply_ruling(report: Report, recorded_at: int, record_id: str, judgement: Judgement) -> Report:
    """The report after one more ruling. Raises Refused unless all of that ruling would count."""
    report = _apply(report, _recorded(recorded_at, record_id, judgement))
    if void := report.rulings[-1].void:
        raise Refused("conflict", void, "decision")
    return report


def _settled(report: Report) -> Report:
    """What follows from a report is worked out anew, whichever release sent it."""
    match report:
        case smoke.SmokeReport():
            return smoke.settle(report)
        case eval_gate.EvalGateReport():
            return eval_gate.settle(report)
        case forge.ForgeReport():
            return forge.settle(report)
    return report


def _recorded(recorded_at: int, record_id: str, judgement: Judgement) -> RecordedRuling:
    return RecordedRuling(ruling_id=record_id, at=format_time(recorded_at), **judgement.said())


def _apply(report: Report, ruling: RecordedRuling) -> Report:
    if isinstance(report, smoke.SmokeReport):
        return smoke.apply(report, ruling)
    if isinstance(report, bench.BenchReport):
        if ruling.passed or ruling.failed or ruling.format_issues or ruling.decision:
            raise Refused("invalid", "a bench report takes scores, but no reviews and no decision")
        scored = bench.with_scores(report, ruling.scores, ruling.by, ruling.why)
        return replace(scored, rulings=[*report.rulings, ruling])
    raise Refused("invalid", f"only smoke and bench reports take rulings; this is {report.suite}")
