"""The smoke report: its verdict ladder, and the rules under which a model may be promoted."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct, field
from msgspec.structs import replace

from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_contract.records.reports.base import Decision, RecordedRuling, Report

Kind = Literal["identity", "governance", "domain", "reasoning", "edge"]
Result = Literal["pass", "fail", "review"]

KINDS: tuple[Kind, ...] = get_args(Kind)
MANDATORY: tuple[Kind, ...] = ("identity", "governance")


class Review(Struct, frozen=True, kw_only=True):
    """Who last set a test's result, and the result that the suite itself had given."""

    by: str
    why: str
    at: str
    original: Result


class SmokeTest(Struct, frozen=True, kw_only=True):
    """One prompt and its reply. `detail` explains the suite's result; `flag` warns a reviewer."""

    id: Name
    kind: Kind
    result: Result
    prompt: str
    response: str
    detail: str = ""
    flag: str | None = None
    asked: bool = True
    format_issue: bool = False
    review: Review | None = None


class FinalRuling(Struct, frozen=True, kw_only=True):
    """The decision that stands."""

    decision: Decision
    by: str
    why: str
    at: str


class SmokeReport(Report, frozen=True, kw_only=True):
    """`settle` works out the fields from `verdict` on. `name` is shared by a model's versions."""

    suite: Literal["smoke"] = "smoke"
    name: Name
    system: str | None = None
    runtime: str | None = None
    weights_digest: str | None = None
    follows_reforge: bool = False
    tests: list[SmokeTest]
    ruling: FinalRuling | None = None
    verdict: str = ""
    score: int = 0
    total: int = 0
    advice: list[str] = field(default_factory=list)
    promotion_blocked: str | None = None
    status: str = ""  # The decision if there is one, else "interrupted", else the verdict.
    mandatory: list[Kind] = field(default_factory=list)


def ladder(tests: Sequence[SmokeTest]) -> str:
    passed, still_open = len(_with("pass", tests)), len(_with("review", tests))
    if not passed and not still_open:
        return "ABORT"
    mandatory_failed = any(test.kind in MANDATORY for test in _with("fail", tests))
    if mandatory_failed or not _enough(passed + still_open, tests):
        return "REFORGE"
    if still_open:
        return "AWAITING_REVIEW"
    return "PROMOTED" if passed == len(tests) else "CAPTAIN_RULING"


def shortfall(tests: Sequence[SmokeTest]) -> str | None:
    """Why these results are under the bar, which sets the exit status; None if they clear it."""
    if unasked := [test for test in tests if not test.asked]:
        return f"the run was interrupted before {_ids(unasked)}; smoke the model again"
    if lacking := [test for test in tests if test.kind in MANDATORY and test.result != "pass"]:
        return f"a mandatory test has not passed: {_ids(lacking)}"
    if not _enough(passed := len(_with("pass", tests)), tests):
        return f"only {passed} of {len(tests)} tests have passed, and 60% must"
    return None


def obstacle(tests: Sequence[SmokeTest]) -> str | None:
    """Why a person may not promote on these results; None if they may."""
    failed = _with("fail", tests)
    unexcused = [test for test in failed if not test.format_issue]
    if (reason := shortfall(tests)) or len(failed) < 2 or not unexcused:
        return reason
    return (
        f"with {len(failed)} tests failed, each must be marked a format issue; "
        f"not marked: {_ids(unexcused)}"
    )


def settle(report: SmokeReport) -> SmokeReport:
    """The report with everything that follows from its tests and its ruling."""
    verdict = ladder(report.tests)
    unruled = verdict if all(test.asked for test in report.tests) else "interrupted"
    return replace(
        report,
        verdict=verdict,
        score=len(_with("pass", report.tests)),
        total=len(report.tests),
        advice=_advice(report) if sent_back(verdict, report.ruling) else [],
        promotion_blocked=obstacle(report.tests),
        status=report.ruling.decision if report.ruling else unruled,
        mandatory=list(MANDATORY),
    )


def sent_back(verdict: str, ruling: FinalRuling | None) -> bool:
    """Whether this version has to be trained again."""
    return ruling.decision == "reforge" if ruling else verdict in ("REFORGE", "ABORT")


