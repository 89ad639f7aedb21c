"""`granite-floor tune`: searches for better definitions, and says whether the gain is real."""

import argparse
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render import tune_lines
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


def run(args: argparse.Namespace) -> int:
    settings, server = flags.settings_from(args, suite.TuneSettings), flags.server_from(args)
    return conclude(
        args, partial(suite.run, settings, server), tune_lines.show, reporter_from(args)
    )
