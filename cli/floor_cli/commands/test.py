"""`granite-floor test`: runs a plugin's cases against a model."""

import argparse
import re
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render import toolcall_tables
from floor_suites.ending import Ending
from floor_suites.reporting import Reporter
from floor_suites.toolcalls import suite


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser)
    add = parser.add_argument
    add("--run-id", type=options.name, help="default: a new UUID")
    add("--commit", type=options.name, help="the commit under test (default: the CI's, else git's)")
    add("--branch", type=options.name, help="its branch (default: the CI's, else git's)")
    job = "a name for this set of cases (default: the config's path and the runtime's name)"
    add("--job", type=options.name, help=job)
    shard = "run part N of M of the cases; all parts need the same --run-id"
    add("--shard", type=_shard, metavar="N/M", help=shard)
    only = "only the cases whose tool or case_id holds this text or fits this glob, "
    only += "or the one case TOOL::CASE_ID"
    add("--only", **flags.repeatable("PATTERN", only))
    add("--repeat", **flags.counted("run each case N times", 1))
    add("--sweep", type=_sizes, default=(), metavar="N,N", help="run with N tools in context")
    add("--temperature", type=_temperature, default=0, help="default: 0")
    add("--overlay", type=Path, metavar="FILE", help="show the model these changed definitions")
    at_once = "cases at once (default: 1, since more distorts latency)"
    add("--concurrency", **flags.counted(at_once, 1))
    add("--events", type=Path, metavar="FILE", help="write the events, one a line")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    add("--dry-run", action="store_true", help="check the config and show the chunks")
    options.add_formats(parser)
    flags.add_test_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = flags.settings_from(args, suite.ToolcallSettings)
    reporter = Reporter() if args.dry_run else reporter_from(args)

    def show(ending: Ending[suite.ToolcallRun], args: argparse.Namespace) -> None:
        toolcall_tables.show(ending.found, reporter.not_stored, args.json, args.markdown)

    return conclude(args, partial(suite.run, settings, flags.server_from(args)), show, reporter)


def _sizes(text: str) -> list[int]:
    return [options.count(size.strip()) for size in text.split(",")]


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch("([0-9]{1,9})/([0-9]{1,9})", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise argparse.ArgumentTypeError(f"must be like 2/4, from 1/4 to 4/4; got {text!r}")
    return int(found[1]), int(found[2])


def _temperature(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and float(text) <= 2):
        raise argparse.ArgumentTypeError(f"must be from 0 to 2; got {text!r}")
    return float(text)
