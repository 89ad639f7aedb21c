"""`granite-floor probe`: checks that a model obeys the protocol in its prompt."""

import argparse
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render.output import say
from floor_cli.render.probe_lines import show_claims, show_test
from floor_contract.records.reports.probe import ProbeReport, ProbeTest
from floor_suites.ending import Ending
from floor_suites.probe import suite
from floor_suites.probe.probe_file import PACKS


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help=f"a probe file, or a pack: {', '.join(PACKS)}")
    text = "the protocol's text (default: the file's `spec`)"
    add("--spec", type=Path, metavar="FILE", help=text)
    add("--only", **flags.repeatable("ID", "run this test"))
    add("--have", **flags.repeatable("TEXT", "vouch for a test's `requires`, so that it runs"))
    text = "also ask the model how it did, and list where it disagrees"
    add("--self-report", action="store_true", help=text)
    add("--verbose", action="store_true", help="show every turn")
    flags.add_model_options(parser)
    flags.add_floor(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    def on_test(test: ProbeTest) -> None:
        if not args.json:
            show_test(test, args.verbose)

    settings, server = flags.settings_from(args, suite.ProbeSettings), flags.server_from(args)
    try:
        probe = partial(suite.run, settings, server, on_test)
        return conclude(args, probe, _show, reporter_from(args))
    except suite.SpecUnavailable as error:
        say(f"SOURCE_FILE_UNAVAILABLE {error.name}")
        raise


def _show(ending: Ending[ProbeReport], args: argparse.Namespace) -> None:
    flags.show(args, ending.found, show_claims)
