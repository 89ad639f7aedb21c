"""What proves a tool. The summary of `test` and the floor both judge by this."""

from collections.abc import Iterable
from typing import NamedTuple

from floor_contract.event import Event

CASES_TO_PROVE = 10
STEADY_RATE = 0.95  # The share of a tool's results that must pass with no repair.

# What a result is worth. The model had no choosing to do for a tool that was offered alone.
NO_PROOF, ALONE, AMONG_RIVALS = range(3)


class CaseProof(NamedTuple):
    """What one case shows, under one persona and job."""

    case_id: str
    prompt_hash: str | None
    is_failing: bool
    worth: int  # The best among the results of its latest run.


def called_another(e: Event) -> bool:
    return e.called_tool not in (None, "", e.tool)


def worth(e: Event) -> int:
    is_easy = e.case_source in ("starter", "trained") or e.expect == "no-call"
    if e.outcome == "fail" or is_easy or called_another(e):
        return NO_PROOF
    return ALONE if e.tools_in_context == 1 else AMONG_RIVALS


def proving(cases: Iterable[CaseProof], has_rivals: bool) -> set[str]:
    """The distinct prompts that prove a tool. `has_rivals` says that its repo has other tools."""
    cases = list(cases)
    # A sender without hashes must not count a case a second time.
    hashes = {case.case_id: case.prompt_hash for case in sorted(cases, key=_hash) if _hash(case)}
    passing, failing = set(), set()
    for case_id, prompt_hash, is_failing, its_worth in cases:
        prompt = prompt_hash or hashes.get(case_id) or case_id
        if is_failing:
            failing.add(prompt)
        elif its_worth >= (AMONG_RIVALS if has_rivals else ALONE):
            passing.add(prompt)
    return passing - failing


def _hash(case: CaseProof) -> str:
    return case.prompt_hash or ""
