"""`granite-floor rule`: a person's reviews, scores and decision on a report, and the deployment."""

import argparse
from typing import Any

import msgspec

from floor_cli import options
from floor_cli.options.suite import repeatable, server_from, show
from floor_cli.render import bench_tables
from floor_cli.render.output import caution, print_table, say, warn
from floor_cli.render.smoke_tables import show_report
from floor_contract.errors import BadInput, Refused
from floor_contract.records.reports import Judgement
from floor_contract.records.reports.bench import BenchReport
from floor_contract.records.reports.parsing import parse_judgement
from floor_contract.records.reports.smoke import SmokeReport
from floor_contract.text import storable
from floor_suites import rulings
from floor_suites.reporting import Outlets


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report_id", metavar="REPORT_ID", help="alone, it shows the report")
    for flag, name, meaning in (
        ("--pass", "passed", "this test passes"),
        ("--fail", "failed", "this test fails"),
        ("--format-issue", "format_issues", "this failure is a slip of form, not of knowledge"),
    ):
        parser.add_argument(flag, dest=name, **repeatable("Tn", meaning))
    parser.add_argument("--decision", choices=("promote", "reforge"), help="the final ruling")
    score = repeatable("TASK=N", "on a bench report, score a task from 1 to 5")
    parser.add_argument("--score", type=_score, **score)
    parser.add_argument("--by", metavar="NAME", help="who rules")
    parser.add_argument("--why", metavar="TEXT", help="the reason")
    ollama = parser.add_argument_group("deployment")
    text = "tag a promoted model NAME:latest in Ollama"
    ollama.add_argument("--deploy", action="store_true", help=text)
    ollama.add_argument("--endpoint", metavar="URL", help="Ollama (default: as for smoke)")
    ollama.add_argument("--runtime", choices=("auto", "ollama"), default="auto", help="its API")
    ollama.add_argument("--api-key", metavar="KEY", help="its key (default: GRANITE_API_KEY)")
    parser.set_defaults(timeout=60.0, context_size=None)
    options.add_server(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    judgement, floor = _judgement(args), (args.url, args.token)
    report = rulings.run(args.report_id, judgement, *floor, caution, to_deploy=args.deploy)
    show(args, report, _show)
    if args.deploy:
        tag = rulings.deploy(report, server_from(args), Outlets(warn))
        (warn if args.json else say)(f"Tagged {report['model']} as {tag}.")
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
        return Judgement(**parse_judgement(msgspec.json.encode(signed)).said())
    except Refused as error:
        raise BadInput(error.message) from None


def _test_ids(given: list[str]) -> list[str]:
    return [storable(each.strip().upper()) for text in given for each in text.split(",")]


def _show(report: dict[str, Any]) -> None:
    if report["suite"] == "smoke":
        show_report(msgspec.convert(report, SmokeReport))
    elif report["suite"] == "bench":
        bench_tables.show([msgspec.convert(report, BenchReport)])
    else:
        names = ("report_id", "suite", "model", "verdict")
        print_table(names, [[report[name] for name in names]])
