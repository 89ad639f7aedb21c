"""The Berkeley Function Calling Leaderboard's results, v1 to v4: one run for each model.

A score file lists only the failures, so the passes must be named from the other files.
"""

import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.importers.bfcl_failures import failure
from floor_suites.importers.bfcl_files import Score, by_category, read_rows, read_score
from floor_suites.importers.json_files import Row
from floor_suites.importers.results import ImportedResult, ImportedRun, milliseconds

MEANINGS = {"repo": "what stands before /CATEGORY", "model": "the one model to import"}


def read(paths: Sequence[Path], repo: str, only_model: str) -> list[ImportedRun]:
    """`only_model`, unless empty, picks one of several models or renames the only one."""
    return [run for path in paths for run in _read_folder(path, repo, only_model)]


def is_input(file: Path) -> bool:
    return file.stem.endswith(("_score", "_result")) or "possible_answer" in file.resolve().parts


def _read_folder(path: Path, repo: str, only_model: str) -> Iterator[ImportedRun]:
    root = path.parent if path.name == "score" and not (path / "score").is_dir() else path
    folders = sorted((root / "score").glob("*/"))
    scored = {f.name: files for f in folders if (files := by_category(f, "*_score.json*"))}
    if not scored:
        raise BadInput(
            f"{path}: no score/MODEL/*_score.json here; name the folder that holds score/"
        )
    if only_model and only_model not in scored and len(scored) > 1:
        raise BadInput(f"{path}: it has no model {only_model}; it has {', '.join(scored)}")
    answers = by_category(root / "possible_answer", "*")
    replies = {model: by_category(root / "result" / model, "*_result.json*") for model in scored}
    for model in [only_model] if only_model in scored else list(scored):
        run = ImportedRun(only_model or model, only_model or model, "benchmark", [])
        for category, file in sorted(scored[model].items()):
            peers = [files[category] for files in replies.values() if category in files]
            rows = read_rows(replies[model].get(category)), read_rows(answers.get(category))
            _add(run, f"{repo}/{category}", category, read_score(file), *rows, peers)
        yield run


def _add(
    run: ImportedRun,
    repo: str,
    category: str,
    score: Score,
    replies: list[Row],
    answers: list[Row],
    peers: list[Path],
) -> None:
    if not score.total:
        raise BadInput(f"{score.path}: it holds no result")
    listings = _listings(_ids(replies), score.total, answers, peers)
    cases = next((ids for ids in listings if len(ids) == score.total), [])
    if cases:
        failures = _place_failures(score, cases, replies)
    else:
        is_partial = bool(answers) and len(answers) != score.total
        cases, failures, stand_in = _invent(category, score, is_partial)
        run.notes.append(f"{repo}: no file names the cases that passed; {stand_in}")
    distinct = list(dict.fromkeys(cases))
    tools = dict(zip(_ids(answers) or distinct, map(_tool, answers), strict=False))
    latencies = _latencies(cases, replies)
    if toolless := sum(not tools.get(case) for case in cases):
        run.notes.append(
            f"{repo}: possible_answer names no one tool for {toolless} of {score.total} cases; "
            f'"{category}" stands in'
        )
    run.skipped += max(0, len(answers) - len(distinct))
    for place, case in sorted(enumerate(cases), key=lambda each: _naturally(each[1])):
        failed = failure(failures[place]) if place in failures else None
        run.results.append(
            ImportedResult(repo, tools.get(case) or category, case, failed, latencies[place])
        )


def _listings(
    ran: list[str], total: int, answers: list[Row], peers: list[Path]
) -> Iterator[list[str]]:
    """Lists that may name the cases that were scored, the most trustworthy first."""
    yield list(dict.fromkeys(ran))
    if set(ran[:total]) == set(ran):  # Each line was scored, though some repeat a case.
        yield ran[:total]
    yield list(dict.fromkeys(_ids(answers)))
    # With answers of another number, this model ran a part, and no peer says which.
    if not answers:
        for path in peers:
            yield sorted(set(_ids(read_rows(path))), key=_naturally)


