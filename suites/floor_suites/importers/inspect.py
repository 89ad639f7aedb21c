"""Inspect's logs, as `.eval` archives or JSON: one run for each task, from its last log."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from floor_contract.calls.limits import children
from floor_contract.errors import BadInput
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

_WHAT = "an Inspect log"
_FULL_MARKS = ("c", "yes", "true", "1", "1.0")  # Those that Inspect itself counts as 1.
_NO_GRADE = "Grade not found in model output"  # Older releases mark it as a wrong answer.
_INDEXES = ("logs.json", "listing.json", "eval-set.json")


class _Dataset(Struct):
    sample_ids: list[Any] | None = None


class _Config(Struct):
    epochs: int | None = None


class _Eval(Struct):
    task: str
    model: str
    task_id: str = ""
    created: str = ""
    dataset: _Dataset | None = None
    config: _Config | None = None


class _Totals(Struct):
    total_samples: int = 0


class _Header(Struct):
    eval: _Eval
    status: str = "started"
    invalidated: bool = False
    results: _Totals | None = None


class _Score(Struct):
    value: Any
    answer: Any = None
    explanation: Any = None


class _Sample(Struct):
    id: int | str
    epoch: int = 1
    input: Any = None
    scores: dict[str, _Score] | None = None
    metadata: Any = None
    error: Any = None
    invalidation: Any = None
    total_time: float | None = None
    working_time: float | None = None  # Without the waits for a connection or a retry.
    started_at: str | None = None


class _Log(NamedTuple):
    file: Path
    header: _Header
    run: ImportedRun


def read(paths: Sequence[Path], repo: str, only_model: str) -> list[ImportedRun]:
    tasks: defaultdict[object, list[_Log]] = defaultdict(list)
    for file in files_in(paths, is_input):
        log = _log(file, repo)
        tasks[log.header.eval.task_id or file, log.run.model].append(log)
    # A retry copies the finished samples into a new log of the same task.
    last = (max(logs, key=_recency) for logs in tasks.values())
    return of_model([run for log in last for run in measured([log.run], log.file)], only_model)


def is_input(file: Path) -> bool:
    return file.suffix.lower() in (".eval", ".json") and file.name not in _INDEXES


def _recency(log: _Log) -> tuple[str, bool, bool, int]:
    """An edited or rescored copy keeps its time. Of those, the strictest stands."""
    header, failed = log.header, sum(result.failure is not None for result in log.run.results)
    created = timestamp(header.eval.created) or ""
    return created, header.invalidated, header.status == "success", failed


def _log(file: Path, repo: str) -> _Log:
    parts = _parts(file)
    header = shaped(next(parts), _Header, file, _WHAT)
    spec = header.eval
    found = [_result(shaped(part, _Sample, file, _WHAT), spec, repo) for part in parts]
    results = sorted(filter(None, found), key=lambda result: (result.case_id, result.trial))
    ids, epochs = spec.dataset and spec.dataset.sample_ids, spec.config and spec.config.epochs
    planned = header.results.total_samples if header.results else len(ids or ()) * (epochs or 1)
    skipped = max(planned, len(found)) - len(results)
    missing = max(skipped, int(header.status != "success" or header.invalidated))
    run = ImportedRun(spec.task, spec.model, "full", results, skipped, missing=missing)
    return _Log(file, header, run)


def _parts(file: Path) -> Iterator[object]:
    """The header, and then each sample."""
    if file.suffix.lower() == ".eval":
        from floor_suites.importers.inspect_archive import parts_of  # It loads zstd.

        yield from parts_of(file)
    elif len(logs := list(rows_in(file))) == 1:
        yield logs[0]
        yield from children(logs[0].get("samples"))
    else:
        raise BadInput(f"{file}: this is not {_WHAT}: it must hold one JSON object")


def _result(sample: _Sample, spec: _Eval, repo: str) -> ImportedResult | None:
    """A sample passes if every scorer gives it full marks."""
    scores = sample.scores or {}
    marks = {name: _marks(score) for name, score in scores.items()}
    short = [name for name in marks if any(map(_falls_short, marks[name]))]
    is_unscored = not marks or any(_is_blank(mark) for some in marks.values() for mark in some)
    if sample.error or sample.invalidation is not None or (is_unscored and not short):
        return None
    failure = None
    if short:
        score = scores[short[0]]
        detail = f"{short[0]} gave {as_text(score.value)}. {as_text(score.explanation)}".strip()
        failure = unknown_cause(detail, as_text(sample.input), as_text(score.answer))
    seconds = sample.total_time if sample.working_time is None else sample.working_time
    return ImportedResult(
        repo,
        tool_in(sample.metadata) or spec.task or "(unnamed)",
        str(sample.id) or "(unnamed)",
        failure,
        None if seconds is None else milliseconds(seconds),
        timestamp(sample.started_at or spec.created),
        trial=max(sample.epoch, 1),
    )


def _marks(score: _Score) -> Collection[object]:
    if as_text(score.explanation).startswith(_NO_GRADE):
        return [None]
    return children(score.value) or [score.value]


def _is_blank(mark: object) -> bool:
    return mark is None or (isinstance(mark, float) and isnan(mark))


def _falls_short(mark: object) -> bool:
    return not _is_blank(mark) and str(mark).lower() not in _FULL_MARKS
