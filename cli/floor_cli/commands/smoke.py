"""`granite-floor smoke`: the five promotion tests. It recommends, and a person decides."""

import argparse
from pathlib import Path

from floor_cli import options
from floor_cli.options.model import add_model_options, open_runtime
from floor_cli.render.output import print_json, progress, say, warn
from floor_cli.render.smoke_tables import show_exchange, show_history, show_report
from floor_contract.errors import BadInput, Refused, Unreachable
from floor_contract.limits import MAX_NAME
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.smoke import SmokeReport, SmokeTest, settle, shortfall
from floor_emitter import Client
from floor_suites.files import load
from floor_suites.reporting import Reporter
from floor_suites.smoke import grading, history
from floor_suites.smoke.smoke_file import SmokeFile, starter, starter_file_name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the tests to run")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--init", metavar="NAME", help="write a starter file: FILE, or else NAME.smoke.yaml"
    )
    instead.add_argument(
        "--history",
        nargs="?",
        const="",
        metavar="NAME",
        help="show the recorded results of every version, of one name or of all",
    )
    add_model_options(parser)
    options.add_server(parser, optional=True)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.init is not None:
        return _init(args.init, args.file)
    if (args.file is None) == (args.history is None):
        raise BadInput("give a FILE to run, or --history, or --init NAME for a starter file")
    return _history(args) if args.file is None else _smoke(args)


def _init(name: str, file: Path | None) -> int:
    if not (any(map(str.isalnum, name)) and name.isprintable() and len(name) <= MAX_NAME - 3):
        raise BadInput(f"--init needs the model's name, such as anvil; got {name!r}")
    path = file or Path(starter_file_name(name))
    if path.suffix.lower() == ".json":
        raise BadInput(f"{path}: the starter is YAML; give the file a name that ends in .yaml")
    try:
        with path.open("x", encoding="utf-8") as new:
            new.write(starter(name))
    except FileExistsError:
        raise BadInput(f"{path} exists already, and was left as it is") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None
    say(f"Wrote {path}. Edit it, then give it to granite-floor smoke.")
    return 0


def _history(args: argparse.Namespace) -> int:
    rows = history.versions(Client(args.url, args.token), args.history or None)
    if args.json:
        print_json({"reports": rows})
    elif rows:
        show_history(rows)
    else:
        say(f"No smoke of {args.history or 'any model'} is on record.")
    return 0


def _smoke(args: argparse.Namespace) -> int:
    plan = load(args.file, SmokeFile)
    tests: list[SmokeTest] = []
    with Reporter(args.url, args.token) as reporter:
        runtime = open_runtime(args, args.model or plan.model)
        version, digest = runtime.version(), runtime.weights_digest()
        try:
            with progress(runtime.model, len(plan.tests)) as advance:
                for test in grading.ask(plan, runtime):
                    tests.append(test)
                    advance(1)
        except KeyboardInterrupt:
            if not tests:
                raise
        except Unreachable:
            # The runtime's fault must not become a verdict on the model.
            for test in [] if args.json else tests:
                show_exchange(test)
            raise
        report = SmokeReport(
            name=plan.name,
            model=runtime.model,
            system=plan.system,
            runtime=version,
            weights_digest=digest,
            follows_reforge=_follows_reforge(plan.name, reporter, args),
            tests=[*tests, *grading.unasked(plan, len(tests))],
        )
        report = settle(report)
        reporter.record(REPORT_KIND, report, report.report_id)
    if args.json:
        print_json(report)
    else:
        show_report(report)
        _next_step(report, reported=reporter.url is not None)
    if len(tests) < len(plan.tests):
        raise KeyboardInterrupt
    return 1 if shortfall(report.tests) else 0


def _follows_reforge(name: str, reporter: Reporter, args: argparse.Namespace) -> bool:
    if reporter.url is None or reporter.flush().problem:
        return False
    try:
        return history.last_was_sent_back(Client(args.url, args.token, timeout=10, retries=0), name)
    except Refused as error:
        warn(f"warning: earlier versions could not be read: {error}")
    except (BadInput, Unreachable):
        pass  # Sending the report will warn of the same.
    return False


def _next_step(report: SmokeReport, reported: bool) -> None:
    if not reported:
        say("Nothing was recorded. To review and rule, name a floor with --url.")
    elif not report.advice and all(test.asked for test in report.tests):
        reviews = "".join(f" --pass {test.id}" for test in report.tests if test.result == "review")
        say(
            f"If you agree: granite-floor rule {report.report_id}{reviews} "
            "--decision promote --by NAME --why TEXT"
        )
