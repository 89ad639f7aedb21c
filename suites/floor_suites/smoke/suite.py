"""Runs a smoke file's tests, and reads back the smokes that are on record."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from floor_contract.errors import Refused, Unreachable
from floor_contract.records.reports import smoke
from floor_contract.records.reports.smoke import SmokeReport, SmokeTest
from floor_contract.times import parse_time
from floor_emitter import Client
from floor_suites.ending import Ending
from floor_suites.files import load
from floor_suites.reporting import Outlets
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.smoke import grading
from floor_suites.smoke.smoke_file import SmokeFile
from floor_suites.weights.naming import beside


class Smoked(NamedTuple):
    asked: list[SmokeTest]
    report: SmokeReport | None  # A fault of the runtime must not become a verdict on the model.


def run(file: Path, model: str | None, server: ModelServer, outlets: Outlets) -> Ending[Smoked]:
    """An interrupted run is reported too, with the tests that it did not reach marked unasked."""
    plan = load(file, SmokeFile)
    runtime = server.open(model or beside(file, plan.model), outlets.warn)
    version, digest = runtime.version(), runtime.weights_digest()
    tests: list[SmokeTest] = []
    stopped: BaseException | None = None
    try:
        with outlets.progress(runtime.model, len(plan.tests)) as advance:
            for test in grading.ask(plan, runtime):
                tests.append(test)
                advance(1)
    except (KeyboardInterrupt, Unreachable) as error:
        stopped = error
    unasked = list(grading.unasked(plan, len(tests)))
    if not tests or isinstance(stopped, Unreachable):
        return Ending(Smoked(tests, None), False, stopped, len(unasked))
    report = smoke.settle(
        SmokeReport(
            name=plan.name,
            model=runtime.model,
            system=plan.system,
            runtime=version,
            weights_digest=digest,
            follows_reforge=_last_was_sent_back(plan.name, outlets),
            tests=tests + unasked,
        )
    )
    is_good = not smoke.shortfall(report.tests)
    return Ending(Smoked(tests, report), is_good, stopped, len(unasked), [report])


def versions(client: Client, name: str | None) -> list[dict[str, Any]]:
    """Rows of `reports`, in the order they were run. A spool may have delivered them late."""
    rows = client.rows("reports", suite="smoke", name=name)
    return sorted(rows, key=lambda row: parse_time(row["created_at"]) or 0)


def _last_was_sent_back(name: str, outlets: Outlets) -> bool:
    try:
        if (client := outlets.reporter.reader(timeout=10)) and (rows := versions(client, name)):
            ruling = msgspec.convert(rows[-1]["summary"]["ruling"], smoke.FinalRuling | None)
            return smoke.sent_back(rows[-1]["verdict"], ruling)
    except Refused as error:
        outlets.warn(f"earlier versions could not be read: {error}")
    except Unreachable:
        pass  # Sending the report will warn of the same.
    return False
