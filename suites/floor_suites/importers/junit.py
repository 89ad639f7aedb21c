"""JUnit XML, as the many test runners that write it spell it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast, get_args

from floor_contract.errors import BadInput
from floor_contract.event import FailCategory, Scope
from floor_contract.limits import MAX_NAME
from floor_suites.importers.json_files import inputs_at
from floor_suites.importers.junit_report import JUnitCase, JUnitSuite, NotJUnit, read_report
from floor_suites.importers.junit_times import latency, timestamp
from floor_suites.importers.results import (
    Cause,
    ImportedResult,
    ImportedRun,
    merged,
    unknown_cause,
)

_SCOPES: tuple[Scope, ...] = get_args(Scope)


class _Inherited(NamedTuple):
    """What a test case takes from the nearest suite around it that has one."""

    name: str = ""
    tool: str = ""
    timestamp: str | None = None


def read(paths: Sequence[Path], repo: str, model: str) -> list[ImportedRun]:
    """One run of all the files, the same whatever they are called and in whatever order."""
    files: dict[Path, ImportedRun] = {}
    notes = []
    for path in paths:
        found = 0
        for file in inputs_at(path, is_input):
            try:
                if file.resolve() not in files:
                    files[file.resolve()] = _read_file(file, repo, model)
            except NotJUnit as root:
                problem = f"{file}: not a JUnit report: it starts with <{root}>, not <testsuite>"
                if file == path:
                    raise BadInput(problem) from None
                notes.append(f"{problem}; left out")
                continue
            if not (count := len(files[file.resolve()].results)) and file != path:
                notes.append(f"{file}: no test in it ran")
            found += count
        if not found:
            raise BadInput(f"{path}: it holds no result: no JUnit test case in it passed or failed")
    run = merged(list(files.values()))
    run.notes += notes
    if run.missing:
        run.notes.append("some tests that were to run did not, so the run is incomplete")
    return [run]


def is_input(file: Path) -> bool:
    return file.suffix.lower() == ".xml"


def _read_file(path: Path, repo: str, model: str) -> ImportedRun:
    suites, cases = read_report(path)
    inherited: dict[JUnitSuite | None, _Inherited] = {None: _Inherited()}
    for suite in suites:
        outer = inherited[suite.parent]
        inherited[suite] = _Inherited(
            suite.name or outer.name,
            suite.properties.get("tool") or outer.tool,
            timestamp(suite.attributes.get("timestamp", "")) or outer.timestamp,
        )
    results = [_result(case, inherited[case.suite], repo) for case in cases if case.has_run]
    said = {"full", *(case.properties.get("run_scope") for case in cases)}
    missing = sum(case.leaves_a_gap for case in cases)
    scope = [scope for scope in _SCOPES if scope in said][-1]
    notes = [
        f"{suite.name}: jest-junit does not say which of {suite.maybe_todo} tests that took no "
        "time are todos, so all of them are skipped"
        for suite in suites
        if suite.maybe_todo
    ]
    return ImportedRun("junit", model, scope, results, len(cases) - len(results), notes, missing)


def _result(case: JUnitCase, suite: _Inherited, repo: str) -> ImportedResult:
    class_name, name = case.names
    name = case.properties.get("case_id") or name or "(unnamed)"
    # Node writes this class name for every test. Unlike pytest, it gives its suites `disabled`.
    if class_name == "test" and "disabled" in case.suite.attributes:
        class_name = ""
    tool = case.properties.get("tool") or suite.tool
    own_time, source = case.attributes.get("timestamp"), case.properties.get("case_source")
    return ImportedResult(
        repo=repo,
        tool=tool or class_name or suite.name or "(unnamed)",
        # Two classes may test one tool, each with a test of this name.
        case_id=f"{class_name}.{name}" if tool and class_name not in ("", tool) else name,
        failure=None if case.failure is None else _failure(case.failure, case.properties),
        latency_ms=latency(case.attributes.get("time", "")),
        timestamp=(own_time and timestamp(own_time)) or suite.timestamp,
        case_source=source if source in ("starter", "trained") else None,
        expect="no-call" if case.properties.get("expect") == "no-call" else None,
        tools_in_context=1 if case.properties.get("tools_in_context") == "1" else None,
        called_tool=case.properties.get("called_tool", "")[:MAX_NAME] or None,
        prompt_hash=case.properties.get("prompt_hash", "")[:MAX_NAME] or None,
        expect_hash=case.properties.get("expect_hash", "")[:MAX_NAME] or None,
        outcome_raw="fail" if case.properties.get("outcome_raw") == "fail" else None,
    )


def _failure(detail: str, properties: dict[str, str]) -> Cause:
    category = properties.get("fail_category")
    if category in get_args(FailCategory):
        return Cause(cast(FailCategory, category), None, detail)
    return unknown_cause(detail)