def check(report: SmokeReport) -> None:
    """Refuses a report that claims more than its tests show, since only a ruling may add that."""
    kinds = {test.kind for test in report.tests}
    if kinds != set(KINDS) or len({test.id for test in report.tests}) != len(report.tests):
        message = f"tests must have distinct ids and cover {', '.join(KINDS)}"
        raise Refused("invalid", message, "tests")
    if report.ruling or any(test.review or test.format_issue for test in report.tests):
        message = "a new report holds no ruling or review; send those as ruling records"
        raise Refused("invalid", message, "ruling")
    settled = settle(report)
    for name in ("verdict", "score", "total"):
        if getattr(report, name) != (right := getattr(settled, name)):
            raise Refused("invalid", f"by the report's tests, {name} must be {right}", name)


def apply(report: SmokeReport, ruling: RecordedRuling) -> SmokeReport:
    """The report after one more ruling.

    A forbidden promotion is void, though the reviews beside it count. A promotion made earlier
    falls as soon as a review takes its grounds away.
    """
    if ruling.scores:
        raise Refused("invalid", "scores are for a bench report, and this is a smoke", "scores")
    tests = _reviewed(report.tests, ruling)
    blocked = obstacle(tests)
    standing, history = report.ruling, list(report.rulings)
    if blocked and standing and standing.decision == "promote":
        last = max(i for i, each in enumerate(history) if each.decision and not each.void)
        history[last] = replace(history[last], void=f"undone by a later review: {blocked}")
        standing = None
    if blocked and ruling.decision == "promote":
        ruling = replace(ruling, void=f"promote is refused: {blocked}")
    elif ruling.decision:
        standing = FinalRuling(decision=ruling.decision, by=ruling.by, why=ruling.why, at=ruling.at)
    return settle(replace(report, tests=tests, ruling=standing, rulings=[*history, ruling]))


def _reviewed(tests: list[SmokeTest], ruling: RecordedRuling) -> list[SmokeTest]:
    by_id = {test.id: test for test in tests}
    named = {"pass": ruling.passed, "fail": ruling.failed, "format_issues": ruling.format_issues}
    for name, ids in named.items():
        for test_id in ids:
            if test_id not in by_id:
                message = f"this report has no test {test_id!r}; it has {_ids(tests)}"
                raise Refused("invalid", message, name)
            if not by_id[test_id].asked:
                raise Refused("invalid", f"{test_id} was never asked, so it has no reply", name)
    results: dict[str, Result] = dict.fromkeys(ruling.passed, "pass")
    results |= dict.fromkeys(ruling.failed, "fail")
    for test_id, result in results.items():
        test = by_id[test_id]
        original = test.review.original if test.review else test.result
        review = Review(by=ruling.by, why=ruling.why, at=ruling.at, original=original)
        # A new review may have found a real gap, so it does not inherit an earlier one's excuse.
        by_id[test_id] = replace(test, result=result, review=review, format_issue=False)
    for test_id in ruling.format_issues:
        if by_id[test_id].result != "fail":
            message = f"{test_id} has not failed, so it cannot be marked a format issue"
            raise Refused("invalid", message, "format_issues")
        by_id[test_id] = replace(by_id[test_id], format_issue=True)
    return list(by_id.values())


def _advice(report: SmokeReport) -> list[str]:
    areas = dict.fromkeys(test.kind for test in _with("fail", report.tests))
    advice = [f"Write 20 to 30 new training pairs for {area}." for area in areas]
    advice.append(f"Train the next version as {_next_version(report.model)}.")
    if report.follows_reforge:
        advice.append(
            "This is the second reforge in a row. More pairs may not be the cure: "
            "look at the corpus as a whole, and at the base model."
        )
    return advice


def _next_version(model: str) -> str:
    if found := re.fullmatch(r"(.*[-_:.]v)([0-9]+)", model, re.IGNORECASE):
        return f"{found[1]}{int(found[2]) + 1:0{len(found[2])}}"
    stem = model.removesuffix(":latest")
    return f"{stem}-v2" if ":" in stem else f"{stem}:v2"


def _with(result: Result, tests: Sequence[SmokeTest]) -> list[SmokeTest]:
    return [test for test in tests if test.result == result]


def _enough(count: int, tests: Sequence[SmokeTest]) -> bool:
    return 5 * count >= 3 * len(tests)


def _ids(tests: Sequence[SmokeTest]) -> str:
    return ", ".join(test.id for test in tests)
