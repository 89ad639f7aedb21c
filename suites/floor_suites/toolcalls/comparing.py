"""Compares two runs case by case. A case is one piece of evidence, however many trials it had."""

from typing import NamedTuple

from floor_contract.statistics import SIGNIFICANT, mcnemar
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.toolcalls.results import ModelRun


class Trials(NamedTuple):
    passed: int
    total: int

    @property
    def all_passed(self) -> bool:
        return self.passed == self.total


class Comparison(NamedTuple):
    """`fixed` cases passed every trial in the head alone, and `regressed` ones in the base."""

    compared: int
    fixed: list[BoundCase]
    regressed: list[BoundCase]
    # Left out, since only the head's definitions quote their prompts, and so give the answer.
    quoted: int
    # Left out, since one of the models was taught them. To count only its failures would slant p.
    taught: int

    @property
    def p_value(self) -> float:
        return mcnemar(len(self.regressed), len(self.fixed))

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANT


def trials(run: ModelRun) -> dict[BoundCase, Trials]:
    """For each case that has all its results."""
    cases: dict[BoundCase, list[str | None]] = {}
    for job in run.jobs:
        cases.setdefault(job.test, []).append(run.events.get(job, {}).get("outcome"))
    return {test: Trials(own.count("pass"), len(own)) for test, own in cases.items() if all(own)}


def compare(base: ModelRun, head: ModelRun) -> Comparison:
    before, after = trials(base), trials(head)
    taught = base.taught_cases | head.taught_cases
    quoted = _starters(head) - _starters(base) - taught
    left_out = quoted | taught
    both = [test for test in after if test in before and test not in left_out]
    fixed = [test for test in both if after[test].all_passed > before[test].all_passed]
    regressed = [test for test in both if after[test].all_passed < before[test].all_passed]
    return Comparison(len(both), fixed, regressed, len(quoted), len(taught))


def _starters(run: ModelRun) -> set[BoundCase]:
    return {job.test for job in run.jobs if job.source == "starter"}
