"""Runs a plugin's cases against a model, and reports an event for each result."""

import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import UNSET

from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_contract.limits import MAX_NAME
from floor_contract.records.catalog import Catalog
from floor_suites.ending import Ending
from floor_suites.files.writing import check_outputs, write
from floor_suites.origin import catalog_branch, checkout_of, commit_time, find_origin, repo_name
from floor_suites.plugin.config import cases_files
from floor_suites.plugin.opening import config_path, open_plugin
from floor_suites.plugin.overlay import NO_OVERLAY, load_overlay
from floor_suites.plugin.plan import Job, Plan, shard_of
from floor_suites.reporting import Outlets
from floor_suites.runtimes import MAX_TOKENS
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.toolcalls.events import RunFields, to_event
from floor_suites.toolcalls.junit_xml import junit_xml
from floor_suites.toolcalls.proof import Evidence, weigh
from floor_suites.toolcalls.runner import Measured, config_errors, run_jobs

_MOST_ERRORS = 20


@dataclass(frozen=True)
class ToolcallSettings:
    config: Path = Path()
    model: str | None = None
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
    temperature: float = 0
    max_tokens: int = MAX_TOKENS
    concurrency: int = 1
    events: Path | None = None
    junit: Path | None = None
    dry_run: bool = False


@dataclass
class ToolcallRun:
    settings: ToolcallSettings
    config: Path
    plan: Plan
    jobs: list[Job]  # Those of the plan that fall to this shard.
    errors: dict[Job, FloorError]
    fields: RunFields | None = None  # A dry run has none.
    off_main_line: str | None = None  # Why the code under test is not the main line's.
    events: dict[Job, dict[str, Any]] = field(default_factory=dict)
    evidence: Sequence[Evidence] = ()


def run(settings: ToolcallSettings, server: ModelServer, outlets: Outlets) -> Ending[ToolcallRun]:
    if settings.shard and not (settings.run_id or settings.dry_run):
        raise BadInput("--shard needs --run-id, the same for all shards, since they make one run")
    path = config_path(settings.config)
    check_outputs([path, *cases_files(path), settings.overlay], settings.events, settings.junit)
    for output in () if settings.dry_run else (settings.events, settings.junit):
        if output and output.is_file():  # An earlier run's passes must not stand for this one's.
            write(output, b"")
    plugin = open_plugin(path, outlets)
    config, box, overlay = plugin.config, plugin.box, NO_OVERLAY
    if settings.overlay:
        overlay = load_overlay(settings.overlay, box, outlets.warn)
    plan = plugin.plan(overlay, settings.only, settings.repeat, settings.sweep)
    for warning in box.warnings + plan.warnings:
        outlets.warn(warning)
    if settings.repeat > 1 and settings.temperature == 0:
        outlets.warn("at temperature 0 repeats are copies of each other; set --temperature")
    own = shard_of(plan.jobs, *settings.shard) if settings.shard else plan.jobs
    if not own:
        outlets.warn("there are more shards than cases, and this one has none")
    ran = ToolcallRun(settings, path, plan, own, {**config_errors(own)})
    if settings.dry_run:
        return Ending(ran, True, BadInput(listed(ran.errors)) if ran.errors else None)
    jobs = [job for job in own if job not in ran.errors]
    if own and not jobs:
        raise BadInput(listed(ran.errors))

    runtime = server.open(settings.model or config.model, outlets.warn)
    repo = settings.repo or repo_name(path.parent)
    reporter = outlets.reporter
    on_floor = catalog_branch(repo, reporter.url, reporter.token)
    origin = find_origin(path.parent, os.environ, settings.commit, settings.branch, on_floor)
    ran.off_main_line = "it has an overlay" if settings.overlay else origin.why
    is_sweep = settings.sweep or settings.overlay
    version = runtime.version()
    ran.fields = fields = RunFields(
        run_id=settings.run_id or str(uuid.uuid4()),
        repo=repo,
        model=runtime.model,
        runtime=version,
        commit=origin.commit,
        branch=origin.branch,
        run_planned=len(plan.jobs),
        run_scope="sweep" if is_sweep else "partial" if settings.only else "full",
        tenant_context=config.tenant_context,
        job=settings.job or _default_job(path, version),
        commit_time=commit_time(path.parent, origin.commit),
    )
    limits = settings.temperature, settings.max_tokens, settings.concurrency
    stopped: BaseException | None = None
    try:
        with (
            reporter.streaming(settings.events) as send,
            outlets.progress(runtime.model, len(jobs)) as advance,
        ):
            for job, outcome in run_jobs(jobs, runtime, *limits):
                if isinstance(outcome, Measured):
                    send(event := to_event(outcome, fields))
                    ran.events[job] = event
                else:
                    ran.errors[job] = outcome
                advance(1)
    except BaseException as error:
        stopped = error
    if settings.junit:
        try:
            write(settings.junit, junit_xml(repo, own, ran.events, ran.errors, own != plan.jobs))
        except BadInput as error:
            stopped = error
    ran.evidence = weigh(box.catalog, plan.jobs, ran.events)
    unmeasured = len(own) - len(ran.events)
    if ran.errors and not stopped:
        is_bad_input = any(isinstance(error, BadInput) for error in ran.errors.values())
        kind = BadInput if is_bad_input else Unreachable
        stopped = kind(
            f"{listed(ran.errors)}\n{unmeasured} of {len(own)} results were not measured"
        )
    catalogs = []
    if not unmeasured and fields.run_scope == "full" and origin.why is None:
        main = origin.main_branch or UNSET
        catalogs.append(Catalog(repo, box.catalog, main, fields.job, fields.commit_time))
    all_pass = all(event["outcome"] == "pass" for event in ran.events.values())
    return Ending(ran, all_pass, stopped, unmeasured, catalogs)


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
