"""Runs the gate on two files, and leaves its result where a deployment script looks for it."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from floor_contract.errors import BadInput
from floor_contract.records.reports.eval_gate import EvalGateReport
from floor_suites.eval_gate.scores import Scores
from floor_suites.eval_gate.verdict import judge
from floor_suites.files import load

_LATEST = "latest"
_LONGEST_ID = 200
_UNFIT_IN_A_FILE_NAME = re.compile(r"[/\\\x00-\x1f\x7f\ud800-\udfff]")
# What differs between two runs on the same files.
_OF_THE_RECORD = ("report_id", "created_at", "rulings")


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

    `sacred` adds to the default categories, and `strict` rejects if one is missing. Broken data
    raises `floor_contract.errors.BadInput`, and leaves the files saying `pass: false`.
    """
    scores, folder = Path(scores_path), Path(gate_dir)
    name = default_id(scores) if candidate_id is None else str(candidate_id)
    also_sacred = [sacred] if isinstance(sacred, str) else sacred
    with failing_closed(folder, name):
        report = judge_files(scores, Path(baseline_path), name, also_sacred, strict)
        fields = msgspec.to_builtins(report)
        result = {key: value for key, value in fields.items() if key not in _OF_THE_RECORD}
        publish(folder, name, result)
    return result


def default_id(scores: Path) -> str:
    return scores.stem if _usable(scores.stem) else "candidate"


def judge_files(
    scores: Path, baseline: Path, candidate_id: str, also_sacred: Collection[str], strict: bool
) -> EvalGateReport:
    if not _usable(candidate_id):
        raise BadInput(
            f"the candidate id {candidate_id!r} cannot name a result file; it must be 1 to "
            f"{_LONGEST_ID} bytes with no slash or control character, and not {_LATEST!r}"
        )
    return judge(load(scores, Scores), load(baseline, Scores), candidate_id, also_sacred, strict)


def publish(folder: Path, candidate_id: str, result: dict[str, Any]) -> None:
    for name in (candidate_id, _LATEST):
        try:
            _write(_path(folder, name), result)
        except OSError as error:
            raise BadInput(f"{_path(folder, name)}: cannot be written: {error.strerror}") from None


@contextmanager
def failing_closed(folder: Path, candidate_id: str) -> Iterator[None]:
    """Whatever stops the gate, no file is left saying that an earlier run passed."""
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
                _write(_path(folder, name), failure)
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


def _write(path: Path, result: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.write(json.dumps(result, indent=2) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
