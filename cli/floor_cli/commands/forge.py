"""`granite-floor forge`: teaches a model the tools, and says whether the gain is real."""

import argparse
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render import forge_lines
from floor_suites.forge import suite
from floor_suites.forge.preparing import ForgeSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    configs = "files or their folders (default: granite-test.config.*)"
    add("configs", nargs="*", type=Path, metavar="CONFIG", help=configs)
    add("--base", metavar="HF_ID|FOLDER", help="the model to teach")
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    held_out = "the cases to judge on (default: two in five of the configs')"
    add("--held-out", type=Path, metavar="FILE", help=held_out)
    add("--check", type=Path, **flags.repeatable("CONFIG", "tools to judge on, but not to teach"))
    add("--dataset-only", action="store_true", help="write the examples, and stop")
    epochs = "how often each case is taught, at most 100 (default: %(default)s)"
    add("--epochs", type=_epochs, default=ForgeSettings.epochs, metavar="N", help=epochs)
    add("--seed", type=_seed, default=0, metavar="N", help="default: 0")
    budget = "end the training after this long, however many epochs are left"
    add("--budget", type=_minutes, metavar="MINUTES", help=budget)
    add("--repo", type=options.name, help="default: the git remote's name, else the folder's")
    longest = "the longest reply (default: %(default)s)"
    add("--max-tokens", **flags.counted(longest, ForgeSettings.max_tokens))
    flags.add_floor(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    if suite.is_an_assistant():
        from floor_suites.forge.training import assist

        if not args.dataset_only:
            assist()
        return 0
    forge = partial(suite.run, flags.settings_from(args, ForgeSettings))
    return conclude(args, forge, forge_lines.show, reporter_from(args))


def _epochs(text: str) -> int:
    if (epochs := options.count(text)) > 100:
        raise argparse.ArgumentTypeError(f"must be at most 100; got {text!r}")
    return epochs


def _minutes(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and float(text) > 0):
        raise argparse.ArgumentTypeError(f"must be a number above 0; got {text!r}")
    return float(text)


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"must be from 0 to {2**32 - 1}; got {text!r}")
    return int(text)
