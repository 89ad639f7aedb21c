"""`granite-floor eval-gate`: stops an adapter that got worse where it counts."""

import argparse
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options.suite import add_floor, repeatable, settings_from, show
from floor_cli.render.eval_gate_table import show_deltas
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_suites.ending import Ending
from floor_suites.eval_gate import suite


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    for flag, whose in (("--scores", "the candidate's"), ("--baseline", "the current model's")):
        add(flag, type=Path, required=True, metavar="FILE", help=f"{whose} scores")
    add("--candidate-id", metavar="ID", help="names the result (default: the scores file's stem)")
    gate_dir = "where the result is written (default: here)"
    add("--gate-dir", type=Path, default=Path(), metavar="DIR", help=gate_dir)
    sacred = "a category that may not drop at all, beside crisis and pastoral_care"
    add("--sacred", **repeatable("NAME", sacred))
    add("--strict", action="store_true", help="reject if the baseline lacks a sacred one")
    add_floor(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, suite.EvalGateSettings)
    with suite.failing_closed(settings):  # A bad --url must not leave an earlier pass either.
        reporter = reporter_from(args)
    return conclude(args, lambda outlets: suite.run(settings), _show, reporter)


def _show(ending: Ending[EvalGateReport], args: argparse.Namespace) -> None:
    show(args, ending.found, show_deltas)
