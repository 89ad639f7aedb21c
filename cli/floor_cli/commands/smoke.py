"""`granite-floor smoke`: the five promotion tests. It recommends, and a person decides."""

import argparse
from pathlib import Path

from floor_cli import options
from floor_cli.options.suite import add_floor, add_model_options, delivers, server_from, show
from floor_cli.render import smoke_tables
from floor_cli.render.output import print_json, say
from floor_contract.errors import BadInput, Unreachable
from floor_contract.records.reports.smoke import SmokeTest, shortfall
from floor_emitter import Client
from floor_emitter.address import named_url
from floor_suites.reporting import Outlets
from floor_suites.smoke import suite
from floor_suites.smoke.smoke_file import write_starter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the tests to run")
    instead = parser.add_mutually_exclusive_group()
    text = "write a starter file: FILE, or else NAME.smoke.yaml"
    instead.add_argument("--init", metavar="NAME", help=text)
    text = "show the recorded results of every version, of one name or of all"
    instead.add_argument("--history", nargs="?", const="", metavar="NAME", help=text)
    add_model_options(parser)
    add_floor(parser)
    options.add_json(parser)


@delivers
def run(args: argparse.Namespace, outlets: Outlets) -> int:
    if args.init is not None:
        path = write_starter(args.init, args.file)
        say(f"Wrote {path}. Edit it, then give it to granite-floor smoke.")
        return 0
    if (args.file is None) == (args.history is None):
        raise BadInput("give a FILE to run, or --history, or --init NAME for a starter file")
    if args.file is not None:
        return _smoke(args, outlets)
    rows = suite.versions(Client(args.url, args.token), args.history or None)
    if args.json:
        print_json({"reports": rows})
    elif rows:
        smoke_tables.show_history(rows)
    else:
        say(f"No smoke of {args.history or 'any model'} is on record.")
    return 0


def _smoke(args: argparse.Namespace, outlets: Outlets) -> int:
    asked: list[SmokeTest] = []
    try:
        report = suite.run(args.file, args.model, server_from(args), outlets, asked.append)
    except Unreachable:
        for test in [] if args.json else asked:
            smoke_tables.show_exchange(test)
        raise
    show(args, report, smoke_tables.show_report)
    if not args.json:
        smoke_tables.show_next_step(report, reported=bool(named_url(args.url)))
    if not all(test.asked for test in report.tests):
        raise KeyboardInterrupt
    return 1 if shortfall(report.tests) else 0
