"""`granite-floor bench`: the benchmark protocol, on one model or several."""

import argparse
import hashlib
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec
import platformdirs

from floor_cli.options.bench import add_bench_options, judge_from, models_from, settings_from
from floor_cli.options.model import open_runtime
from floor_cli.render import bench_tables
from floor_cli.render.bench_progress import progress
from floor_cli.render.output import print_json, warn
from floor_contract.errors import BadInput, Refused, Unreachable
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.bench import CATEGORIES, BenchReport, Environment
from floor_suites.bench import journal
from floor_suites.bench.environment import environment_of
from floor_suites.bench.kinds import check_examples
from floor_suites.bench.measure import Measurement
from floor_suites.bench.questions import Question, Settings, questions_for
from floor_suites.bench.report import report_of
from floor_suites.bench.sandbox.process import Sandbox, open_sandbox
from floor_suites.bench.tasks import OUR_PACK, Pack, load_pack
from floor_suites.reporting import Reporter
from floor_suites.runtimes import Runtime

_INTERRUPTED = 130


@dataclass(frozen=True)
class _Entrant:
    measurement: Measurement
    environment: Environment
    against: journal.Journal | None


def configure(parser: argparse.ArgumentParser) -> None:
    add_bench_options(parser)


def run(args: argparse.Namespace) -> int:
    settings, models, pack = settings_from(args), models_from(args), load_pack(args.tasks)
    only = [name.strip() for names in args.only or () for name in names.split(",")]
    plan = questions_for(pack, settings, only)
    sandbox = _sandbox_for(plan, pack, args.unsafe_no_sandbox)
    for questions in plan:
        check_examples(pack, questions[0], sandbox)
    against = {model: _earlier_run(args.against, model) for model in models}

    with Reporter(args.url, args.token) as reporter, ExitStack() as journals:
        runtimes = [open_runtime(args, model, endpoint) for model, endpoint in models.items()]
        judge = judge_from(args) if any(task[0].group in CATEGORIES for task in plan) else None
        out = args.out or _default_out(runtimes, pack, settings, only)
        entrants = []
        for runtime in runtimes:
            environment = environment_of(
                runtime, judge.served if judge else None, sandbox, pack, settings
            )
            folder = out / journal.folder_name(runtime.model)
            conditions = _conditions(runtime.model, environment, settings)
            kept = journals.enter_context(
                journal.open_journal(folder, conditions, resume=args.resume)
            )
            if args.resume and not kept.entries:
                warn(f"warning: {folder} holds no replies to resume from; starting afresh")
            measurement = Measurement(plan, settings, runtime, judge, sandbox, kept)
            entrants.append(_Entrant(measurement, environment, against[runtime.model]))
        _warn_of_twins(entrants)

        status = _measure([entrant.measurement for entrant in entrants])
        reports = [_save(entrant) for entrant in entrants if entrant.measurement.journal.entries]
        for report in reports:
            _send(reporter, report)
    if reports:
        _conclude(reports, out, args.json)
    if status and reports:
        warn("The run is incomplete. The same command with --resume goes on from here.")
    return status


def _sandbox_for(plan: Sequence[Sequence[Question]], pack: Pack, unsafe: bool) -> Sandbox | None:
    if all(task[0].group != "pass_at_1" for task in plan):
        return None
    sandbox = open_sandbox(
        [OUR_PACK, *{p.parent for p in pack.sources.values()}], allow_none=unsafe
    )
    if sandbox.bwrap is None:
        warn("warning: there is no sandbox; the model's code runs with your rights")
    return sandbox


def _earlier_run(out: Path | None, model: str) -> journal.Journal | None:
    if out is None:
        return None
    path = out / journal.folder_name(model) / journal.REPLIES
    if earlier := journal.read_journal(path):
        return earlier
    raise BadInput(f"--against takes the --out of a run of {model}, but there is no {path}")


def _default_out(
    runtimes: Sequence[Runtime], pack: Pack, settings: Settings, only: Sequence[str]
) -> Path:
    """The same command gets the same folder, so that --resume needs no --out."""
    command = ([(each.model, each.endpoint) for each in runtimes], pack.hash, settings, only)
    name = hashlib.sha256(ascii(command).encode()).hexdigest()[:12]
    return platformdirs.user_state_path("granite-floor") / "bench" / name


def _conditions(model: str, environment: Environment, settings: Settings) -> dict[str, object]:
    """What must not change while a run lasts. The context may grow, for prompts that overflowed."""
    return {
        "model": model,
        "weights_digest": environment.weights_digest,
        "runtime_version": environment.runtime_version,
        "task_pack": environment.task_pack.hash,
        **{name: value for name, value in asdict(settings).items() if name != "context_size"},
    }


def _warn_of_twins(entrants: Sequence[_Entrant]) -> None:
    first_with: dict[str, str] = {}
    for entrant in entrants:
        model, digest = entrant.measurement.runtime.model, entrant.environment.weights_digest
        if digest and (twin := first_with.setdefault(digest, model)) != model:
            warn(f"warning: {twin} and {model} have the same weights")


def _measure(measurements: Sequence[Measurement]) -> int:
    # A CI job that is cancelled keeps what it had, as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress(sum(each.effort for each in measurements)) as advance:
            for measurement in measurements:
                measurement.run(advance)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, before)
    faulty = [each for each in measurements if each.fault]
    for each in faulty:
        warn(f"{each.runtime.model}: {each.fault}")
    return Unreachable.exit_status if faulty else 0


def _save(entrant: _Entrant) -> BenchReport:
    kept = entrant.measurement.journal
    earlier = entrant.against or journal.previous_run(kept.path.parent)
    report = report_of(
        entrant.measurement, entrant.environment, kept.compared_with(earlier) if earlier else None
    )
    _write(kept.path.with_name(journal.REPORT), msgspec.json.format(msgspec.json.encode(report)))
    return report


def _send(reporter: Reporter, report: BenchReport) -> None:
    """The log gets finished runs only; the rest wait on disk for --resume."""
    if report.verdict != "INCOMPLETE":
        try:
            reporter.record(REPORT_KIND, report, report.report_id)
        except Refused as error:
            warn(f"warning: the report on {report.model} was not sent: {error}")


def _conclude(reports: Sequence[BenchReport], out: Path, as_json: bool) -> None:
    _write(out / "summary.md", "\n".join(bench_tables.summary(reports, markdown=True)).encode())
    if as_json:
        for report in reports:
            print_json(report)
    else:
        bench_tables.show(reports)
    warn(f"The reports, raw replies and summary are in {out}")


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    with journal.writing_to(path):
        draft.write_bytes(content + b"\n")
        draft.replace(path)
