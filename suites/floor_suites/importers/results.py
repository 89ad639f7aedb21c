"""What every importer reads its files into, and how that becomes events."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple, get_args

from floor_contract.errors import BadInput
from floor_contract.event import EVENT_KIND, FailCategory, Scope
from floor_contract.limits import MAX_CASE_ID, MAX_COUNT, MAX_FAIL_DETAIL, MAX_NAME
from floor_suites.clipping import clipped

# Even if every character needs a six-byte escape, a prompt and an output fit in one event.
_LONGEST_TEXT = 3_000


class Cause(NamedTuple):
    category: FailCategory
    sub_category: str | None
    detail: str
    prompt: str = ""
    output: str = ""


class ImportedResult(NamedTuple):
    """None for `latency_ms` or `timestamp` means that the file does not give it."""

    repo: str
    tool: str
    case_id: str
    failure: Cause | None
    latency_ms: int | None
    timestamp: str | None = None
    # Each is set only where it keeps a pass from being proof.
    case_source: str | None = None
    expect: str | None = None
    tools_in_context: int | None = None
    trial: int = 0  # Where the file numbers them.
    # From a file that `test` wrote.
    called_tool: str | None = None
    prompt_hash: str | None = None
    expect_hash: str | None = None
    outcome_raw: str | None = None


@dataclass
class ImportedRun:
    """`notes` says what stood in for whatever the files lack."""

    name: str
    model: str
    scope: Scope
    results: list[ImportedResult]
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    missing: int = 0  # At least this many more results were to be had.


def unknown_cause(detail: str, prompt: str = "", output: str = "") -> Cause:
    """Every fail needs a category, so one stands in, and the sub-category says that it does."""
    return Cause("silent-fail", "unknown-cause", detail, prompt, output)


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def tool_in(*metadata: object) -> str | None:
    tools = (each.get("tool") for each in metadata if isinstance(each, dict))
    return next((tool for tool in tools if tool and isinstance(tool, str)), None)


def measured(runs: list[ImportedRun], source: object) -> list[ImportedRun]:
    """Says which of a file's runs have gaps. Some run must have a result."""
    if not any(run.results for run in runs):
        raise BadInput(
            f"{source}: it holds no result: no case in it was checked, and passed or failed"
        )
    for run in runs:
        if run.missing:
            run.notes.append("it was cut short or met errors, so the run is incomplete")
    return runs


def merged(parts: list[ImportedRun]) -> ImportedRun:
    """One run of several files, the same in whatever order they come.

    A file is left out if others hold all its results, down to their times: it is a copy, or a part
    of a report that was merged. Without times, it may as well be a second trial.
    """
    kept: list[ImportedRun] = []
    seen: set[ImportedResult] = set()
    for part in sorted(parts, key=lambda p: (-len(p.results), results_digest(p.results))):
        if not (part.results and seen.issuperset(part.results)):
            kept.append(part)
            seen.update(result for result in part.results if result.timestamp)
    ordered = sorted((part.results for part in kept), key=results_digest)
    return replace(
        parts[0],
        scope=max((part.scope for part in parts), key=get_args(Scope).index),
        results=[result for results in ordered for result in results],
        skipped=sum(part.skipped for part in kept),
        notes=sorted(note for part in kept for note in part.notes),
        missing=sum(part.missing for part in kept) or max(part.missing for part in parts),
    )


def of_model(runs: list[ImportedRun], model: str) -> list[ImportedRun]:
    """Those with results. `model`, if given, picks one of several or renames the only one."""
    if model and len({run.model for run in runs}) == 1:
        return [replace(run, model=model) for run in runs]
    picked = [run for run in runs if model in ("", run.model)]
    if not (kept := [run for run in picked if run.results]):
        names = ", ".join(dict.fromkeys(run.model for run in runs if run.results))
        raise BadInput(f"--model {model} has no result here; these have: {names}")
    for run in picked:
        if not run.results:
            kept[0].notes.append(
                f"{run.model} gave only errors or unchecked answers, and has no run"
            )
    return kept


def milliseconds(seconds: float) -> int | None:
    return round(seconds * 1_000) if 0 <= seconds * 1_000 <= MAX_COUNT else None


def digest(rows: Iterable[object]) -> str:
    """Of what was read, not of the bytes: saving a file another way does not make it new.

    Default run ids come from this. Changing it would make every old file a new run.
    """
    hasher = sha256()
    for row in rows:
        hasher.update(json.dumps(row).encode() + b"\n")
    return hasher.hexdigest()


def results_digest(results: Iterable[ImportedResult], *first: object) -> str:
    """Of the first six fields only, so that a field added to a result changes no run id."""
    return digest([*first, *(result[:6] for result in results)])


def default_run_id(
    run: ImportedRun, commit: str | None, branch: str | None, job: str | None = None
) -> str:
    head = (run.model, commit, branch, *filter(None, [run.missing, job]))
    return f"{run.name[:200]}-{results_digest(run.results, head)[:16]}"


def events(run: ImportedRun, run_id: str, timestamp: str) -> Iterator[dict[str, object]]:
    """`timestamp` is for the results that have none of their own."""
    planned = Counter(result.repo for result in run.results)
    for result, (repo, tool, case_id, model, trial) in zip(
        run.results, identities(run), strict=True
    ):
        event = {
            "event_kind": EVENT_KIND,
            "run_id": run_id,
            "repo": repo,
            "tool": tool,
            "case_id": case_id,
            "model": model,
            "persona": "any",
            "mode": "ci",
            "outcome": "fail" if result.failure else "pass",
            "latency_ms": result.latency_ms or 0,
            "latency_unmeasured": result.latency_ms is None or None,
            "timestamp": result.timestamp or timestamp,
            "trial": trial if trial > 1 or result.trial else None,
            "run_planned": min(planned[result.repo] + run.missing, MAX_COUNT),
            "run_scope": run.scope,
            "case_source": result.case_source,
            "expect": result.expect,
            "tools_in_context": result.tools_in_context,
            "called_tool": result.called_tool,
            "prompt_hash": result.prompt_hash,
            "expect_hash": result.expect_hash,
            "outcome_raw": result.outcome_raw,
            **(_failure_fields(result.failure) if result.failure else {}),
        }
        yield {name: value for name, value in event.items() if value is not None}


def identities(run: ImportedRun) -> Iterator[tuple[str, str, str, str, int]]:
    """Each result's repo, tool, case id and model, and the trial that tells namesakes apart."""
    seen: Counter[tuple[str, str, str]] = Counter()
    model = _fitted(run.model, MAX_NAME)
    for result in run.results:
        seen[result[:3]] = max(seen[result[:3]] + 1, result.trial)
        repo, tool = _fitted(result.repo, MAX_NAME), _fitted(result.tool, MAX_NAME)
        yield repo, tool, _fitted(result.case_id, MAX_CASE_ID), model, seen[result[:3]]


def _failure_fields(failure: Cause) -> dict[str, object]:
    texts = {"user_prompt": failure.prompt, "granite_output": failure.output}
    bundle = {key: clipped(text, _LONGEST_TEXT) for key, text in texts.items() if text}
    return {
        "fail_category": failure.category,
        "fail_sub_category": failure.sub_category and clipped(failure.sub_category, MAX_NAME),
        "fail_detail": clipped(failure.detail, MAX_FAIL_DETAIL) or None,
        "replay_bundle": bundle or None,
    }


def _fitted(name: str, limit: int) -> str:
    """Names that differ only past the limit stay apart."""
    return name if len(name) <= limit else f"{name[: limit - 13]}…{digest([name])[:12]}"
