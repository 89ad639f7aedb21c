"""The CI gate's verdict: may this run be merged, and if not, why not?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, field

from floor_contract.event import Count, Name, Persona
from floor_contract.times import DAY
from floor_projections.rules.baselines import Changes, Outcome, Pair
from floor_projections.rules.runs import FORTNIGHT

Rate = Annotated[float, Meta(ge=0, le=1)]
Verdict = Literal["passed", "uncompared", "failed"]  # The second passes, for want of a baseline.


class GateQuery(Struct, kw_only=True):
    run: Name
    base: Name | None = None
    repo: Name | None = None
    model: Name | None = None
    min_pass_rate: Rate | None = None
    min_milestone: Rate | None = None
    min_proven: Rate | None = None
    expect: Count | None = None
    ignore_flaky: bool = False
    strict: bool = False
    net: bool = False
    allow_removed: bool = False
    allow_new: bool = False


class ChangedCase(Struct):
    """`position` is that of its first fail, or else its first result: in head if it ran there."""

    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    position: int


class Counterpart(Struct):
    """A result of the same case, which may have other names there."""

    run_id: str
    tool: str
    case_id: str
    outcome: Literal["pass", "fail"]
    position: int


class GateCase(ChangedCase):
    """`passed` and `total` count its results in a job where it changed."""

    job: str | None
    passed: int
    total: int
    baseline: Counterpart | None
    renamed: Counterpart | None  # what a removed case runs as now


class Part(Struct, kw_only=True):
    """A run's results for one repo and one model, beside their baselines."""

    repo: str
    model: str
    total: int
    passed: int
    compared: int  # how many cases had a baseline
    base: str | None
    bases: list[str]  # the runs that gave baselines, those that gave most first
    base_problem: str | None
    regressed: list[GateCase]
    flaky: list[GateCase]  # regressed, but excused by `ignore_flaky`
    excused: list[GateCase]  # regressed, but excused by `net`
    fixed: list[GateCase]
    changed: list[GateCase]  # with another `expect_hash`
    new_failing: list[GateCase]
    removed: list[GateCase]
    milestone: float | None = None
    proven: float | None = None


class GateVerdict(Struct, kw_only=True):
    passed: bool = field(name="pass")
    verdict: Verdict
    run_id: str
    headline: str
    reasons: list[str]
    parts: list[Part]


class Facts(NamedTuple):
    """What the reasons mention besides the part and its changes."""

    lost_fails: int  # Cases whose fail was a conflict with an earlier pass.
    is_partial: bool
    is_unchecked: bool  # It is off the main line of a repo that has results from another branch.
    flaky: list[str]  # The ids of the regressed cases that are confirmed flaky.
    runtimes: tuple[str | None, str | None]  # Of the first regression, and of its baseline.


def listed(pairs: Mapping[int, Pair], cases: Iterable[int] | None = None) -> list[GateCase]:
    """These cases, or all, in the order of their names."""
    rows = []
    for now, before, renamed in pairs.values() if cases is None else map(pairs.__getitem__, cases):
        e = min(now, key=attrgetter("passed", "position"), default=before)
        assert e
        names = e.run.repo, e.tool, e.target_host or None, e.case_id, e.persona
        counts = sum(each.passed for each in now), len(now)
        others = _counterpart(before), _counterpart(renamed)
        rows.append(GateCase(*names, e.position, e.run.job or None, *counts, *others))
    return sorted(rows, key=lambda c: (c.tool, c.target_host or "", c.case_id, c.persona))


def _counterpart(e: Outcome | None) -> Counterpart | None:
    if e is None:
        return None
    return Counterpart(e.run.run_id, e.tool, e.case_id, "pass" if e.passed else "fail", e.position)


