"""Runs the benchmark protocol on one model or several, and saves a report for each."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs

from floor_contract.errors import BadInput, Unreachable
from floor_contract.records.reports.bench import CATEGORIES, BenchReport, Served
from floor_suites.bench import journal
from floor_suites.bench.environment import environment_of
from floor_suites.bench.kinds import check_examples
from floor_suites.bench.measure import Advance, Judge, Measurement
from floor_suites.bench.questions import Settings, questions_for
from floor_suites.bench.report import report_of
from floor_suites.bench.sandbox.process import open_sandbox
from floor_suites.bench.tasks import OUR_PACK, Pack, load_pack
from floor_suites.ending import Ending
from floor_suites.reporting import Outlets
from floor_suites.runtimes import RuntimeFault
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.weights.naming import is_weights, name_of


@dataclass(frozen=True)
class BenchSetup:
    """Which tasks are run, who judges them, and where the results go."""

    tasks: Path = OUR_PACK
    only: Sequence[str] = ()
    judge: str | None = None
    judge_endpoint: str | None = None
    judge_api_key: str | None = None
    unsafe_no_sandbox: bool = False
    out: Path | None = None
    resume: bool = False
    against: Path | None = None


class Benched(NamedTuple):
    reports: list[BenchReport]
    out: Path


def run(
    models: Mapping[str, str | None],
    settings: Settings,
    setup: BenchSetup,
    server: ModelServer,
    progress: Callable[[float], AbstractContextManager[Advance]],
    outlets: Outlets,
) -> Ending[Benched]:
    """`models` maps each name to its own endpoint, if any. `progress` takes the total effort."""
    pack, sandbox = load_pack(setup.tasks), None
    only = [name.strip() for names in setup.only for name in names.split(",")]
    plan = questions_for(pack, settings, only)
    groups = {questions[0].group for questions in plan}
    if "pass_at_1" in groups:
        secrets = [OUR_PACK, *{path.parent for path in pack.sources.values()}]
        sandbox = open_sandbox(secrets, allow_none=setup.unsafe_no_sandbox)
        if sandbox.bwrap is None:
            outlets.warn("there is no sandbox; the model's code runs with your rights")
    for questions in plan:
        check_examples(pack, questions[0], sandbox)
    names = [model if at else name_of(model) for model, at in models.items()]
    against = {name: _earlier_run(setup.against, name) for name in names}

    stopped: BaseException | None = None
    with ExitStack() as journals:
        runtimes = [server.open(model, outlets.warn, at) for model, at in models.items()]
        judge = _judge(setup, server, outlets) if groups.intersection(CATEGORIES) else None
        # Weights that we serve get a new port each time.
        places = [
            (each.model, None if is_weights(model) else each.endpoint)
            for model, each in zip(models, runtimes, strict=True)
        ]
        out = setup.out or _default_out(places, pack, settings, only)
        judge_served = judge.served if judge else None
        runs: list[Measurement] = []
        first_with: dict[str, str] = {}
        for runtime in runtimes:
            environment = environment_of(runtime, judge_served, sandbox, pack, settings)
            # These must not change while a run lasts. The context may grow, for long prompts.
            conditions = {
                "model": runtime.model,
                "weights_digest": environment.weights_digest,
                "runtime_version": environment.runtime_version,
                "task_pack": environment.task_pack.hash,
                **{key: value for key, value in asdict(settings).items() if key != "context_size"},
            }
            folder = out / journal.folder_name(runtime.model)
            opened = journal.open_journal(folder, conditions, resume=setup.resume)
            kept = journals.enter_context(opened)
            if setup.resume and not kept.entries:
                outlets.warn(f"{folder} holds no replies to resume from; starting afresh")
            elif setup.resume and not environment.weights_digest:
                outlets.warn(
                    f"the replies of {kept.header.started_at} are used, though the server does not "
                    f"tell if {runtime.model} has the same weights; if not, leave out --resume"
                )
            runs.append(Measurement(plan, settings, runtime, judge, sandbox, kept, environment))
            digest = environment.weights_digest
            if digest and (twin := first_with.setdefault(digest, runtime.model)) != runtime.model:
                outlets.warn(f"{twin} and {runtime.model} have the same weights")
        try:
            with progress(sum(each.effort for each in runs)) as advance:
                for each in runs:
                    each.run(advance)
        except KeyboardInterrupt as error:
            stopped = error
        if faults := [f"{each.runtime.model}: {each.fault}" for each in runs if each.fault]:
            stopped = stopped or Unreachable("\n".join(faults))
        answered = [each for each in runs if each.journal.entries]
        reports = [save(out, _report(each, against[each.runtime.model])) for each in answered]
    grades = [each.grade_of(question) for each in runs for task in plan for question in task]
    unmeasured = sum(grade.unscored not in (None, "no-judge") for grade in grades)
    # The log gets finished runs only; the rest wait on disk for --resume.
    finished = [report for report in reports if report.verdict != "INCOMPLETE"]
    return Ending(Benched(reports, out), True, stopped, unmeasured, finished)


def _judge(setup: BenchSetup, server: ModelServer, outlets: Outlets) -> Judge | None:
    """A judge that is away stops nothing: the replies are kept, and can be judged later."""
    if not setup.judge:
        return None
    key = setup.judge_api_key or os.getenv("GRANITE_JUDGE_API_KEY")
    if key and setup.judge_endpoint:
        server = replace(server, endpoint=setup.judge_endpoint, api_key=key, runtime="auto")
    try:
        runtime = server.open(setup.judge, outlets.warn, setup.judge_endpoint)
    except RuntimeFault as fault:
        outlets.warn(f"the judge is away, so the categories will be unscored: {fault}")
        return Judge(Served(setup.judge, None, None, None), fault)
    served = Served(runtime.model, runtime.kind, runtime.version(), runtime.weights_digest())
    return Judge(served, runtime)


def _earlier_run(out: Path | None, model: str) -> journal.Journal | None:
    if out is None:
        return None
    path = out / journal.folder_name(model) / journal.REPLIES
    if earlier := journal.read_journal(path):
        return earlier
    raise BadInput(f"--against takes the --out of a run of {model}, but there is no {path}")


def _default_out(
    places: list[tuple[str, str | None]], pack: Pack, settings: Settings, only: Sequence[str]
) -> Path:
    """The same command gets the same folder, so that --resume needs no --out."""
    # The repr of `Settings` is hashed, so renaming that class or a field would orphan old runs.
    command = (places, pack.hash, settings, only)
    name = hashlib.sha256(ascii(command).encode()).hexdigest()[:12]
    return platformdirs.user_state_path("granite-floor") / "bench" / name


def _report(measurement: Measurement, against: journal.Journal | None) -> BenchReport:
    kept = measurement.journal
    earlier = against or journal.previous_run(kept.path.parent)
    return report_of(measurement, kept.compared_with(earlier) if earlier else None)


def save(out: Path, report: BenchReport) -> BenchReport:
    content = msgspec.json.format(msgspec.json.encode(report))
    journal.save(out / journal.folder_name(report.model) / journal.REPORT, content)
    return report
