"""A tool's state in the milestone, and whether its cases prove it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from floor_contract.event import Count, Persona
from floor_contract.times import DAY
from floor_projections.items import ALONE, AMONG_RIVALS, Case, mark_time
from floor_projections.rules.main_line import MainLine, Tool

State = Literal["untested", "stale", "failing", "unsteady", "callable"]


class Criteria(Struct, kw_only=True):
    persona: Persona | None = None
    runs: Annotated[int, Meta(ge=1, le=100)] = 5
    stale_days: Annotated[int, Meta(ge=0, le=3_000_000)] = 14
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.95
    min_cases: Annotated[int, Meta(ge=1, le=1_000_000)] = 10


class Evidence(NamedTuple):
    """What one repo's main line shows of one tool. A host tool can have several repos."""

    runs: list[tuple[bytes, int, int]]  # Its last runs: each one's mark, results and fails.
    failing: set[str]
    proving: set[str]


class Standing(NamedTuple):
    """A tool's standing whatever the date, which only decides whether it is stale."""

    last_run_at: int | None
    fresh_state: State
    cases_needed: Count

    def state(self, criteria: Criteria, now: int) -> State:
        is_stale = (
            self.last_run_at is not None and now - self.last_run_at > criteria.stale_days * DAY
        )
        return "stale" if is_stale else self.fresh_state


def weigher(
    line: MainLine, criteria: Criteria, current: Collection[tuple[str, str | None]]
) -> Callable[[Tool], Evidence]:
    """Gives a function that weighs a tool on the line as it then is. `current` are today's."""
    persona, enough = criteria.persona, AMONG_RIVALS if len(current) > 1 else ALONE

    def by_tool(counts: Iterable[tuple[Case, int]]) -> Counter[Tool]:
        sums: Counter[Tool] = Counter()
        for case, count in counts:
            sums[case[:3]] += count * (persona in (None, case[4]))
        return sums

    totals = cache(lambda roster: by_tool(roster.results.items()))
    fails = cache(lambda run: by_tool((case, len(each)) for case, each in run.fails.items()))

    def weigh(tool: Tool) -> Evidence:
        found = Evidence([], set(), set())
        if tool not in line.tools:
            return found
        for run in reversed(line.tools[tool].runs):
            if total := totals(run.roster)[tool]:
                found.runs.append((run.latest, total, fails(run).get(tool, 0)))
                if len(found.runs) == criteria.runs:
                    break
        for case, run in line.cases(tool).items() if tool[1:] in current else ():
            if persona in (None, case[4]):
                if case in run.fails:
                    found.failing.add(case[3])
                elif run.roster.proof[case] >= enough and not line.was_dropped(case, run):
                    found.proving.add(case[3])
        return found

    return weigh


def last_runs_in(found: Sequence[Evidence], criteria: Criteria) -> list[tuple[bytes, int, int]]:
    return sorted([run for each in found for run in each.runs])[-criteria.runs :]


def standing(found: Sequence[Evidence], criteria: Criteria) -> Standing:
    runs = last_runs_in(found, criteria)
    failing = set().union(*[each.failing for each in found])
    proving = set().union(*[each.proving for each in found])
    needed = max(0, criteria.min_cases - len(proving - failing))
    if not runs:
        return Standing(None, "untested", needed)
    total, failed = sum([run[1] for run in runs]), sum([run[2] for run in runs])
    is_steady = (total - failed) / total >= criteria.threshold
    state: State = "failing" if failing else "callable" if is_steady else "unsteady"
    return Standing(mark_time(runs[-1][0]), state, needed)
