"""`granite-floor test`: runs a plugin's cases against a model."""

import argparse
import os
import signal
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from floor_cli import options
from floor_cli.options.model import add_model_options, open_runtime
from floor_cli.render import output, toolcall_tables
from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_contract.records.catalog import CATALOG_KIND, Catalog
from floor_suites.origin import Origin, catalog_branch, find_origin
from floor_suites.reporting import Reporter
from floor_suites.toolcalls.config import Config, find_config, load_config
from floor_suites.toolcalls.events import RunFields, to_event
from floor_suites.toolcalls.junit_xml import junit_xml
from floor_suites.toolcalls.plan import Job, Plan, make_plan
from floor_suites.toolcalls.proof import weigh
from floor_suites.toolcalls.runner import Measured, Settings, config_errors, run_jobs
from floor_suites.toolcalls.toolbox import Toolbox, assemble, served_tools

_MOST_ERRORS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "config", nargs="?", type=Path, help="a file or its folder (default: granite-test.config.*)"
    )
    add("--repo", type=options.name, help="default: the git remote's name, else the folder's")
    add("--run-id", type=options.name, help="default: a new UUID")
    add("--commit", type=options.name, help="the commit under test (default: the CI's, else git's)")
    add("--branch", type=options.name, help="its branch (default: the CI's, else git's)")
    add(
        "--only",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only the cases whose tool or case_id holds this text or fits this glob; repeatable",
    )
    add("--repeat", type=options.count, default=1, metavar="N", help="run each case N times")
    add("--sweep", type=_sizes, default=(), metavar="N,N", help="run with N tools in context")
    add("--temperature", type=_temperature, default=0, help="default: 0")
    add(
        "--max-tokens",
        type=options.count,
        default=Settings.max_tokens,
        metavar="N",
        help="the longest reply (default: %(default)s)",
    )
    add(
        "--concurrency",
        type=options.count,
        default=1,
        metavar="N",
        help="cases at once (default: 1, since more distorts latency)",
    )
    add("--events", type=Path, metavar="FILE", help="write the events, one a line")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    add("--dry-run", action="store_true", help="check the config and show the chunks")
    options.add_formats(parser)
    options.add_server(parser, optional=True)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    path = _config_path(args.config or Path())
    _check_outputs(path, args.events, args.junit)
    config = load_config(path)
    served, instructions = served_tools(config, path)
    box = assemble(config, served, path, instructions)
    try:
        plan = make_plan(config, box, only=args.only, repeat=args.repeat, sweep=args.sweep)
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    warnings = box.warnings + plan.warnings
    if args.repeat > 1 and args.temperature == 0:
        warnings.append("at temperature 0 repeats are copies of each other; set --temperature")
    for warning in warnings:
        _warn(warning)
    errors = config_errors(plan.jobs)
    if args.dry_run:
        toolcall_tables.show_plan(path, plan, errors, as_json=args.json, markdown=args.markdown)
    if errors and (args.dry_run or len(errors) == len(plan.jobs)):
        raise BadInput(_listed(errors))
    if args.dry_run:
        return 0
    return _measure(args, path, config, box, plan)


def _measure(args: argparse.Namespace, path: Path, config: Config, box: Toolbox, plan: Plan) -> int:
    runtime = open_runtime(args, args.model or config.model)
    origin = _origin(path.parent, args)
    this = RunFields(
        run_id=args.run_id or str(uuid.uuid4()),
        repo=args.repo or origin.repo,
        model=runtime.model,
        runtime=runtime.version(),
        commit=origin.commit,
        branch=origin.branch,
        run_planned=len(plan.jobs),
        run_scope="sweep" if args.sweep else "partial" if args.only else "full",
        tenant_context=config.tenant_context,
    )
    settings = Settings(args.temperature, args.max_tokens, args.concurrency)
    events: dict[Job, dict[str, Any]] = {}
    errors: dict[Job, FloorError] = {**config_errors(plan.jobs)}
    jobs = [job for job in plan.jobs if job not in errors]
    # A cancelled CI job is told with SIGTERM, and keeps its results as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Reporter(args.url, args.token, args.events) as reporter:
        try:
            with output.progress(this.model, len(jobs)) as advance:
                for outcome in run_jobs(jobs, runtime, settings, _warn):
                    if isinstance(outcome, Measured):
                        event = to_event(outcome, this)
                        reporter.event(event)
                        events[outcome.job] = event
                    else:
                        errors[outcome.job] = outcome.error
                    advance(1)
            whole = len(events) == len(plan.jobs) and this.run_scope == "full"
            if whole and reporter.url and origin.why is None:
                reporter.record(CATALOG_KIND, Catalog(this.repo, box.catalog))
        finally:
            if args.junit:
                _write(args.junit, junit_xml(this.repo, plan.jobs, events, errors))
            toolcall_tables.show_run(
                this,
                plan.jobs,
                list(events.values()),
                errors,
                weigh(box.catalog, plan.jobs, events),
                origin.why,
                as_json=args.json,
                markdown=args.markdown,
            )
    if errors:
        missing = f"{len(plan.jobs) - len(events)} of {len(plan.jobs)} results were not measured"
        kind = BadInput if any(isinstance(e, BadInput) for e in errors.values()) else Unreachable
        raise kind(f"{_listed(errors)}\n{missing}")
    return int(any(event["outcome"] == "fail" for event in events.values()))


def _warn(warning: str) -> None:
    output.warn(f"warning: {warning}")


def _listed(errors: Mapping[Job, FloorError]) -> str:
    lines = list(dict.fromkeys(map(str, errors.values())))
    more = [f"and {len(lines) - _MOST_ERRORS} more"] if len(lines) > _MOST_ERRORS else []
    return "\n".join(lines[:_MOST_ERRORS] + more)


def _origin(folder: Path, args: argparse.Namespace) -> Origin:
    origin = find_origin(folder, os.environ, args.commit, args.branch)
    if origin.why and (named := catalog_branch(args.repo or origin.repo, args.url, args.token)):
        return find_origin(folder, os.environ, args.commit, args.branch, main_branch=named)
    return origin


def _config_path(given: Path) -> Path:
    if found := find_config(given) if given.is_dir() else given:
        return found
    raise BadInput(
        f"there is no granite-test.config.yaml, .json, .ts, .js or .mjs in {given.resolve()}; "
        "name a config, or write one with `granite-floor init`"
    )


def _check_outputs(config: Path, *outputs: Path | None) -> None:
    """Finds out now, and not after an hour of cases, that a file cannot be written."""
    taken = {config.resolve()}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise BadInput(f"{path} is named twice; the config, --events and --junit must differ")
        taken.add(path.resolve())
        nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise BadInput(f"{path} cannot be written; name a file in a folder that you may write")


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None


def _sizes(text: str) -> list[int]:
    return [options.count(size.strip()) for size in text.split(",")]


def _temperature(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and float(text) <= 2):
        raise argparse.ArgumentTypeError(f"must be from 0 to 2; got {text!r}")
    return float(text)
