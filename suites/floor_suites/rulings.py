"""Records a person's ruling on a report, and deploys a model that was promoted."""

from collections.abc import Callable
from typing import Any

import msgspec

from floor_contract.errors import BadInput, FloorError, Refused
from floor_contract.records.reports import Judgement
from floor_contract.records.reports.smoke import SmokeReport
from floor_emitter import Client, Emitter
from floor_suites.reporting import Outlets, Tell
from floor_suites.runtimes.model_server import ModelServer


def run(
    report_id: str,
    judgement: Judgement | None,
    url: str | None,
    token: str | None,
    warn: Tell,
    *,
    to_deploy: bool,
) -> dict[str, Any]:
    """Gives the report as it stands after the judgement, if there is one."""
    client = Client(url, token)

    def sent_on_demand(call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Makes the call. A report that the floor lacks may still be waiting in the spool."""
        try:
            return call()
        except Refused as error:
            if error.code != "not-found":
                raise
        Emitter(url, token, warn=warn).close()
        return call()

    if judgement is None or (to_deploy and judgement.decision is None):
        report = sent_on_demand(lambda: client.get("reports", report_id))
        if to_deploy:
            _promoted(report)
    if judgement is not None:
        route = ("reports", report_id, "rulings")
        try:
            report = sent_on_demand(lambda: client.post(*route, body=judgement))
        except Refused as error:
            if error.code == "invalid":
                raise BadInput(error.message) from None
            raise
    return report


def deploy(ruled: dict[str, Any], server: ModelServer, outlets: Outlets) -> str:
    """Gives the tag that the model now has."""
    report = _promoted(ruled)
    tag = f"{report.name}:latest"
    try:
        runtime = server.open(report.model, outlets.warn)
        digest = runtime.weights_digest() if runtime.kind == "ollama" else None
        if digest and digest != report.weights_digest:
            raise Refused(
                "conflict",
                f"{report.model} now has the weights {digest}, but "
                f"{report.weights_digest or 'unknown ones'} were tested; smoke it again on Ollama",
            )
        runtime.tag(tag)
    except FloorError:
        retry = f"rule {report.report_id} --deploy"
        outlets.tell(f"The ruling stands, but nothing was tagged. Retry: {retry}")
        raise
    return tag


def _promoted(report: dict[str, Any]) -> SmokeReport:
    if report["suite"] != "smoke" or (report["ruling"] or {}).get("decision") != "promote":
        raise Refused(
            "conflict", f"{report['model']} was not deployed: no ruling to promote it stands"
        )
    return msgspec.convert(report, SmokeReport)
