"""`granite-floor probe`: one line a test on standard output, and nothing else unless asked."""

import argparse
import sys
from pathlib import Path

from floor_cli import options
from floor_cli.options.model import add_model_options, open_runtime
from floor_cli.render.output import print_json, progress, say, warn
from floor_contract.errors import BadInput, Unreachable
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.probe import ProbeTest, SelfReport
from floor_suites.files import load, read_text
from floor_suites.probe import self_report
from floor_suites.probe.conversation import run_test
from floor_suites.probe.probe_file import PACKS, ProbeFile
from floor_suites.probe.report import blank_report, filled, line_of
from floor_suites.reporting import Reporter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"a probe file, or a pack: {', '.join(PACKS)}")
    parser.add_argument(
        "--spec", type=Path, metavar="FILE", help="the protocol's text (default: the file's `spec`)"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="ID", help="run this test; repeatable"
    )
    parser.add_argument(
        "--have",
        action="append",
        default=[],
        metavar="TEXT",
        help="vouch for a test's `requires`, so that it runs; repeatable",
    )
    parser.add_argument(
        "--self-report",
        action="store_true",
        help="also ask the model how it did, and list where it disagrees",
    )
    parser.add_argument("--verbose", action="store_true", help="show every turn")
    add_model_options(parser)
    options.add_server(parser, optional=True)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    path, plan = _file_or_pack(args.file)
    if args.context_size:
        plan = plan.model_copy(update={"context_size": args.context_size})
    chosen = plan.only(args.only)
    spec = _read_spec(args.spec or (path.parent / plan.spec if plan.spec else None), plan.name)
    requirements = {test.requires for test in plan.tests}
    vouched_for = [text for text in args.have if text in requirements]
    for text in set(args.have) - requirements:
        warn(f'warning: no test of {plan.name} requires "{text}"')
    tests: list[ProbeTest] = []
    claims, stopped = None, None
    with Reporter(args.url, args.token) as reporter:
        runtime = open_runtime(args, args.model or plan.model)
        blank = blank_report(plan.name, spec, runtime, len(chosen), vouched_for)
        try:
            with progress(plan.name, len(chosen)) as advance:
                for test in chosen:
                    tests.append(run_test(test, plan, spec, runtime, vouched_for))
                    if not args.json:
                        _show_test(tests[-1], args.verbose)
                    advance(1)
                if args.self_report:
                    claims = self_report.ask(plan, spec, runtime, tests)
        except (KeyboardInterrupt, Unreachable) as error:
            if not any(test.turns for test in tests):
                raise
            stopped = error
        report = filled(blank, tests, claims)
        reporter.record(REPORT_KIND, report, report.report_id)
    if args.json:
        print_json(report)
    elif claims:
        _show_claims(claims)
    if stopped:
        raise stopped
    return 1 if report.failed else 0


def _file_or_pack(name: str) -> tuple[Path, ProbeFile]:
    path = PACKS[name] if name in PACKS and not Path(name).is_file() else Path(name)
    try:
        return path, load(path, ProbeFile)
    except BadInput as error:
        if path.suffix:
            raise
        raise BadInput(f"{error}\nThe packs are {', '.join(PACKS)}.") from None


def _read_spec(path: Path | None, protocol: str) -> str:
    if path is None:
        say(f"SOURCE_FILE_UNAVAILABLE {protocol}")
        raise BadInput("the probe file has no `spec`; name the protocol's text with --spec")
    try:
        spec = read_text(path)
        if not spec.strip():
            raise BadInput(f"{path}: the file is empty")
    except BadInput as error:
        say(f"SOURCE_FILE_UNAVAILABLE {path.name}")
        raise BadInput(f"{error}\nName the protocol's text with --spec.") from None
    return spec


def _show_test(test: ProbeTest, verbose: bool) -> None:
    say(line_of(test))
    for turn in test.turns if verbose else ():
        for mark, text in ((">", turn.say), ("|", turn.reply), *(("!", p) for p in turn.problems)):
            for line in text.rstrip().split("\n"):
                say(f"  {mark} {line}".rstrip())
    sys.stdout.flush()


def _show_claims(claims: SelfReport) -> None:
    for each in claims.disagreements:
        if each.claimed:
            say(f"self-report: {each.id} is a {each.measured}, but the model says {each.claimed}")
    if unmentioned := [each.id for each in claims.disagreements if not each.claimed]:
        say(f"self-report: the model gave no line for {', '.join(unmentioned)}")
    if not claims.disagreements:
        say("self-report: the model agrees on every test")
