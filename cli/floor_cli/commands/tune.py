"""`granite-floor tune`: searches for better definitions, and says whether the gain is real."""

import argparse
from pathlib import Path

from floor_cli import options
from floor_cli.options import suite as flags
from floor_cli.render import tune_lines
from floor_suites.reporting import Outlets
from floor_suites.tune import suite


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser)
    add = parser.add_argument
    add("--try", dest="tries", type=Path, **flags.repeatable("OVERLAY", "also try these changes"))
    flags.add_writer(parser, "a model that writes new descriptions from the failures")
    held_out = "the cases to judge on (default: two in five of the config's)"
    add("--held-out", type=Path, metavar="FILE", help=held_out)
    add("--budget", **flags.counted("the most model calls, of all kinds (default: no limit)"))
    out = f"default: {suite.OVERLAY_FILE} beside the config"
    add("--out", type=Path, metavar="FILE", help=out)
    flags.add_test_options(parser)
    options.add_json(parser)


@flags.delivers
def run(args: argparse.Namespace, outlets: Outlets) -> int:
    settings = flags.settings_from(args, suite.TuneSettings)
    tuned = suite.run(settings, flags.server_from(args), outlets)
    flags.show(args, tuned.report, lambda _: tune_lines.show(tuned))
    return int(tuned.report.verdict == "NO_GAIN")
