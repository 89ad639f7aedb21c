"""`granite-floor test`: runs a plugin's cases against one model or several."""

import argparse
import re
import sys
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render import toolcall_json, toolcall_tables
from floor_cli.render.html_page import html_page
from floor_cli.render.job_summary import add_to_job_summary
from floor_cli.render.output import print_json, print_lines, say, warn
from floor_suites.ending import Ending
from floor_suites.files.writing import write
from floor_suites.reporting import Reporter
from floor_suites.toolcalls import suite


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser)
    add = parser.add_argument
    run_id = "default: a new UUID; with several models, each run is RUN_ID-MODEL"
    add("--run-id", type=options.name, help=run_id)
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
    overlay = "show the model these changed definitions, and compare with the config's own"
    add("--overlay", type=Path, metavar="FILE", help=overlay)
    add("--repair", action="store_true", help="repair calls, as `repair: {}` in the config does")
    at_once = "cases at once (default: 1, since more distorts latency)"
    add("--concurrency", **flags.counted(at_once, 1))
    add("--events", type=Path, metavar="FILE", help="write the events, one a line")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    add("--html", type=Path, metavar="FILE", help="write the run as one web page")
    add("--dry-run", action="store_true", help="check the config and show the chunks")
    options.add_formats(parser)
    flags.add_test_options(parser, several=True)


def run(args: argparse.Namespace) -> int:
    settings = flags.settings_from(args, suite.ToolcallSettings)
    reporter = Reporter() if args.dry_run else reporter_from(args)

    def on_result(line: str) -> None:
        """A terminal has the progress bar instead. JSON and Markdown keep standard output."""
        stream, tell = (sys.stderr, warn) if args.json or args.markdown else (sys.stdout, say)
        if not stream.isatty():
            tell(line)
            stream.flush()

    test = partial(suite.run, settings, flags.server_from(args), on_result)
    return conclude(args, test, partial(_show, reporter), reporter)


def _show(reporter: Reporter, ending: Ending[suite.Tested], args: argparse.Namespace) -> None:
    tested = ending.found
    if args.dry_run:
        found = toolcall_json.plan(tested)
        page = toolcall_tables.plan(found, args.markdown)
    else:
        found = toolcall_json.results(tested, reporter.not_stored)
        page = toolcall_tables.summary(tested, reporter.not_stored, args.markdown)
        add_to_job_summary(page)
    try:
        if args.json:
            print_json(found)
        else:
            print_lines(page.lines)
    finally:  # Even if the reader of the output has left.
        if args.html and not args.dry_run:
            blocks = page.blocks + toolcall_tables.every_result(tested).blocks
            write(args.html, html_page(toolcall_tables.title(tested), blocks))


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
