"""The routes that read suite reports, and the one that rules on them."""

from hashlib import sha256

from aiohttp import web

from floor_api.http.replies import Problem, encode, json_reply
from floor_api.http.route import Call, Route, view
from floor_api.routes.deciding import record
from floor_contract.errors import Refused
from floor_contract.records.reports import RULING_KIND, Report, Ruling, apply_ruling
from floor_contract.records.reports.base import PostedRuling
from floor_contract.records.reports.parsing import parse_judgement
from floor_contract.text import as_utf8
from floor_contract.times import now
from floor_projections.views.numbered import numbered
from floor_projections.views.reports import ReportQuery, report, reports


async def rule(call: Call[ReportQuery]) -> web.Response:
    """Records reviews, scores or a decision, and answers with the report as it then stands.

    A promotion that the results forbid gets 409, and nothing is recorded. So does a ruling whose
    `seen` is not the number of the report's rulings; that reply has the newer `report` too.
    """
    call.grant.require(None)
    judgement = parse_judgement(as_utf8(await call.services.bodies.read(call.request)))
    before = await _read(call)
    if (seen := judgement.seen) is not None and seen != len(before.rulings):
        is_resent = [each.said() for each in before.rulings[seen : seen + 1]] == [judgement.said()]
        return json_reply(before) if is_resent else _moved_on(before)
    apply_ruling(before, now(), "", judgement)
    ruling = Ruling(report_id=before.report_id, **judgement.said())
    # Rulings on one state share a record id, so of two at the same moment the log takes one.
    state = sha256(encode([before.report_id, judgement.seen])).hexdigest()[:32]
    record_id = None if judgement.seen is None else state
    recorded, status = await record(call, RULING_KIND, ruling, record_id)
    if recorded.status == "conflict":
        return _moved_on(await _read(call))
    if status == 202:  # The views lag, so this is how the report is going to stand.
        return json_reply(apply_ruling(before, now(), recorded.record_id, judgement), status)
    after = await _read(call)
    for each in after.rulings:
        if each.ruling_id == recorded.record_id and each.void:
            raise Refused("conflict", f"another ruling came at the same moment; {each.void}")
    return json_reply(after)


def _moved_on(newer: Report) -> web.Response:
    message = f"the report's rulings have changed; read them, then send seen: {len(newer.rulings)}"
    return json_reply({"error": Problem("conflict", message, "seen"), "report": newer}, 409)


async def _read(call: Call[ReportQuery]) -> Report:
    return await call.services.reader.read(lambda connection: report(connection, call.query))


ROUTES = [
    view("reports", numbered(reports, "reports"), of_facts=True),
    view("reports/{report_id}", report, of_facts=True),
    Route("POST", "reports/{report_id}/rulings", rule, ReportQuery, PostedRuling, Report),
]
