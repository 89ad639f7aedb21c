"""A tool's state in the milestone, which of its cases are gone, and whether the rest prove it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from floor_contract.event import Persona
from floor_contract.proof import CASES_TO_PROVE, STEADY_RATE, CaseProof, Worth, proving
from floor_contract.times import DAY
from floor_projections.rules.cases import KEPT_RUNS, Case
from floor_projections.rules.runs import FORTNIGHT, Slice

State = Literal["untested", "stale", "failing", "unsteady", "callable"]
Proof = Literal["proven", "needs-a-finished-run", "needs-fixes", "needs-cases", "needs-steady-runs"]


class Criteria(Struct, kw_only=True):
    persona: Persona | None = None
    runs: Annotated[int, Meta(ge=1, le=100)] = KEPT_RUNS
    stale_days: Annotated[int, Meta(ge=0, le=3_000_000)] = 14
    threshold: Annotated[float, Meta(ge=0, le=1)] = STEADY_RATE
    min_cases: Annotated[int, Meta(ge=1, le=1_000_000)] = CASES_TO_PROVE


class Weighed(NamedTuple):
    """What one repo's cases show of a tool on some day."""

    runs: list[Slice]  # Its last runs, the latest first.
    cases: int  # Those that are not gone.
    failing: int
    proving: set[str]
    proving_alone: set[str]  # Were it the only tool of its repo.


class RunCount(NamedTuple):
    """The results that count of one tool in one run."""

    last_at: int
    slice: int
    total: int
    passed_raw: int
    is_full: bool


class Evidence(NamedTuple):
    """The same with the runs added up, and the prompts counted."""

    last_run_at: int | None = None
    total: int = 0
    passed_raw: int = 0
    cases: int = 0
    failing: int = 0
    proving: int = 0
    proving_alone: int = 0


class Hosted(NamedTuple):
    """What it takes to join a host tool's evidence with that of other repos."""

    runs: list[RunCount]
    proving: list[str]
    proving_alone: list[str]


def left_out(runs: Iterable[Slice], day: int) -> frozenset[str]:
    """The jobs that are two weeks behind their repo. Takes runs of one repo and model, in order."""
    runs = [run for run in runs if run.day <= day]
    full = next((run for run in reversed(runs) if run.is_finished_and_full), None)
    began = {run.job: run.began for run in runs}
    return frozenset(
        job for job in began if full and job != full.job and full.began - began[job] >= FORTNIGHT
    )


def weigh(
    cases: Iterable[Case],
    slices: Mapping[int, Slice],
    jobs_out: Collection[str],
    day: int,
    criteria: Criteria,
) -> Weighed:
    """Marks the cases that are gone by the end of that day, and sums up the rest."""
    cases = [case for case in cases if case.runs]
    runs = _latest_first({run for case in cases for run in case.runs}, slices)
    fulls = [run for run in runs if run.is_finished_and_full]
    full = fulls[0] if fulls else None
    for case in cases:
        last = slices[case.runs[0]]
        is_superseded = last.superseded_on is not None and last.superseded_on <= day
        case.is_gone = bool(
            # With no job named, a run that lacks the whole tool may be another job's.
            (is_superseded and (case.job or runs[0].place != last.place))
            or (
                full
                and full.began - case.last_at >= FORTNIGHT
                and (full.place or b"") >= (last.place or b"")
            )
            or case.job in jobs_out
        )
    if criteria.persona:
        cases = [case for case in cases if case.persona == criteria.persona]
        runs = _latest_first({run for case in cases for run in case.runs}, slices)
    # Running one case again must not renew the proof of all the others.
    old = max([case.last_at for case in cases], default=0) - FORTNIGHT
    # With no plan, a case that its job has left out is not gone, but it may have been renamed.
    since = {run.job: run.place for run in reversed(fulls) if run.job}
    proofs = []
    for case in cases:
        case.worth_now = case.worth
        if not case.is_gone:
            if (slices[case.runs[0]].place or b"") < (since.get(case.job) or b""):
                case.worth_now = min(case.worth, Worth.LEFT_OUT)
            elif case.last_at <= old:
                case.worth_now = min(case.worth, Worth.OLD)
            proofs.append((case.case_id, case.prompt_hash, case.is_failing, case.worth_now))
    runs = [run for run in runs if run.job not in jobs_out] or runs
    # Running one case again and again must not push the others out of the rate.
    kept = {run.job: run for run in reversed(runs) if run.is_finished_and_full}.values()
    latest = runs[: criteria.runs] + [run for run in runs[criteria.runs :] if run in kept]
    return Weighed(latest, *_summed(tuple(proofs)))