def faults(part: Part, found: Changes, facts: Facts, query: GateQuery) -> list[str]:
    """Why this part of the run may not pass, and what to do."""
    said = [part.base_problem] if part.base_problem else []
    if facts.lost_fails:
        said.append(
            f"{_some(facts.lost_fails, 'case')} passed and then failed under this one run id, and "
            "only the pass was stored; give each job and each retry a run id of its own"
        )
    if part.regressed:
        said.append("; ".join(_of_regressions(part, facts)))
    if not query.allow_removed:
        if (lost := len(found.lost) + found.merged) > (gained := len(found.passing - found.kept)):
            said.append(
                f"{_some(lost, 'passing case')} removed, and {gained} new ones pass; "
                "put them back, or once that is reviewed, give --allow-removed"
            )
        if found.weakened:
            said.append(
                f"{_some(found.weakened, 'passing case')} changed what it expects; undo that, or "
                "once it is reviewed, give --allow-removed"
            )
    if said and found.has_newer_baseline:
        said[-1] += "; the baseline's commit is newer than this run's, so merge the main line first"
    if facts.is_unchecked and part.new_failing and not (part.compared or query.allow_new):
        said.append(
            f"nothing was compared, and {_some(len(part.new_failing), 'case')} failed; check the "
            "model's name and the main line's branch, or give --allow-new"
        )
    elif found.unchecked and not query.allow_new:
        said.append(
            f"{_some(len(found.unchecked), 'case')} failed that {min(found.unchecked.values())} "
            "passed, which is no baseline; check the model's name, the main line's branch and the "
            "commit's time, or give --allow-new"
        )
    if query.strict:
        strictly = {
            f"{_some(len(part.new_failing), 'new case')} failed; fix that": bool(part.new_failing),
            "a passing case was removed; put it back": found.removed_passing,
            "nothing was compared; run these cases on the main line first": not part.compared,
            "the run is partial; run all its cases": facts.is_partial,
            "a job that ran beside its peer sent nothing; run all jobs": bool(found.jobs_not_run),
        }
        said += [fault for fault, holds in strictly.items() if holds]
    least = query.min_pass_rate
    if least is not None and _is_under(part.passed / part.total, least):
        said.append(f"{part.passed} of {part.total} passed, which is under {least * 100:g}%")
    for name, share, least in (
        ("milestone", part.milestone, query.min_milestone),
        ("proven share", part.proven, query.min_proven),
    ):
        if least is not None and share is None:
            said.append(f"there is no {name} yet: no tool is known on the main line")
        elif least is not None and share is not None and _is_under(share, least):
            said.append(f"the {name} is {share * 100:.4g}%, under {least * 100:g}%")
    return [f"{part.repo}, {part.model}: {fault}" for fault in said]


def _of_regressions(part: Part, facts: Facts) -> Iterator[str]:
    bases = Counter(case.baseline.run_id for case in part.regressed if case.baseline)
    others = f" and {_some(len(bases) - 1, 'other run')}" * (len(bases) > 1)
    yield f"{_some(len(part.regressed), 'case')} regressed from {bases.most_common()[0][0]}{others}"
    yield "run again with --only to see why, and fix that"
    if facts.flaky:
        names = ", ".join(facts.flaky[:5]) + ", …" * (len(facts.flaky) > 5)
        yield f"confirmed flaky, which --ignore-flaky excuses: {names}"
    now, before = facts.runtimes
    if now and before and now != before:
        yield f"the baseline ran on {before} and this run on {now}, which may be the cause"


def remarks(part: Part, found: Changes) -> Iterator[str]:
    """What a verdict does not show."""
    if not part.compared:
        yield "nothing was compared"
    if found.not_run:
        yield f"{found.not_run} of the peer's {found.peer_cases} cases were not run"
    if found.jobs_not_run:
        yield f"{_some(len(found.jobs_not_run), 'job')} of the peer's run sent nothing"
    if found.age > FORTNIGHT:
        yield f"the baseline is {found.age // DAY} days old"


def verdict(
    query: GateQuery, parts: list[Part], said: Sequence[str], remarked: Sequence[Sequence[str]]
) -> GateVerdict:
    """`remarked` has each part's `remarks`."""
    reasons, total = list(said), sum(part.total for part in parts)
    if not total and not reasons:
        reasons.append(f"the run has no result{f' for {query.model}' if query.model else ''}")
    if query.expect is not None and total < query.expect:
        reasons.append(f"{query.expect} results were expected, and {total} arrived")
    notes = dict.fromkeys(
        remark + f" for {part.repo}, {part.model}" * any(remark not in each for each in remarked)
        for part, its in zip(parts, remarked, strict=True)
        for remark in its
    )
    headline = f"Gate {'FAILED' if reasons else 'passed'} for run {query.run}"
    headline += f"{';' if reasons else ', but'} {'; '.join(notes)}" * bool(notes)
    is_earned = all(part.compared for part in parts)
    return GateVerdict(
        passed=not reasons,
        verdict="failed" if reasons else "passed" if is_earned else "uncompared",
        run_id=query.run,
        headline=headline,
        reasons=reasons,
        parts=parts,
    )


def _some(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _is_under(value: float, least: float) -> bool:
    return value < least - 1e-12  # 57% is not quite 57 / 100 in binary.
