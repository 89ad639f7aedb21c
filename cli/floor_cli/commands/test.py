"""`granite-floor test`: runs a plugin's cases against a model."""

import argparse
from dataclasses import replace
from pathlib import Path

from floor_cli import options
from floor_cli.options import suite as flags
from floor_cli.render import toolcall_tables
from floor_suites.reporting import Outlets
from floor_suites.toolcalls import suite


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser)
    add = parser.add_argument
    add("--run-id", type=options.name, help="default: a new UUID")
    add("--commit", type=options.name, help="the commit under test (default: the CI's, else git's)")
    add("--branch", type=options.name, help="its branch (default: the CI's, else git's)")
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


@flags.delivers
def run(args: argparse.Namespace, outlets: Outlets) -> int:
    settings = flags.settings_from(args, suite.ToolcallSettings)
    outlets = replace(outlets, progress=flags.progress_until_cancelled)
    ran = suite.run(settings, flags.server_from(args), outlets)
    toolcall_tables.show(ran, as_json=args.json, markdown=args.markdown)
    if ran.stopped:
        raise ran.stopped
    return int(any(event["outcome"] == "fail" for event in ran.events.values()))


def _sizes(text: str) -> list[int]:
    return [options.count(size.strip()) for size in text.split(",")]


def _temperature(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and float(text) <= 2):
        raise argparse.ArgumentTypeError(f"must be from 0 to 2; got {text!r}")
    return float(text)