@lru_cache(maxsize=1)  # On most days, a tool's cases show what they did the day before.
def _summed(cases: tuple[tuple[Any, ...], ...]) -> tuple[int, int, set[str], set[str]]:
    proofs = list(map(CaseProof._make, cases))
    failing = sum([each.is_failing for each in proofs])
    return len(proofs), failing, proving(proofs, True), proving(proofs, False)


def evidence(found: Weighed, counts: Sequence[RunCount]) -> Evidence:
    """`counts` are those of its runs. Running an old commit again ends no staleness."""
    pairs = zip(found.runs, counts, strict=True)
    return Evidence(
        max([c.last_at for run, c in pairs if run.place == found.runs[0].place], default=None),
        *_lower_rate(counts),
        *(found.cases, found.failing, len(found.proving), len(found.proving_alone)),
    )


def joined(
    repos: Sequence[tuple[str, Evidence, list[RunCount], list[str]]], criteria: Criteria
) -> tuple[Evidence, list[tuple[str, RunCount]]]:
    """A host tool's evidence, and its last runs. Takes each repo's evidence, runs and prompts."""
    every = sorted([(run, repo) for repo, _, runs, _ in repos for run in runs], reverse=True)
    full = [each for each in every if each[0].is_full]
    latest = list(dict.fromkeys(every[: criteria.runs] + full[:1]))
    prompts = len({prompt for *_, its in repos for prompt in its})
    found = Evidence(
        max([each.last_run_at or 0 for _, each, _, _ in repos], default=None),
        *_lower_rate([run for run, _ in latest]),
        sum([each.cases for _, each, _, _ in repos]),
        sum([each.failing for _, each, _, _ in repos]),
        *(prompts, prompts),
    )
    return found, [(repo, run) for run, repo in latest]


def _lower_rate(runs: Sequence[RunCount]) -> tuple[int, int]:
    """The total and the raw passes of all these runs, or of the full ones if they did worse."""
    (total, passed), full = [
        (sum([run.total for run in some]), sum([run.passed_raw for run in some]))
        for some in (runs, [run for run in runs if run.is_full])
    ]
    return full if full[1] * total < passed * full[0] else (total, passed)


def standing(found: Evidence, has_rivals: bool, criteria: Criteria, now: int) -> tuple[State, int]:
    """The tool's state, and how many more cases it needs to be proven."""
    needed = max(0, criteria.min_cases - (found.proving if has_rivals else found.proving_alone))
    if found.last_run_at is not None and found.last_run_at < stale_before(criteria, now):
        return "stale", needed
    if not found.cases or found.failing:
        return "failing" if found.failing else "untested", needed
    is_steady = found.passed_raw / (found.total or 1) >= criteria.threshold
    return "callable" if is_steady else "unsteady", needed


def stale_before(criteria: Criteria, now: int) -> int:
    return now - criteria.stale_days * DAY


def proof_of(state: State, cases_needed: int) -> Proof:
    """The first thing that stands between a tool and its proof."""
    if state in ("untested", "stale"):
        return "needs-a-finished-run"
    if state == "failing":
        return "needs-fixes"
    if cases_needed:
        return "needs-cases"
    return "proven" if state == "callable" else "needs-steady-runs"


def _latest_first(ids: Iterable[int], slices: Mapping[int, Slice]) -> list[Slice]:
    return sorted([slices[each] for each in ids], key=attrgetter("rank"), reverse=True)
