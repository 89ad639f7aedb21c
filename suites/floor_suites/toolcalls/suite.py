"""Runs a plugin's cases against one model or several, and reports an event for each result."""

import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import UNSET

from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_contract.limits import MAX_NAME
from floor_contract.records.catalog import Catalog
from floor_emitter.file_only import marked
from floor_suites.ending import Ending
from floor_suites.files.writing import check_outputs, write
from floor_suites.origin import catalog_branch, checkout_of, commit_time, find_origin, repo_name
from floor_suites.plugin.config import cases_files
from floor_suites.plugin.opening import Plugin, config_path, open_plugin
from floor_suites.plugin.overlay import NO_OVERLAY, load_overlay
from floor_suites.plugin.plan import Job, Plan, shard_of
from floor_suites.plugin.trained import TRAINED_FILE, forged_models, taught_to
from floor_suites.repair.settings import RepairSettings
from floor_suites.reporting import Outlets, Send, Tell
from floor_suites.runtimes import MAX_TOKENS, Runtime
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.toolcalls.events import RunFields, to_event, with_replay
from floor_suites.toolcalls.junit_xml import junit_xml
from floor_suites.toolcalls.proof import weigh
from floor_suites.toolcalls.results import ModelRun
from floor_suites.toolcalls.runner import Measured, config_errors, run_jobs

_MOST_ERRORS = 20


@dataclass(frozen=True)
class ToolcallSettings:
    config: Path = Path()
    model: Sequence[str] = ()
    repo: str | None = None
    run_id: str | None = None
    commit: str | None = None
    branch: str | None = None
    job: str | None = None
    shard: tuple[int, int] | None = None
    only: Sequence[str] = ()
    repeat: int = 1
    sweep: Sequence[int] = ()
    overlay: Path | None = None
    repair: bool = False
    temperature: float = 0
    max_tokens: int = MAX_TOKENS
    concurrency: int = 1
    events: Path | None = None
    junit: Path | None = None
    html: Path | None = None
    dry_run: bool = False


@dataclass
class Tested:
    settings: ToolcallSettings
    plugin: Plugin
    plan: Plan
    jobs: list[Job]  # Those of the plan that fall to this shard.
    config_errors: dict[Job, BadInput]
    off_main_line: str | None = None  # Why the code under test is not the main line's.
    runs: list[ModelRun] = field(default_factory=list)  # One for each model; none in a dry run.

    def counts(self, not_stored: str | None) -> tuple[bool, str]:
        """Whether its runs count for the main line, and why. `not_stored` is the reporter's."""
        why_not = "it is a sweep" if self.settings.sweep else self.off_main_line or not_stored
        branch = self.runs[0].fields.branch
        why = f"its branch is {branch}" if branch else "it names no branch"
        return not why_not, why_not or why


def run(
    settings: ToolcallSettings, server: ModelServer, on_result: Tell, outlets: Outlets
) -> Ending[Tested]:
    """`on_result` is told a line as each case ends."""
    tested = _planned(settings, outlets)
    errors, path, box = tested.config_errors, tested.plugin.path, tested.plugin.box
    forged = forged_models(path)
    if settings.dry_run:
        return Ending(tested, True, BadInput(listed(errors)) if errors else None)
    if errors and len(errors) == len(tested.jobs):
        raise BadInput(listed(errors))

    models = settings.model or [tested.plugin.config.model or ""]
    runtimes = [server.open(model, outlets.warn) for model in models]
    repo = settings.repo or repo_name(path.parent)
    reporter = outlets.reporter
    on_floor = catalog_branch(repo, reporter.url, reporter.token)
    origin = find_origin(path.parent, os.environ, settings.commit, settings.branch, on_floor)
    tested.off_main_line = "it has an overlay" if settings.overlay else origin.why
    is_sweep = settings.sweep or settings.overlay
    for runtime in runtimes:
        version = runtime.version()
        fields = RunFields(
            run_id=_run_id(settings, runtime.model),
            repo=repo,
            model=runtime.model,
            runtime=version,
            commit=origin.commit,
            branch=origin.branch,
            run_planned=len(tested.plan.jobs),
            run_scope="sweep" if is_sweep else "partial" if settings.only else "full",
            tenant_context=tested.plugin.config.tenant_context,
            job=settings.job or _default_job(path, version),
            commit_time=commit_time(path.parent, origin.commit),
        )
        taught = taught_to(runtime, forged, outlets.warn)
        tested.runs.append(ModelRun(tested.jobs, fields, {**errors}, taught=taught))
    stopped: BaseException | None = None
    try:
        with reporter.streaming(settings.events) as send:
            for ran, runtime in zip(tested.runs, runtimes, strict=True):
                _measure(ran, runtime, settings, outlets, on_result, send)
                if settings.overlay and not ran.unmeasured:
                    ran.before = _without_overlay(tested, ran)
                    _measure(ran.before, runtime, settings, outlets, on_result, None)
    except BaseException as error:
        stopped = error
    if settings.junit:
        try:
            write(settings.junit, junit_xml(tested.runs, tested.jobs != tested.plan.jobs))
        except BadInput as error:
            stopped = error
    for ran in tested.runs:
        ran.evidence = weigh(box.catalog, tested.plan.jobs, ran.events)
        if ran.before and ran.before.errors:
            outlets.warn(f"not all was measured without the overlay: {listed(ran.before.errors)}")
    catalogs = []
    whole = next((ran.fields for ran in tested.runs if not ran.unmeasured), None)
    if whole and whole.run_scope == "full" and origin.why is None:
        main = origin.main_branch or UNSET
        catalogs.append(Catalog(repo, box.catalog, main, whole.job, whole.commit_time))
    all_pass = not any(ran.failures for ran in tested.runs)
    unmeasured = sum(ran.unmeasured for ran in tested.runs)
    return Ending(tested, all_pass, stopped or _gaps(tested.runs), unmeasured, catalogs)


