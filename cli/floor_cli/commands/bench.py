"""`granite-floor bench`: the benchmark protocol, on one model or several."""

import argparse
import re
from functools import partial
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude, reporter_from
from floor_cli.options import suite as flags
from floor_cli.render import bench_tables
from floor_cli.render.bench_progress import progress
from floor_cli.render.output import caution, print_json, warn
from floor_contract.errors import BadInput
from floor_suites.bench import journal, suite
from floor_suites.bench.carry import with_earlier_scores
from floor_suites.bench.questions import PROFILES, Settings
from floor_suites.bench.tasks import OUR_PACK
from floor_suites.ending import Ending
from floor_suites.reporting import Reporter
from floor_suites.runtimes import SEED

_MOST_REPETITIONS = 100
_MOST_TOKENS = 10_000_000
# Above 32 bits runtimes wrap a seed, and they take the largest for "any".
_LARGEST_SEED = 2**31 - 1 - _MOST_REPETITIONS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A model on a server of its own is --model NAME@http://HOST:PORT."
    flags.add_model_options(parser, several=True)
    add = parser.add_argument_group("judge").add_argument
    add("--judge", metavar="MODEL", help="scores the categories (default: they stay unscored)")
    add("--judge-endpoint", metavar="URL", help="its server (default: that of --endpoint)")
    add("--judge-api-key", metavar="KEY", help="that server's key (default: GRANITE_JUDGE_API_KEY)")

    add = parser.add_argument_group("tasks").add_argument
    text = "your pack: a file or a folder"
    add("--tasks", type=Path, default=OUR_PACK, metavar="FILE", help=text)
    add("--only", **flags.repeatable("NAME", "a category, dimension or task"))
    text = "quick runs a few tasks (default: full)"
    add("--profile", choices=PROFILES, default="full", help=text)
    add("--repetitions", **flags.counted("(default: 3)", 3))
    add("--seed", type=int, default=SEED, help=f"of the first repetition (default: {SEED})")
    full, quick = PROFILES["full"], PROFILES["quick"]
    defaults = f"(default: {full.max_tokens}; quick: {quick.max_tokens})"
    add("--max-tokens", **flags.counted(f"the longest reply {defaults}"))
    defaults = f"(default: {full.long_context_tokens}; quick: {quick.long_context_tokens})"
    add("--long-context-tokens", **flags.counted(f"the least length of a long prompt {defaults}"))
    text = "where there is no sandbox, run the model's code with your own rights"
    add("--unsafe-no-sandbox", action="store_true", help=text)

    add = parser.add_argument_group("results").add_argument
    add("--out", type=Path, metavar="DIR", help="gets the reports, raw replies and a summary")
    add("--resume", action="store_true", help="ask only for what the last such run lacks")
    add("--against", type=Path, metavar="DIR", help="compare replies with another run's --out")
    options.add_json(parser)
    flags.add_floor(parser)


def run(args: argparse.Namespace) -> int:
    settings, setup = _settings(args), flags.settings_from(args, suite.BenchSetup)
    bench = partial(suite.run, _models(args), settings, setup, flags.server_from(args), progress)
    reporter = reporter_from(args)
    return conclude(args, bench, partial(_show, reporter), reporter)


def _show(reporter: Reporter, ending: Ending[suite.Benched], args: argparse.Namespace) -> None:
    reports, out = ending.found
    if not reports:
        return
    if args.resume and reporter.url:  # People's scores can be copied only to what has been sent.
        reports = [
            suite.save(out, with_earlier_scores(each, reporter, caution))
            if each in ending.to_send
            else each
            for each in reports
        ]
    summary = bench_tables.summary(reports, markdown=True)
    journal.save(out / "summary.md", "\n".join(summary).encode())
    if args.json:
        for report in reports:
            print_json(report)
    else:
        bench_tables.show(reports)
    warn(f"The reports, raw replies and summary are in {out}")
    if ending.unfinished:
        warn("The run is incomplete. The same command with --resume goes on from here.")


def _settings(args: argparse.Namespace) -> Settings:
    if not 0 <= args.seed <= _LARGEST_SEED:
        raise BadInput(f"--seed must be from 0 to {_LARGEST_SEED}; got {args.seed}")
    if args.repetitions > _MOST_REPETITIONS:
        raise BadInput(f"--repetitions is {_MOST_REPETITIONS} at most; got {args.repetitions}")
    if (args.long_context_tokens or 0) > _MOST_TOKENS:
        raise BadInput(f"--long-context-tokens is {_MOST_TOKENS} at most")
    if args.judge_endpoint and not args.judge:
        raise BadInput("--judge-endpoint needs --judge, the name of the model that is to judge")
    profile = PROFILES[args.profile]
    args.max_tokens = args.max_tokens or profile.max_tokens
    args.long_context_tokens = args.long_context_tokens or profile.long_context_tokens
    return flags.settings_from(args, Settings)


def _models(args: argparse.Namespace) -> dict[str, str | None]:
    """Each model's name, and its own endpoint if it has one."""
    models: dict[str, str | None] = {}
    for given in args.model or [""]:
        name, *endpoint = re.split(r"@(?=https?://)", given, maxsplit=1)
        if not name:
            raise BadInput("no model is named; give one with --model")
        if name in models:
            raise BadInput(f"--model {name} is given twice; each model needs a name of its own")
        models[name] = endpoint[0] if endpoint else None
    return models
