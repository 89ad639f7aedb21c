"""`granite-floor smoke`: the five promotion tests. It recommends, and a person decides."""

import argparse
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options.suite import add_floor, add_model_options, server_from
from floor_cli.render import smoke_tables
from floor_cli.render.output import print_json, say
from floor_contract.errors import BadInput
from floor_emitter import Client
from floor_emitter.address import named_url
from floor_suites.ending import Ending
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


def run(args: argparse.Namespace) -> int:
    if args.init is not None:
        path = write_starter(args.init, args.file)
        say(f"Wrote {path}. Edit it, then give it to granite-floor smoke.")
        return 0
    if (args.file is None) == (args.history is None):
        raise BadInput("give a FILE to run, or --history, or --init NAME for a starter file")
    if args.file is not None:
        smoke = partial(suite.run, args.file, args.model, server_from(args))
        return conclude(args, smoke, _show, reporter_from(args))
    rows = suite.versions(Client(args.url, args.token), args.history or None)
    if args.json:
        print_json({"reports": rows})
    elif rows:
        smoke_tables.show_history(rows)
    else:
        say(f"No smoke of {args.history or 'any model'} is on record.")
    return 0


def _show(ending: Ending[suite.Smoked], args: argparse.Namespace) -> None:
    asked, report = ending.found
    if args.json:
        if report:
            print_json(report)
    elif report:
        smoke_tables.show_report(report)
        smoke_tables.show_next_step(report, reported=bool(named_url(args.url)))
    else:
        for test in asked:
            smoke_tables.show_exchange(test)
