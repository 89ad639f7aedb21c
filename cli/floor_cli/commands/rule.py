"""`granite-floor rule`: a person's reviews, scores and decision on a report, and the deployment."""

import argparse
from collections.abc import Callable
from typing import Any

import msgspec

from floor_cli import options
from floor_cli.options.model import open_runtime
from floor_cli.render.bench_tables import show
from floor_cli.render.output import print_json, print_table, say, warn
from floor_cli.render.smoke_tables import show_report
from floor_contract.errors import BadInput, FloorError, Refused
from floor_contract.records.reports import Judgement
from floor_contract.records.reports.bench import BenchReport
from floor_contract.records.reports.parsing import parse_judgement
from floor_contract.records.reports.smoke import SmokeReport
from floor_contract.text import storable
from floor_emitter import Client
from floor_emitter.address import resolve
from floor_suites.reporting import Reporter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report_id", metavar="REPORT_ID", help="alone, it shows the report")
    for flag, name, meaning in (
        ("--pass", "passed", "this test passes"),
        ("--fail", "failed", "this test fails"),
        ("--format-issue", "format_issues", "this failure is a slip of form, not of knowledge"),
    ):
        parser.add_argument(
            flag,
            dest=name,
            metavar="Tn",
            action="append",
            default=[],
            help=f"{meaning}; repeatable",
        )
    parser.add_argument("--decision", choices=("promote", "reforge"), help="the final ruling")
    parser.add_argument(
        "--score",
        type=_score,
        metavar="TASK=N",
        action="append",
        default=[],
        help="on a bench report, score a task from 1 to 5; repeatable",
    )
    parser.add_argument("--by", metavar="NAME", help="who rules")
    parser.add_argument("--why", metavar="TEXT", help="the reason")
    ollama = parser.add_argument_group("deployment")
    ollama.add_argument(
        "--deploy", action="store_true", help="tag a promoted model NAME:latest in Ollama"
    )
    ollama.add_argument("--endpoint", metavar="URL", help="Ollama (default: as for smoke)")
    ollama.add_argument("--runtime", choices=("auto", "ollama"), default="auto", help="its API")
    ollama.add_argument("--api-key", metavar="KEY", help="its key (default: GRANITE_API_KEY)")
    parser.set_defaults(timeout=60.0, context_size=None)
    options.add_server(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    judgement = _judgement(args)
    client = Client(args.url, args.token)
    if judgement is None or (args.deploy and args.decision is None):
        report = _sent_on_demand(args, lambda: client.get("reports", args.report_id))
        if args.deploy:
            _promoted(report)
    if judgement is not None:
        route = ("reports", args.report_id, "rulings")
        try:
            report = _sent_on_demand(args, lambda: client.post(*route, body=judgement))
        except Refused as error:
            if error.code == "invalid":
                raise BadInput(error.message) from None
            raise
    if args.json:
        print_json(report)
    else:
        _show(report)
    if args.deploy:
        _deploy(_promoted(report), args)
    return 0


def _score(text: str) -> tuple[str, int]:
    task, _, score = text.rpartition("=")
    if not task or score not in ("1", "2", "3", "4", "5"):
        raise argparse.ArgumentTypeError(f"must be a task, = and 1 to 5; got {text!r}")
    return task, int(score)


def _judgement(args: argparse.Namespace) -> Judgement | None:
    said = {
        "pass": _test_ids(args.passed),
        "fail": _test_ids(args.failed),
        "format_issues": _test_ids(args.format_issues),
        "decision": args.decision,
        "scores": {storable(task): score for task, score in args.score},
    }
    if not any(said.values()) and (args.deploy or not (args.by or args.why)):
        return None
    if not (args.by and args.why):
        raise BadInput("a ruling needs --by NAME and --why TEXT")
    if len(dict(args.score)) < len(set(args.score)):
        raise BadInput("--score gives one task two scores; keep one")
    if args.deploy and args.decision == "reforge":
        raise BadInput("--deploy follows a ruling to promote, so it cannot go with a reforge")
    try:
        signed = said | {"by": storable(args.by), "why": storable(args.why)}
        return parse_judgement(msgspec.json.encode(signed))
    except Refused as error:
        raise BadInput(error.message) from None


def _test_ids(given: list[str]) -> list[str]:
    return [storable(each.strip().upper()) for text in given for each in text.split(",")]


def _sent_on_demand(args: argparse.Namespace, call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Makes the call. A report that the floor lacks may still be waiting in the spool."""
    try:
        return call()
    except Refused as error:
        if error.code != "not-found":
            raise
    with Reporter(resolve(args.url).url, args.token) as reporter:
        reporter.flush()
    return call()


def _show(report: dict[str, Any]) -> None:
    if report["suite"] == "smoke":
        show_report(msgspec.convert(report, SmokeReport))
    elif report["suite"] == "bench":
        show([msgspec.convert(report, BenchReport)])
    else:
        names = ("report_id", "suite", "model", "verdict")
        print_table(names, [[report[name] for name in names]])


def _promoted(report: dict[str, Any]) -> SmokeReport:
    if report["suite"] != "smoke" or (report["ruling"] or {}).get("decision") != "promote":
        raise Refused(
            "conflict", f"{report['model']} was not deployed: no ruling to promote it stands"
        )
    return msgspec.convert(report, SmokeReport)


def _deploy(report: SmokeReport, args: argparse.Namespace) -> None:
    tag = f"{report.name}:latest"
    try:
        runtime = open_runtime(args, report.model)
        digest = runtime.weights_digest() if runtime.kind == "ollama" else None
        tested = report.weights_digest if (report.runtime or "").startswith("ollama") else None
        if digest and tested and digest != tested:
            raise Refused(
                "conflict",
                f"{report.model} now has the weights {digest}, but {tested} were tested; "
                "smoke it again",
            )
        runtime.tag(tag)
    except FloorError:
        warn(f"The ruling stands, but nothing was tagged. Retry: rule {report.report_id} --deploy")
        raise
    (warn if args.json else say)(f"Tagged {report.model} as {tag}.")
