"""Reads other tools' result files, and reports their results as events."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

from floor_contract.errors import BadInput
from floor_suites.ci_systems import read_build
from floor_suites.ending import Ending
from floor_suites.importers import FORMATS
from floor_suites.importers.first_import import first_tested, stand_in_time, stored_results
from floor_suites.importers.json_files import files_in
from floor_suites.importers.results import ImportedRun, default_run_id, events
from floor_suites.origin import catalog_branch, checkout_of, ci_branch, find_origin, is_main_line
from floor_suites.reporting import Outlets

Summary = dict[str, Any]


@dataclass(frozen=True)
class ImportSettings:
    format: str
    paths: Sequence[Path]
    repo: str | None = None
    model: str | None = None
    run_id: str | None = None
    timestamp: str | None = None
    commit: str | None = None
    branch: str | None = None
    job: str | None = None
    events: Path | None = None


def run(settings: ImportSettings, outlets: Outlets) -> Ending[list[Summary]]:
    """Gives each run's summary. An import that finishes has passed, whatever its results say."""
    runs, summaries = _named(_read(settings), settings), []
    total = sum(len(one.results) for one in runs.values())
    # A benchmark's checkout is not the code under test.
    asks_git = not settings.branch and any(one.scope != "benchmark" for one in runs.values())
    by_git = _branches_by_git(settings) if asks_git else []
    reporter = outlets.reporter
    with reporter.streaming(settings.events) as send, outlets.progress("results", total) as step:
        client = reporter.reader()  # What an earlier import said stands, even if it was spooled.
        for run_id, one in runs.items():
            stored, is_sent = stored_results(client, one, run_id), bool(reporter.url)
            time = stand_in_time(one, run_id, settings.timestamp, stored, is_sent=is_sent)
            main = None
            if stored is not None:  # A floor that gave no results will give no catalog either.
                main = catalog_branch(one.results[0].repo, reporter.url, reporter.token).name
            commit = settings.commit or read_build(os.environ).commit or None
            branch = settings.branch or ci_branch(os.environ, None, main)[0]
            current = commit, branch or next((b for b in by_git if not is_main_line(b, main)), None)
            firsts = first_tested(one, run_id, current, stored) if is_sent else repeat(current)
            for event, first in zip(events(one, run_id, time), firsts, strict=False):
                tested = settings.commit or first[0], settings.branch or first[1]
                origin = {"commit": tested[0], "branch": tested[1], "job": settings.job}
                send(event | {key: value for key, value in origin.items() if value})
                step(1)
            if tested != current:
                one.notes += ["it was imported before, and keeps that import's commit and branch"]
            summaries.append(_summary(one, run_id, time) | origin | _standing(one, tested[1], main))
    return Ending(summaries, True)


def _branches_by_git(settings: ImportSettings) -> list[str]:
    """Those of the checkouts that hold the files.

    Git tells only what keeps results off the main line. The files may be older than its HEAD.
    """
    files = files_in(settings.paths, FORMATS[settings.format].is_input)
    checkouts = filter(None, set(map(checkout_of, {file.parent for file in files})))
    branches = {find_origin(checkout, os.environ).branch for checkout in checkouts}
    return sorted(branch for branch in branches if branch)


def _standing(one: ImportedRun, branch: str | None, main: str | None) -> Summary:
    if one.scope in ("benchmark", "sweep"):
        return {"main_line": False, "why": f"it is a {one.scope}"}
    why = f"its branch is {branch}" if branch else "it names no branch"
    return {"main_line": is_main_line(branch, main), "why": why}


def _read(settings: ImportSettings) -> list[ImportedRun]:
    form, events = FORMATS[settings.format], settings.events
    for path in settings.paths:
        if not path.exists():
            raise BadInput(f"{path}: there is no such file or folder")
        if events and events.exists():
            is_read = form.is_input(events) and events.resolve().is_relative_to(path.resolve())
            if is_read or events.samefile(path):
                raise BadInput(f"{events}: --events would overwrite it; name another file")
    used = {flag: name for flag, name in form.stand_ins.items() if not getattr(settings, flag)}
    repo = settings.repo or used.get("repo", settings.format)
    runs = form.read(settings.paths, repo, settings.model or used.get("model", ""))
    for one in runs:
        one.notes += [f'no --{flag} was given; "{name}" stands in' for flag, name in used.items()]
    return runs


def _named(runs: list[ImportedRun], settings: ImportSettings) -> dict[str, ImportedRun]:
    if settings.run_id is None:
        said = settings.commit, settings.branch, settings.job
        return {default_run_id(one, *said): one for one in runs}
    if len(runs) == 1:
        return {settings.run_id: runs[0]}
    named = {f"{settings.run_id}-{one.model}": one for one in runs}
    if len(named) < len(runs):
        raise BadInput("two of the paths hold the same model; import each with its own --run-id")
    return named


def _summary(one: ImportedRun, run_id: str, time: str) -> Summary:
    totals = Counter(result.repo for result in one.results)
    passes = Counter(result.repo for result in one.results if result.failure is None)
    lacking = {
        f"no time; {time} stands in": sum(r.timestamp is None for r in one.results),
        "no latency; they enter no latency figure": sum(r.latency_ms is None for r in one.results),
        "no known cause of failure; they show as unknown-cause": sum(
            r.failure is not None and r.failure.sub_category == "unknown-cause" for r in one.results
        ),
    }
    return {
        "run_id": run_id,
        "model": one.model,
        **_counts(passes.total(), totals.total()),
        "skipped": one.skipped,
        "repos": [{"repo": repo, **_counts(passes[repo], totals[repo])} for repo in totals],
        "notes": one.notes
        + [f"{n:,} result{'s' * (n > 1)} with {what}" for what, n in lacking.items() if n],
    }


def _counts(passed: int, total: int) -> dict[str, int]:
    return {"total": total, "passed": passed, "failed": total - passed}
