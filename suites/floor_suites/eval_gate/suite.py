"""Runs the gate on two files, and leaves its result where a deployment script looks for it."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from floor_contract.errors import BadInput
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_suites.ending import Ending
from floor_suites.eval_gate.scores import Scores
from floor_suites.eval_gate.verdict import judge
from floor_suites.files import load
from floor_suites.files.writing import write_atomically

_LATEST = "latest"
_LONGEST_ID = 200
_UNFIT_IN_A_FILE_NAME = re.compile(r"[/\\\x00-\x1f\x7f\ud800-\udfff]")
# What differs between two runs on the same files.
_OF_THE_RECORD = ("report_id", "created_at", "rulings")


@dataclass(frozen=True)
class EvalGateSettings:
    scores: Path
    baseline: Path
    candidate_id: str | None
    gate_dir: Path
    sacred: Collection[str]
    strict: bool

    @property
    def name(self) -> str:
        if self.candidate_id is not None:
            return self.candidate_id
        return self.scores.stem if _usable(self.scores.stem) else "candidate"


def evaluate_candidate(
    scores_path: str | os.PathLike[str],
    baseline_path: str | os.PathLike[str],
    candidate_id: str | None = None,
    gate_dir: str | os.PathLike[str] = ".",
    *,
    sacred: Collection[str] = (),
    strict: bool = False,
) -> dict[str, Any]:
    """Judges the candidate, and returns what it wrote to `gate_dir`. The answer is under `pass`.

    `sacred` adds to the default categories, and `strict` rejects if the baseline lacks one.
    Broken data raises `floor_contract.errors.BadInput`, and leaves the files saying `pass: false`.
    """
    name = None if candidate_id is None else str(candidate_id)
    sacred = [sacred] if isinstance(sacred, str) else sacred
    files = Path(scores_path), Path(baseline_path)
    settings = EvalGateSettings(*files, name, Path(gate_dir), sacred, strict)
    return _result(run(settings, without=_OF_THE_RECORD).found, without=_OF_THE_RECORD)


def run(settings: EvalGateSettings, without: Collection[str] = ()) -> Ending[EvalGateReport]:
    """The files leave out the report's fields that are named in `without`."""
    name, folder = settings.name, settings.gate_dir
    with failing_closed(settings):
        if not _usable(name):
            raise BadInput(
                f"the candidate id {name!r} cannot name a result file; it must be 1 to "
                f"{_LONGEST_ID} bytes with no slash or control character, and not {_LATEST!r}"
            )
        scores, baseline = load(settings.scores, Scores), load(settings.baseline, Scores)
        report = judge(scores, baseline, name, settings.sacred, settings.strict)
        result = _result(report, without)
        for path in (_path(folder, name), _path(folder, _LATEST)):
            try:
                write_atomically(path, json.dumps(result, indent=2).encode())
            except OSError as error:
                raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
    return Ending(report, report.passed, to_send=[report])


def _result(report: EvalGateReport, without: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in msgspec.to_builtins(report).items() if key not in without}


@contextmanager
def failing_closed(settings: EvalGateSettings) -> Iterator[None]:
    """Whatever stops the gate, no file is left saying that an earlier run passed."""
    folder, candidate_id = settings.gate_dir, settings.name
    try:
        yield
    except BaseException as error:
        cause = "; ".join(str(error).splitlines()) or type(error).__name__
        failure = {
            "pass": False,
            "candidate_id": candidate_id,
            "rollback_model": None,
            "verdict": f"REJECTED: the gate could not judge: {cause}",
            "error": cause,
            "warnings": [],
            "sacred_check": {},
        }
        for name in (_LATEST, candidate_id) if _usable(candidate_id) else (_LATEST,):
            try:
                write_atomically(_path(folder, name), json.dumps(failure, indent=2).encode())
            except OSError:  # A full disk still lets the old answer be removed.
                with suppress(OSError):
                    _path(folder, name).unlink()
        raise


def _usable(candidate_id: str) -> bool:
    # Some file systems ignore letter case.
    return (
        not _UNFIT_IN_A_FILE_NAME.search(candidate_id)
        and 0 < len(candidate_id.encode()) <= _LONGEST_ID
        and candidate_id.casefold() != _LATEST
    )


def _path(folder: Path, name: str) -> Path:
    return folder / f"eval_gate_{name}.json"
