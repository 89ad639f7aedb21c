"""Reports in the Common Test Report Format. All the files together make one run."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from floor_contract.errors import BadInput
from floor_contract.times import LAST, format_time
from floor_suites.importers.json_files import files_in, rows_in, shaped
from floor_suites.importers.results import (
    ImportedResult,
    ImportedRun,
    measured,
    merged,
    milliseconds,
    tool_in,
    unknown_cause,
)

_EARLIEST_MS = 10**11  # 1973. Anything before is a placeholder, or in seconds.
_NOT_MEANT_TO_RUN = ("todo", "disabled", "skip", "skipped")


class _Test(Struct, rename="camel"):
    name: str
    status: Literal["passed", "failed", "skipped", "pending", "other"]
    raw_status: str | None = None
    duration: float | None = None
    start: float | None = None
    stop: float | None = None
    suite: list[str] | str | None = None
    file_path: str | None = None
    message: str | None = None
    trace: str | None = None
    extra: Any = None
    labels: Any = None
    parameters: Any = None

    @property
    def was_interrupted(self) -> bool:
        if self.status == "other":
            return bool(self.raw_status) and self.raw_status not in _NOT_MEANT_TO_RUN
        # pytest-json-ctrf says `passed` once a test is set up, and gives `stop` at its teardown.
        is_negative = (self.duration or 0) < 0 and (self.stop == 0 or self.status == "passed")
        is_open = (self.start and self.stop == 0) or (is_negative and not self.stop)
        is_a_crash = self.raw_status == "???_failed"  # Of an xdist worker; the run goes on.
        return bool(is_open) and not is_a_crash


class _Runner(Struct):
    name: str = ""


class _Summary(Struct):
    tests: int = 0
    failed: int = 0
    start: float | None = None


class _Results(Struct):
    tests: list[_Test]
    tool: _Runner | None = None
    summary: _Summary | None = None


class _Report(Struct):
    results: _Results


def read(paths: Sequence[Path], repo: str, model: str) -> list[ImportedRun]:
    run = merged([_part(file, repo, model) for file in files_in(paths, is_input)])
    return measured([run], ", ".join(map(str, paths)))


def is_input(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _part(file: Path, repo: str, model: str) -> ImportedRun:
    if len(values := list(rows_in(file))) != 1:
        raise BadInput(f"{file}: this is not a CTRF report: it must hold one JSON object")
    report = shaped(values[0], _Report, file, "a CTRF report").results
    summary, runner = report.summary or _Summary(), (report.tool and report.tool.name) or "ctrf"
    results = [
        _result(test, repo, runner, summary.start)
        for test in report.tests
        if test.status == "failed" or (test.status == "passed" and not test.was_interrupted)
    ]
    failed, listed = sum(result.failure is not None for result in results), len(report.tests)
    missing = max(summary.tests - listed, summary.failed - failed, 0)
    missing += sum(test.was_interrupted for test in report.tests)
    return ImportedRun("ctrf", model, "full", results, listed - len(results), missing=missing)


def _result(test: _Test, repo: str, runner: str, began: float | None) -> ImportedResult:
    suite = (
        " > ".join(test.suite) if isinstance(test.suite, list) else test.suite
    ) or test.file_path
    tool, name = tool_in(test.extra, test.labels, test.parameters), test.name or "(unnamed)"
    detail = re.sub(r"\x1b\[[\d;]*m", "", test.message or test.trace or "")
    times = (t for t in (test.start, began) if t and _EARLIEST_MS <= t <= LAST // 1_000)
    return ImportedResult(
        repo,
        tool or suite or runner,
        f"{suite} > {name}" if tool and suite else name,  # Two suites may test one tool.
        unknown_cause(detail) if test.status == "failed" else None,
        None if test.duration is None else milliseconds(test.duration / 1_000),
        next((format_time(round(time) * 1_000) for time in times), None),
    )
