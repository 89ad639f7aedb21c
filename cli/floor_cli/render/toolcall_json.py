"""What `granite-floor test --json` prints."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from floor_contract.errors import FloorError
from floor_suites.plugin.plan import Job
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.toolcalls.comparing import compare, trials
from floor_suites.toolcalls.results import (
    ModelRun,
    by_tag,
    draws,
    figures,
    grouped,
    repairs,
    untaught,
)
from floor_suites.toolcalls.suite import Tested


def plan(tested: Tested) -> dict[str, Any]:
    counts = dict.fromkeys(tested.plan.chunks, 0) | Counter(job.chunk for job in tested.jobs)
    return {
        "config": str(tested.plugin.path),
        "planned": len(tested.jobs),
        "chunks": [
            {
                "chunk_id": chunk.id,
                "chunk_size": len(chunk.offers),
                "planned": planned,
                "tools": [offer.name for offer in chunk.offers],
            }
            for chunk, planned in counts.items()
        ],
        "errors": _errors(tested.config_errors),
    }


def results(tested: Tested, not_stored: str | None) -> dict[str, Any]:
    runs = [_run(ran, *tested.counts(not_stored)) for ran in tested.runs]
    first, *others = tested.runs
    if not others:
        return runs[0]
    comparisons = [
        {"base": first.fields.model, "head": ran.fields.model, **_compared(first, ran)}
        for ran in others
    ]
    return {"runs": runs, "comparisons": comparisons}


def _run(ran: ModelRun, main_line: bool, why: str) -> dict[str, Any]:
    run, events, before, proven = ran.fields, ran.events.values(), ran.before, set(ran.proven)
    return {
        "run_id": run.run_id,
        "repo": run.repo,
        "model": run.model,
        "runtime": run.runtime,
        "scope": run.run_scope,
        "job": run.job,
        "commit": run.commit,
        "branch": run.branch,
        "main_line": main_line,
        "why": why,
        "planned": run.run_planned,
        "complete": len(events) == run.run_planned,
        **_figures(ran),
        "passed_every_trial": sum(each.all_passed for each in trials(ran).values()),
        "tool_count": [
            {"tools_in_context": size, **figures(group)}
            for (size,), group in grouped(events, "tools_in_context").items()
        ],
        "tags": [{"tag": tag, **figures(group)} for tag, group in by_tag(events).items()],
        "draws": draws(events),
        "repairs": repairs(events),
        "curable": ran.curable,
        "before": before and _figures(before) | _compared(before, ran),
        "errors": _errors(ran.errors),
        "evidence": [vars(each) | {"proven": each in proven} for each in ran.evidence],
        "events": list(events),
    }


def _figures(ran: ModelRun) -> dict[str, Any]:
    events = ran.events.values()
    return {"untaught": figures(untaught(events)) if ran.taught_cases else None} | figures(events)


def _compared(base: ModelRun, head: ModelRun) -> dict[str, Any]:
    found = compare(base, head)
    return {
        "compared": found.compared,
        "taught": found.taught,
        "fixed": list(map(_case, found.fixed)),
        "regressed": list(map(_case, found.regressed)),
        "p_value": found.p_value,
    }


def _case(test: BoundCase) -> dict[str, Any]:
    where = test.entry.model_dump(include={"tool", "persona", "target_host"})
    return where | {"case_id": test.case.case_id}


def _errors(errors: Mapping[Job, FloorError]) -> list[dict[str, str]]:
    return [
        {"tool": job.test.entry.tool, "case_id": job.test.case.case_id, "error": str(error)}
        for job, error in errors.items()
    ]
