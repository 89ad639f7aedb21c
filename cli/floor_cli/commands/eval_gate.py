"""`granite-floor eval-gate`: stops an adapter that got worse where it counts."""

import argparse
from pathlib import Path

from floor_cli import options
from floor_cli.options.suite import add_floor, delivers, repeatable, show
from floor_cli.render.eval_gate_table import show_deltas
from floor_suites.eval_gate import suite
from floor_suites.reporting import Outlets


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


@delivers
def run(args: argparse.Namespace, outlets: Outlets) -> int:
    files = args.scores, args.baseline, args.candidate_id, args.gate_dir
    report = suite.run(*files, args.sacred, args.strict, outlets)
    show(args, report, show_deltas)
    return 0 if report.passed else 1