def _ids(rows: list[Row]) -> list[str]:
    ids = [row["id"] for row in rows if isinstance(row.get("id"), str) and row["id"]]
    return ids if len(ids) == len(rows) else []


def _place_failures(score: Score, cases: list[str], replies: list[Row]) -> dict[int, Row]:
    """Each failure by its place in `cases`, where a case that was scored twice stands twice."""
    free: dict[str, list[int]] = {}
    for place, case in enumerate(cases):
        free.setdefault(case, []).append(place)
    failures = {}
    for row in score.failures:
        places = free.get(case := _case_of(row, cases, free))
        if not places:
            problem = "is no case" if places is None else "is listed more often than it is a case"
            raise BadInput(
                f"{score.path}: the failure {case} {problem} of its result or answer file; "
                "they must all come from one run"
            )
        place = places[0]
        if len(places) > 1:
            said = row.get("model_result_raw", row.get("model_result"))
            place = next((each for each in places if replies[each].get("result") == said), place)
        places.remove(place)
        failures[place] = row
    return failures


def _case_of(row: Row, cases: list[str], known: Container[str]) -> str:
    """A failure's id is the case's name, or in early releases its line in the result file."""
    case = row["id"]
    if isinstance(case, int) and 1 <= case <= len(cases):
        prompt = row.get("prompt")
        stated = prompt.get("id") if isinstance(prompt, dict) else None
        return stated if isinstance(stated, str) and stated in known else cases[case - 1]
    return str(case)


def _invent(category: str, score: Score, is_partial: bool) -> tuple[list[str], dict[int, Row], str]:
    """The leaderboard numbers its cases from 0, so where all were run, the number is the name."""
    numbered = {f"{category}_{number}": number for number in range(score.total)}
    failures = {}
    for row in score.failures:
        name = row["id"]
        name = f"{category}_{name - 1}" if isinstance(name, int) else re.sub(r"(-\d+)+$", "", name)
        if name in numbered:
            failures[numbered[name]] = row
    if not is_partial and len(failures) == len(score.failures):
        return list(numbered), failures, f"{category}_0 to {category}_{score.total - 1} stand in"
    cases = [str(row["id"]) for row in score.failures]
    cases += [f"{category}_unnamed_{number}" for number in range(score.passed)]
    stand_in = "made-up ids stand in, which `compare` cannot match"
    return cases, dict(enumerate(score.failures)), stand_in


def _tool(answer: Row) -> str | None:
    """The one function that the right answer calls, however many times."""
    truth = answer.get("ground_truth")
    names = set(_called(truth))
    if isinstance(truth, dict) and len(truth) > 1:  # v1 tells repeated calls apart as f_1, f_2.
        names = {re.sub(r"[_ ]\d+$", "", name) for name in names}
    return names.pop() if len(names) == 1 else None


def _called(truth: object) -> Iterator[str]:
    if isinstance(truth, dict):
        yield from truth
    elif isinstance(truth, list):
        for item in truth:
            yield from _called(item)
    elif isinstance(truth, str) and (call := re.match(r"([\w.]+)\(", truth)):
        yield call[1]


def _latencies(cases: list[str], replies: list[Row]) -> list[int | None]:
    ids, latencies = _ids(replies), list(map(_latency, replies))
    if len(set(cases)) < len(cases) and ids[: len(cases)] == cases:
        return latencies
    by_case = dict(zip(ids or cases, latencies, strict=False))
    return [by_case.get(case) if ids or len(replies) == len(cases) else None for case in cases]


def _latency(reply: Row) -> int | None:
    """The leaderboard writes 0 where it did not measure."""
    seconds = _seconds(reply.get("latency"))
    return milliseconds(seconds) if seconds else None


def _seconds(latency: object) -> float:
    """A multi-turn case has one figure for each step of each turn."""
    if isinstance(latency, list):
        return sum(map(_seconds, latency))
    return latency if isinstance(latency, int | float) and not isinstance(latency, bool) else 0


def _naturally(case: str) -> list[str]:
    return [part.zfill(12) for part in re.split(r"(\d+)", case)]
