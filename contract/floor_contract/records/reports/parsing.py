"""Reports and rulings, from bytes to checked structs."""

from typing import Any

from floor_contract.errors import Refused
from floor_contract.json.shapes import shaped, shown
from floor_contract.json.values import load_object
from floor_contract.limits import MAX_NAME
from floor_contract.records.reports import bench, forge, smoke, tune
from floor_contract.records.reports.base import Judgement, PostedRuling, Report
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_contract.records.reports.probe import ProbeReport
from floor_contract.text import storable
from floor_contract.times import parse_time

SUITES: dict[str, type[Report]] = {
    "smoke": smoke.SmokeReport,
    "eval-gate": EvalGateReport,
    "bench": bench.BenchReport,
    "probe": ProbeReport,
    "tune": tune.TuneReport,
    "forge": forge.ForgeReport,
}


def decode_report(fields: dict[str, Any]) -> Report:
    """The report, as the struct of its own suite. Raises Refused."""
    suite = fields.get("suite")
    if not isinstance(suite, str) or suite not in SUITES:
        raise Refused("invalid", f"suite must be one of {', '.join(SUITES)}", "suite")
    # The structs make these up when absent, and a replay would then make up others.
    for name in ("report_id", "created_at"):
        if name not in fields:
            raise Refused("invalid", f"a report needs a {name}", name)
    return shaped(fields, SUITES[suite])


def check_report(report: Report) -> None:
    if parse_time(report.created_at) is None:
        raise Refused("invalid", "created_at must be an RFC 3339 time", "created_at")
    if report.rulings:
        raise Refused("invalid", "rulings must be empty; send each as a ruling record", "rulings")
    if isinstance(report, smoke.SmokeReport):
        smoke.check(report)
    if isinstance(report, bench.BenchReport):
        bench.check(report)
    if isinstance(report, tune.TuneReport):
        tune.check(report)
    if isinstance(report, forge.ForgeReport):
        forge.check(report)


def parse_judgement(body: bytes) -> PostedRuling:
    """A ruling as it is posted. A misspelt key is refused, since a review would be lost with it."""
    fields = load_object(body, "a ruling")
    known = PostedRuling.__struct_encode_fields__
    for name in fields:
        if name not in known:
            message = f"a ruling has no key {shown(name)}; it takes {', '.join(known)}"
            raise Refused("invalid", message, storable(name[:MAX_NAME]))
    judgement = shaped(fields, PostedRuling)
    check_ruling(judgement)
    return judgement


def check_ruling(said: Judgement) -> None:
    """Its report may arrive later, so nothing is checked against that."""
    if not said.by.strip():
        raise Refused("invalid", "by must name who rules", "by")
    if not said.why.strip():
        raise Refused("invalid", "why must give the reason", "why")
    if both := set(said.passed) & set(said.failed):
        raise Refused("invalid", f"{', '.join(sorted(both))} cannot both pass and fail", "fail")
    if not (said.passed or said.failed or said.format_issues or said.decision or said.scores):
        raise Refused("invalid", "a ruling needs a review, a format issue, a decision or a score")
