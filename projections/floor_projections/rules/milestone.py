"""A tool's state in the milestone, and whether its cases prove it."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from floor_contract.event import Count, Persona
from floor_contract.times import DAY
from floor_projections.items import ALONE, AMONG_RIVALS, Case
from floor_projections.rules.main_line import MainLine, MainRun, Tool

State = Literal["untested", "stale", "failing", "unsteady", "callable"]


class Criteria(Struct, kw_only=True):
    persona: Persona | None = None
    runs: Annotated[int, Meta(ge=1, le=100)] = 5
    stale_days: Annotated[int, Meta(ge=0, le=3_000_000)] = 14
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.95
    min_cases: Annotated[int, Meta(ge=1, le=1_000_000)] = 10


class Tester(NamedTuple):
    """A repo that has tested a tool. A host tool can have several."""

    line: MainLine
    is_current: bool  # The tool is still among the repo's tools.
    has_other_tools: bool


class Standing(NamedTuple):
    state: State
    cases_needed: Count
    runs: list[MainRun]  # The last few, which the tool's stats cover.

    @property
    def proven(self) -> bool:
        return self.state == "callable" and not self.cases_needed


def standing(tool: Tool, testers: Sequence[Tester], criteria: Criteria, now: int) -> Standing:
    def cases_in(run: MainRun) -> list[Case]:
        return [c for c in run.roster.cases_of[tool] if criteria.persona in (None, c[4])]

    runs: list[MainRun] = []
    failing: set[str] = set()
    proving: set[str] = set()
    for line, is_current, has_other_tools in testers:
        runs += islice(filter(cases_in, reversed(line.tools[tool].runs)), criteria.runs)
        enough = AMONG_RIVALS if has_other_tools else ALONE
        for case, run in line.cases(tool).items() if is_current else ():
            _, _, _, case_id, persona = case
            if criteria.persona not in (None, persona):
                continue
            if case in run.fails:
                failing.add(case_id)
            elif run.roster.proof[case] >= enough and not line.was_dropped(case, run):
                proving.add(case_id)
    runs = sorted(runs, key=lambda run: run.latest)[-criteria.runs :]
    results = [(run, case) for run in runs for case in cases_in(run)]
    total = sum([run.roster.results[case] for run, case in results])
    failed = sum([len(run.fails.get(case, ())) for run, case in results])

    state: State
    if not runs:
        state = "untested"
    elif now - runs[-1].time > criteria.stale_days * DAY:
        state = "stale"
    elif failing:
        state = "failing"
    else:
        state = "unsteady" if (total - failed) / total < criteria.threshold else "callable"
    return Standing(state, max(0, criteria.min_cases - len(proving - failing)), runs)
