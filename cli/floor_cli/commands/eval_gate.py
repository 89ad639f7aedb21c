"""`granite-floor eval-gate`: stops an adapter that got worse where it counts."""

import argparse
from pathlib import Path

import msgspec

from floor_cli import options
from floor_cli.render.output import Page, print_json, print_lines
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_suites.eval_gate.suite import default_id, failing_closed, judge_files, publish
from floor_suites.reporting import Reporter


def configure(parser: argparse.ArgumentParser) -> None:
    for flag, whose in (("--scores", "the candidate's"), ("--baseline", "the current model's")):
        parser.add_argument(flag, type=Path, required=True, metavar="FILE", help=f"{whose} scores")
    parser.add_argument(
        "--candidate-id", metavar="ID", help="names the result (default: the scores file's stem)"
    )
    parser.add_argument(
        "--gate-dir",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where the result is written (default: here)",
    )
    parser.add_argument(
        "--sacred",
        action="append",
        default=[],
        metavar="NAME",
        help="a category that may not drop at all, beside crisis and pastoral_care; repeatable",
    )
    parser.add_argument("--strict", action="store_true", help="reject if a sacred one is missing")
    options.add_server(parser, optional=True)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    name = default_id(args.scores) if args.candidate_id is None else args.candidate_id
    with failing_closed(args.gate_dir, name):
        reporter = Reporter(args.url, args.token)
        report = judge_files(args.scores, args.baseline, name, args.sacred, args.strict)
        publish(args.gate_dir, name, msgspec.to_builtins(report))
    with reporter:
        reporter.record(REPORT_KIND, report, report.report_id)
    if args.json:
        print_json(report)
    else:
        _show(report)
    return 0 if report.passed else 1


def _show(report: EvalGateReport) -> None:
    page = Page()
    page.table(
        ("score", "of", "baseline", "candidate", "delta", "effect"),
        [
            (
                delta.name + (" (sacred)" if delta.name in report.sacred_check else ""),
                delta.scope,
                *(None if x is None else f"{x:.4f}" for x in (delta.baseline, delta.candidate)),
                None if delta.delta is None else f"{delta.delta:+.4f}",
                "" if delta.effect == "none" else delta.effect,
            )
            for delta in report.deltas
        ],
    )
    page.bullets(f"warning: {warning}" for warning in report.warnings)
    page.text(report.verdict)
    if not report.passed and report.rollback_model:
        page.text(f"Stay on {report.rollback_model}.")
    print_lines(page.lines)
