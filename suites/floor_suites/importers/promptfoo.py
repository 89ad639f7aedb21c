"""promptfoo's output, as JSON or JSON Lines: one run for each provider in each file."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from floor_suites.importers.json_files import files_in, rows_in, shaped
from floor_suites.importers.junit_times import timestamp
from floor_suites.importers.results import (
    ImportedResult,
    ImportedRun,
    as_text,
    measured,
    milliseconds,
    of_model,
    tool_in,
    unknown_cause,
)

_WHAT = "promptfoo's output"
_PROVIDERS_ERROR = 2


class _Provider(Struct):
    id: str | None = None
    label: str | None = None


class _Prompt(Struct):
    raw: Any = None
    label: str | None = None
    display: str | None = None  # The label, in version 1.


class _Response(Struct):
    output: Any = None
    error: Any = None
    cached: bool | None = None


class _Test(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    metadata: Any = None


class _Row(Struct, rename="camel", frozen=True):
    success: bool
    provider: _Provider | str | None = None
    prompt: _Prompt | None = None
    test_case: _Test | None = None
    vars: dict[str, Any] | None = None
    metadata: Any = None
    response: _Response | None = None
    grading_result: dict[str, Any] | None = None
    error: Any = None
    failure_reason: int | None = None
    latency_ms: float | None = None


class _Stats(Struct):
    successes: int = 0
    failures: int = 0
    errors: int = 0


class _Summary(Struct):
    results: list[_Row]
    stats: _Stats | None = None
    timestamp: str = ""


class _Output(Struct):
    results: _Summary
    config: _Test | None = None


def read(paths: Sequence[Path], repo: str, only_model: str) -> list[ImportedRun]:
    files = files_in(paths, is_input)
    return of_model(
        [run for file in files for run in measured(list(_runs(file, repo)), file)], only_model
    )


def is_input(file: Path) -> bool:
    return file.suffix.lower() in (".json", ".jsonl")


def _runs(file: Path, repo: str) -> Iterator[ImportedRun]:
    values = list(rows_in(file))
    whole = values[0] if len(values) == 1 and "results" in values[0] else {"results": values}
    is_bare = isinstance(whole["results"], list)  # As in JSON Lines, and in version 1.
    output = shaped({"results": whole} if is_bare else whole, _Output, file, _WHAT)
    suite = (output.config and output.config.description) or "promptfoo"
    time = timestamp(output.results.timestamp)
    by_model: defaultdict[str, list[_Row]] = defaultdict(list)
    for row in output.results.results:
        named = row.provider
        name = named.label or named.id if isinstance(named, _Provider) else named
        by_model[name or "unknown"].append(row)
    stats = output.results.stats or _Stats()
    unlisted = max(stats.successes + stats.failures + stats.errors - len(output.results.results), 0)
    for model, rows in by_model.items():
        results = [
            _result(row, repo, suite, case_id)._replace(timestamp=time)
            for case_id, row in sorted(zip(_case_ids(rows), rows, strict=True), key=lambda p: p[0])
            if not _is_the_providers_error(row)
        ]
        errors = len(rows) - len(results)
        yield ImportedRun("promptfoo", model, "full", results, errors, missing=errors + unlisted)


def _case_ids(rows: list[_Row]) -> Iterator[str]:
    """Its description; with its variables or its prompt's label, where those tell cases apart."""
    parts, variants = [], defaultdict(set)
    for row in rows:
        test, prompt = row.test_case or _Test(), row.prompt or _Prompt()
        variables = json.dumps(test.vars or row.vars or {}, ensure_ascii=False, sort_keys=True)
        parts.append((test.description, variables, prompt.label or prompt.display))
        variants[test.description].add(variables)
    has_one_prompt = len({label for _, _, label in parts}) == 1
    for name, variables, label in parts:
        is_enough = name and len(variants[name]) == 1
        said = [name, None if is_enough else variables, None if has_one_prompt else label]
        yield " | ".join(filter(None, said))


def _is_the_providers_error(row: _Row) -> bool:
    """`error` is set on plain failures too, and older releases give no `failureReason`."""
    if row.failure_reason is not None or row.success:
        return row.failure_reason == _PROVIDERS_ERROR
    return bool(row.response.error if row.response else row.error and not row.grading_result)


def _result(row: _Row, repo: str, suite: str, case_id: str) -> ImportedResult:
    response, failure = row.response or _Response(), None
    if not row.success:
        why = row.error or (row.grading_result or {}).get("reason")
        texts = why, row.prompt and row.prompt.raw, response.output
        failure = unknown_cause(*map(as_text, texts))
    latency = None if response.cached else row.latency_ms
    tool = tool_in(row.test_case and row.test_case.metadata, row.metadata) or suite
    return ImportedResult(
        repo, tool, case_id, failure, None if latency is None else milliseconds(latency / 1_000)
    )
