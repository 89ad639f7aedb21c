"""Runs a smoke file's tests and reports them, and reads back the smokes that are on record."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from floor_contract.errors import BadInput, Refused, Unreachable
from floor_contract.records.reports import smoke
from floor_contract.records.reports.smoke import SmokeReport, SmokeTest
from floor_contract.times import parse_time
from floor_emitter import Client
from floor_suites.files import load
from floor_suites.reporting import Outlets, Reporter
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.smoke import grading
from floor_suites.smoke.smoke_file import SmokeFile

OnTest = Callable[[SmokeTest], None]


def run(
    file: Path, model: str | None, server: ModelServer, outlets: Outlets, on_test: OnTest
) -> SmokeReport:
    """An interrupted run is reported too, with the tests that it did not reach marked unasked.

    A fault of the runtime is raised instead, since it must not become a verdict on the model.
    """
    plan = load(file, SmokeFile)
    tests: list[SmokeTest] = []
    with Reporter(outlets) as reporter:
        runtime = server.open(model or plan.model, outlets.warn)
        version, digest = runtime.version(), runtime.weights_digest()
        try:
            with outlets.progress(runtime.model, len(plan.tests)) as advance:
                for test in grading.ask(plan, runtime):
                    tests.append(test)
                    on_test(test)
                    advance(1)
        except KeyboardInterrupt:
            if not tests:
                raise
        can_ask = reporter.url is not None and not reporter.flush().problem
        report = SmokeReport(
            name=plan.name,
            model=runtime.model,
            system=plan.system,
            runtime=version,
            weights_digest=digest,
            follows_reforge=can_ask and _last_was_sent_back(plan.name, outlets),
            tests=[*tests, *grading.unasked(plan, len(tests))],
        )
        reporter.report(report := smoke.settle(report))
    return report


def versions(client: Client, name: str | None) -> list[dict[str, Any]]:
    """Rows of `reports`, in the order they were run. A spool may have delivered them late."""
    rows = client.rows("reports", suite="smoke", name=name)
    return sorted(rows, key=lambda row: parse_time(row["created_at"]) or 0)


def _last_was_sent_back(name: str, outlets: Outlets) -> bool:
    try:
        if rows := versions(Client(outlets.url, outlets.token, timeout=10, retries=0), name):
            ruling = msgspec.convert(rows[-1]["summary"]["ruling"], smoke.FinalRuling | None)
            return smoke.sent_back(rows[-1]["verdict"], ruling)
    except Refused as error:
        outlets.warn(f"earlier versions could not be read: {error}")
    except (BadInput, Unreachable):
        pass  # Sending the report will warn of the same.
    return False
