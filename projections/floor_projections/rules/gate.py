"""The CI gate's verdict: may this run be merged, and if not, why not?"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field

from floor_contract.event import Count, Name, Persona
from floor_projections.items import Case
from floor_projections.rules.baselines import Changes

Rate = Annotated[float, Meta(ge=0, le=1)]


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


class ChangedCase(Struct):
    """`position` is that of its first fail, or else its first result: in head if it ran there."""

    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    position: int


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
    regressed: list[ChangedCase]
    flaky: list[ChangedCase]  # regressed, but excused by `ignore_flaky`
    excused: list[ChangedCase]  # regressed, but excused by `net`
    fixed: list[ChangedCase]
    new_failing: list[ChangedCase]
    removed: list[ChangedCase]
    milestone: float | None = None
    proven: float | None = None


class GateVerdict(Struct, kw_only=True):
    passed: bool = field(name="pass")
    run_id: str
    headline: str
    reasons: list[str]
    parts: list[Part]


class Sorted(NamedTuple):
    """The cases that fail now and did not before, by what the gate makes of them."""

    regressed: set[Case]
    flaky: set[Case]
    excused: set[Case]
    new_failing: set[Case]


def sort_fails(found: Changes, flaky: set[Case], query: GateQuery) -> Sorted:
    renamed = found.new_failing if found.perhaps_renamed and not query.allow_removed else set()
    regressed = (found.regressed - flaky) | renamed
    # A flaky case's lucky pass is no more of a fix than its fail is a regression.
    excused = regressed if query.net and len(found.fixed - flaky) > len(regressed) else set()
    return Sorted(
        regressed - excused, found.regressed & flaky, excused, found.new_failing - renamed
    )


def faults(part: Part, found: Changes, query: GateQuery, lost_fails: int) -> list[str]:
    """Why this part of the run may not pass."""
    said = [part.base_problem] if part.base_problem else []
    if lost_fails:
        said.append(
            f"{_some(lost_fails, 'case')} passed and then failed under this one run id, and only "
            "the pass was stored; give each job and each retry a run id of its own"
        )
    if part.regressed:
        others = f" and {_some(len(part.bases) - 1, 'other run')}" if part.bases[1:] else ""
        source = f" from {part.base}{others}" if part.base else ""
        said.append(f"{_some(len(part.regressed), 'case')} regressed{source}")
        if found.perhaps_renamed and not query.allow_removed:
            said.append(
                "a passing case was removed while new ones fail, which may be a rename; "
                "if it is none, allow it with --allow-removed"
            )
    if query.strict:
        if part.new_failing:
            said.append(f"{_some(len(part.new_failing), 'new case')} failed")
        if found.removed_passing:
            said.append("a passing case was removed")
        if not part.compared:
            said.append("nothing was compared, since no case has a baseline")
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


def verdict(query: GateQuery, parts: list[Part], said: Sequence[str]) -> GateVerdict:
    reasons, total = list(said), sum(part.total for part in parts)
    if not total and not reasons:
        reasons.append(f"the run has no result{f' for {query.model}' if query.model else ''}")
    if query.expect is not None and total < query.expect:
        reasons.append(f"{query.expect} results were expected, and {total} arrived")
    headline = f"Gate {'FAILED' if reasons else 'passed'} for run {query.run}"
    if not reasons and (unchecked := [part for part in parts if not part.compared]):
        names = "; ".join(f"{part.repo}, {part.model}" for part in unchecked)
        headline += f", but nothing was compared{f' for {names}' if unchecked != parts else ''}"
    return GateVerdict(
        passed=not reasons, run_id=query.run, headline=headline, reasons=reasons, parts=parts
    )


def _some(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _is_under(value: float, least: float) -> bool:
    return value < least - 1e-12  # 57% is not quite 57 / 100 in binary.