def _planned(settings: ToolcallSettings, outlets: Outlets) -> Tested:
    if settings.shard and not (settings.run_id or settings.dry_run):
        raise BadInput("--shard needs --run-id, the same for all shards, since they make one run")
    if len(set(settings.model)) < len(settings.model):
        raise BadInput("--model names one model twice; to run it again, give --repeat")
    path = config_path(settings.config)
    outputs = settings.events, settings.junit, settings.html
    check_outputs(
        [path, *cases_files(path), path.with_name(TRAINED_FILE), settings.overlay], *outputs
    )
    for output in () if settings.dry_run else outputs:
        if output and output.is_file():  # An earlier run's passes must not stand for this one's.
            write(output, b"")
    plugin, overlay = open_plugin(path, outlets), NO_OVERLAY
    if settings.repair and plugin.config.repair is None:
        config = plugin.config.model_copy(update={"repair": RepairSettings()})
        plugin = replace(plugin, config=config)
    if settings.overlay:
        overlay = load_overlay(settings.overlay, plugin.box, outlets.warn)
    plan = plugin.plan(overlay, settings.only, settings.repeat, settings.sweep)
    for warning in plugin.box.warnings + plan.warnings:
        outlets.warn(warning)
    if settings.repeat > 1 and settings.temperature == 0:
        outlets.warn("at temperature 0 repeats are copies of each other; set --temperature")
    own = shard_of(plan.jobs, *settings.shard) if settings.shard else plan.jobs
    if not own:
        outlets.warn("there are more shards than cases, and this one has none")
    return Tested(settings, plugin, plan, own, config_errors(own))


def _run_id(settings: ToolcallSettings, model: str) -> str:
    if not settings.run_id:
        return str(uuid.uuid4())
    run_id = f"{settings.run_id}-{model}" if len(settings.model) > 1 else settings.run_id
    if len(run_id) > MAX_NAME:
        raise BadInput(f"--run-id with the model's name added is over {MAX_NAME} characters")
    return run_id


def _without_overlay(tested: Tested, ran: ModelRun) -> ModelRun:
    settings, own = tested.settings, {job.test for job in tested.jobs}
    plan = tested.plugin.plan(NO_OVERLAY, settings.only, settings.repeat, settings.sweep)
    return ModelRun(
        [job for job in plan.jobs if job.test in own], ran.fields, {}, taught=ran.taught
    )


def _measure(
    ran: ModelRun,
    runtime: Runtime,
    settings: ToolcallSettings,
    outlets: Outlets,
    on_result: Tell,
    send: Send | None,
) -> None:
    """Fills in `ran`, so that an interrupt keeps what it has. The run before has no `send`."""
    jobs = [job for job in ran.jobs if job not in ran.errors]
    limits = settings.temperature, settings.max_tokens, settings.concurrency
    label = runtime.model if send else f"{runtime.model} without the overlay"
    with outlets.progress(label, len(jobs)) as advance:
        for done, (job, outcome) in enumerate(run_jobs(jobs, runtime, *limits), 1):
            if isinstance(outcome, Measured):
                event = to_event(outcome, ran.fields, ran.taught)
                replayed = event if outcome.fault else with_replay(event, outcome)
                if send:
                    send(event, None if outcome.fault else marked(replayed))
                ran.events[job] = event
                ran.replies[job] = replayed["replay_bundle"]["granite_response"]
                how = f"fail ({outcome.fault.kind})" if outcome.fault else "pass"
            else:
                ran.errors[job], how = outcome, "not measured"
            case = f"{job.test.entry.tool} {job.test.case.case_id}"
            on_result(f"[{done}/{len(jobs)}] {label}: {case}: {how}")
            advance(1)


def _gaps(runs: Sequence[ModelRun]) -> FloorError | None:
    errors = [error for ran in runs for error in ran.errors.values()]
    kind = BadInput if any(isinstance(error, BadInput) for error in errors) else Unreachable
    said = [
        f"{listed(ran.errors)}\n{ran.unmeasured} of {len(ran.jobs)} results were not measured"
        + (f" with {ran.fields.model}" if len(runs) > 1 else "")
        for ran in runs
        if ran.errors
    ]
    return kind("\n".join(said)) if said else None


def _default_job(config: Path, version: str | None) -> str:
    """Outside git, the working folder stands for the repo."""
    path = config.parent.resolve() / config.name
    root = checkout_of(path.parent) or Path.cwd()
    name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
    return (f"{name} on {version.split()[0]}" if version else name)[-MAX_NAME:]


def listed(errors: Mapping[Job, FloorError]) -> str:
    lines = list(dict.fromkeys(map(str, errors.values())))
    more = [f"and {len(lines) - _MOST_ERRORS} more"] if len(lines) > _MOST_ERRORS else []
    return "\n".join(lines[:_MOST_ERRORS] + more)
