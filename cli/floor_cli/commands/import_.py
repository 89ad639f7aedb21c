"""`granite-floor import`: turns other tools' result files into events."""

import argparse
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options.suite import add_floor, settings_from
from floor_cli.render import import_tables
from floor_contract.times import parse_time
from floor_suites.importers import FORMATS, suite


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("format", choices=FORMATS)
    add("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    for flag in ("repo", "model"):
        said = [form.stand_ins[flag] for form in FORMATS.values() if flag in form.stand_ins]
        said += [f"for {n}, {f.meanings[flag]}" for n, f in FORMATS.items() if flag in f.meanings]
        add(f"--{flag}", type=options.name, help=f"default: {'; '.join(dict.fromkeys(said))}")
    add("--run-id", type=options.name, help="default: made from the files' content")
    add("--timestamp", type=_time, help="for results that the files do not time (default: now)")
    add("--commit", type=options.name, help="what was tested (default: the CI's)")
    add("--branch", type=options.name, help="default: the CI's, else the files' checkout's")
    add("--job", type=options.name, help="a name for this set of cases, the same in each run")
    add("--events", type=Path, metavar="FILE", help="also write the events here")
    add_floor(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    settings, reporter = settings_from(args, suite.ImportSettings), reporter_from(args)
    show = partial(import_tables.show, reporter)
    return conclude(args, partial(suite.run, settings), show, reporter, only_sends=True)


def _time(text: str) -> str:
    time = text if len(text) > len("2026-05-24") else f"{text}T00:00:00Z"
    if parse_time(time) is None:
        raise argparse.ArgumentTypeError(f"must be like 2026-05-24T11:30:00Z; got {text!r}")
    return time
