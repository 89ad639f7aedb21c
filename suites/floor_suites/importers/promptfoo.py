"""promptfoo's output, as JSON or JSON Lines: one run for each provider in each file."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from floor_contract.calls.limits import children
from floor_contract.errors import BadInput
from floor_suites.importers.json_files import files_in, rows_in, shaped
from floor_suites.importers.junit_times import timestamp
from floor_suites.importers.promptfoo_output import (
    Config,
    Output,
    Prompt,
    Response,
    ResultRow,
    Stats,
    Test,
)
from floor_suites.importers.promptfoo_plan import results_not_run
from floor_suites.importers.results import (
    ImportedResult,
    ImportedRun,
    as_text,
    digest,
    measured,
    milliseconds,
    of_model,
    tool_in,
    unknown_cause,
)

_PROVIDERS_ERROR = 2


def read(paths: Sequence[Path], repo: str, only_model: str) -> list[ImportedRun]:
    files = files_in(paths, is_input)
    runs = [run for file in files for run in measured(list(_runs(file, repo)), file)]
    # One evaluation may be written both ways. JSON Lines lacks the time and the description.
    timed = {_content(run) for run in runs if _is_timed(run)}
    return of_model([r for r in runs if _is_timed(r) or _content(r) not in timed], only_model)


def is_input(file: Path) -> bool:
    return file.suffix.lower() in (".json", ".jsonl")


def _is_timed(run: ImportedRun) -> bool:
    return all(result.timestamp for result in run.results)


def _content(run: ImportedRun) -> str:
    return digest([run.model, *((r.case_id, not r.failure, r.latency_ms) for r in run.results)])


def _runs(file: Path, repo: str) -> Iterator[ImportedRun]:
    values = list(rows_in(file))
    whole = values[0] if len(values) == 1 and "results" in values[0] else {"results": values}
    is_bare = isinstance(whole["results"], list)  # As in JSON Lines, and in version 1.
    output = shaped({"results": whole} if is_bare else whole, Output, file, "promptfoo's output")
    suite = (output.config or Config()).description or "promptfoo"
    time = timestamp(output.results.timestamp)
    stats = output.results.stats or Stats()
    unlisted = stats.successes + stats.failures + stats.errors - len(output.results.results)
    absent = max(unlisted, results_not_run(output), 0)
    for model, rows in _by_model(output.results.results, file).items():
        run = ImportedRun("promptfoo", model, "full", [], missing=absent)
        unchecked = 0
        for case_id, row in sorted(zip(_case_ids(rows), rows, strict=True), key=lambda p: p[0]):
            if _is_the_providers_error(row) or _is_the_graders_error(row):
                run.missing += 1
            elif row.success and _checks_nothing(row):
                unchecked += 1
            else:
                run.results.append(_result(row, repo, suite, case_id)._replace(timestamp=time))
        run.skipped = len(rows) - len(run.results)
        if unchecked:
            run.notes.append(f"{unchecked:,} skipped for having no assertion that can fail")
        yield run


def _by_model(rows: list[ResultRow], file: Path) -> dict[str, list[ResultRow]]:
    """A column is one provider's answers to one prompt. Providers that share a name get numbers."""
    cells = Counter(
        (row.model, row.prompt_idx, row.test_idx)
        for row in rows
        if None not in (row.prompt_idx, row.test_idx) and not _is_the_providers_error(row)
    )
    if twice := next((cell[0] for cell, count in cells.items() if count > 1), None):
        raise BadInput(
            f"{file}: {twice} has two results for one test and prompt, and nothing tells them "
            "apart; give each provider its own label, and each evaluation its own file"
        )
    labels = {(row.prompt_idx or 0, row.model): row.prompt and row.prompt.label for row in rows}
    names, seen = {}, Counter[object]()
    for (column, model), label in sorted(labels.items()):
        seen[model, label] += 1
        names[column, model] = model if (nth := seen[model, label]) == 1 else f"{model} #{nth}"
    by_model = defaultdict(list)
    for row in rows:
        by_model[names[row.prompt_idx or 0, row.model]].append(row)
    return by_model


