"""What proves a tool. The summary of `test` and the floor both judge by this."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from floor_contract.event import Event

CASES_TO_PROVE = 10
STEADY_RATE = 0.95  # The share of a tool's results that must pass with no repair.
WORST_FIRST = ("failing", "unsteady", "stale", "untested", "callable")  # A tool's states.


class Worth(IntEnum):
    """What a pass is worth. Each of the lower ones names why it proves nothing."""

    UNFINISHED = 0
    STARTER = 1
    TRAINED = 2
    NO_CALL = 3
    OTHER_TOOL = 4
    LEFT_OUT = 5  # A later full run of its job lacked the case.
    OLD = 6
    ALONE = 7  # The model had no choosing to do, which is enough only for a repo's only tool.
    AMONG_RIVALS = 8


class CaseProof(NamedTuple):
    """What one case shows, under one persona and job."""

    case_id: str
    prompt_hash: str | None
    is_failing: bool
    worth: int  # The best among the results of its latest run.


def called_another(e: Event) -> bool:
    return e.called_tool not in (None, "", e.tool)


def worth(e: Event) -> Worth:
    if e.case_source in ("starter", "trained"):
        return Worth.STARTER if e.case_source == "starter" else Worth.TRAINED
    if e.expect == "no-call":
        return Worth.NO_CALL
    if e.outcome == "pass" and called_another(e):
        return Worth.OTHER_TOOL
    return Worth.ALONE if e.tools_in_context == 1 else Worth.AMONG_RIVALS


def least_worth(has_rivals: bool) -> Worth:
    """What it takes to count. `has_rivals` says that the tool's repo has other tools."""
    return Worth.AMONG_RIVALS if has_rivals else Worth.ALONE


def prompts(cases: Sequence[CaseProof]) -> list[str]:
    """What each case asks. A sender without hashes must not count a case a second time."""
    hashes = {case.case_id: case.prompt_hash for case in sorted(cases, key=_hash) if _hash(case)}
    return [case.prompt_hash or hashes.get(case.case_id) or case.case_id for case in cases]


def proving(cases: Iterable[CaseProof], has_rivals: bool) -> set[str]:
    """The distinct prompts that prove a tool."""
    cases, least = list(cases), least_worth(has_rivals)
    passing, failing = set(), set()
    for case, prompt in zip(cases, prompts(cases), strict=True):
        if case.is_failing:
            failing.add(prompt)
        elif case.worth >= least:
            passing.add(prompt)
    return passing - failing


def _hash(case: CaseProof) -> str:
    return case.prompt_hash or ""
