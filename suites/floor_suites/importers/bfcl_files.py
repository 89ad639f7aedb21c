"""The Berkeley Function Calling Leaderboard's files: where they lie, and what is in them."""

import re
from pathlib import Path
from typing import NamedTuple

from floor_contract.errors import BadInput
from floor_suites.importers.json_files import Row, rows_in

_NAME = re.compile(r"(?:BFCL_v\d+_|gorilla_openfunctions_v1_test_)?(.+?)(?:_score|_result)?")


class Score(NamedTuple):
    path: Path
    passed: int
    total: int
    failures: list[Row]


def by_category(folder: Path, pattern: str) -> dict[str, Path]:
    """The files under a folder that match, at any depth."""
    found: dict[str, Path] = {}
    for path in sorted(folder.rglob(pattern)):
        name = _NAME.fullmatch(path.stem)
        if name is None or path.suffix not in (".json", ".jsonl") or path.name.startswith("."):
            continue
        if name[1] in found:
            raise BadInput(f"{found[name[1]]} and {path} are both for {name[1]}; keep one")
        found[name[1]] = path
    return found


def read_score(path: Path) -> Score:
    header, *failures = list(rows_in(path)) or [{}]
    passed, total = header.get("correct_count"), header.get("total_count")
    if not (type(passed) is int and type(total) is int and 0 <= passed <= total <= 10_000_000):
        raise BadInput(
            f"{path}:1: it must start with correct_count and total_count, as whole numbers"
        )
    failures = [row for row in failures if row.get("valid") is not True]
    if not all(type(row.get("id")) in (int, str) for row in failures):
        raise BadInput(f"{path}: every failure in a score file needs an id")
    # An id is repeated if it was scored twice, or by a checker that lists each of its errors.
    if len(failures) > total - passed:
        failures = list({row["id"]: row for row in reversed(failures)}.values())[::-1]
    if len(failures) != total - passed:
        raise BadInput(
            f"{path}: its header counts {total - passed} failures and it lists {len(failures)}; "
            "it may be cut off, so score the results again"
        )
    return Score(path, passed, total, failures)


def read_rows(path: Path | None) -> list[Row]:
    return [] if path is None else list(rows_in(path))