def _case_ids(rows: list[ResultRow]) -> Iterator[str]:
    """Its description; with its variables or its prompt's label, where those tell cases apart."""
    parts, variants = [], defaultdict(set)
    for row in rows:
        test, prompt = row.test_case or Test(), row.prompt or Prompt()
        variables = json.dumps(test.vars or row.vars or {}, ensure_ascii=False, sort_keys=True)
        parts.append((test.description, variables, prompt.label or prompt.display))
        variants[test.description].add(variables)
    has_one_prompt = len({label for _, _, label in parts}) == 1
    for name, variables, label in parts:
        is_enough = name and len(variants[name]) == 1
        said = [name, None if is_enough else variables, None if has_one_prompt else label]
        yield " | ".join(filter(None, said))


def _is_the_providers_error(row: ResultRow) -> bool:
    """`error` is set on plain failures too, and older releases give no `failureReason`."""
    if row.failure_reason is not None or row.success:
        return row.failure_reason == _PROVIDERS_ERROR
    return bool(row.response.error if row.response else row.error and not row.grading_result)


def _is_the_graders_error(row: ResultRow) -> bool:
    """Whether a judge that broke down may have decided the outcome."""
    grade = row.grading_result or {}
    checks = _components(grade) or [grade]
    broken = [check for check in checks if _is_broken(check) and _weighs(check.get("assertion"))]
    if row.success:  # Older releases turn the error into a pass for a `not-` assertion.
        return any(check.get("pass") for check in broken)
    has_failed_anyway = any(not check.get("pass") and not _is_broken(check) for check in checks)
    # Under a threshold, the judge's score might have made up for another failure.
    is_summed = any(as_text(c.get("reason")).startswith("Aggregate") for c in (grade, *checks))
    return bool(broken) and (is_summed or not has_failed_anyway)


def _checks_nothing(row: ResultRow) -> bool:
    """Version 1 does not say what a pass was checked by, and is taken at its word."""
    grade = row.grading_result or {}
    reason = as_text(grade.get("reason"))
    if reason == "No assertions" or reason.endswith("≥ 0 threshold"):
        return True
    if reason not in ("", "All assertions passed"):  # A scoring function or a person decided.
        return False
    if "componentResults" in grade:
        checks = (check for check in _components(grade) if "componentResults" not in check)
        return not any(_weighs(check.get("assertion")) for check in checks)
    assertions = row.test_case and row.test_case.assertions
    return isinstance(assertions, list) and not any(map(_weighs, assertions))


def _components(grade: dict[str, Any]) -> list[dict[str, Any]]:
    """A set of assertions is listed beside its members, and holds them too."""
    return [each for each in children(grade.get("componentResults")) if isinstance(each, dict)]


def _is_broken(check: dict[str, Any]) -> bool:
    metadata = (each.get("metadata") for each in (check, *_components(check)))
    return any(isinstance(each, dict) and each.get("graderError") for each in metadata)


def _weighs(assertion: object) -> bool:
    """An assertion of weight 0 only records a metric, and always passes."""
    return not isinstance(assertion, dict) or assertion.get("weight") not in (0, "0")


def _result(row: ResultRow, repo: str, suite: str, case_id: str) -> ImportedResult:
    response, failure = row.response or Response(), None
    if not row.success:
        why = row.error or (row.grading_result or {}).get("reason")
        texts = why, row.prompt and row.prompt.raw, response.output
        failure = unknown_cause(*map(as_text, texts))
    latency = None if response.cached else row.latency_ms
    tool = tool_in(row.test_case and row.test_case.metadata, row.metadata) or suite
    return ImportedResult(
        repo, tool, case_id, failure, None if latency is None else milliseconds(latency / 1_000)
    )
