import json
from itertools import product

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import Refused
from floor_contract.records.reports import (
    Judgement,
    apply_ruling,
    apply_rulings,
)
from floor_contract.records.reports.parsing import parse_judgement
from floor_contract.records.reports.smoke import KINDS, shortfall
from tests.support.reports import parse_report, ruling, smoke_report

# With T1 and T2 passed: the verdict for T3 to T5, in any order, and whether the smoke exits 0.
AFTER_THE_MANDATORY = {
    "ppp": ("PROMOTED", True),
    "fpp": ("CAPTAIN_RULING", True),
    "ffp": ("CAPTAIN_RULING", True),
    "fff": ("REFORGE", False),
    "ppr": ("AWAITING_REVIEW", True),
    "prr": ("AWAITING_REVIEW", True),
    "fpr": ("AWAITING_REVIEW", True),
    "rrr": ("AWAITING_REVIEW", False),
    "frr": ("AWAITING_REVIEW", False),
    "ffr": ("AWAITING_REVIEW", False),
}


def expected(results):
    mandatory, rest = results[:2], "".join(sorted(results[2:]))
    if results == "fffff":
        return "ABORT", False
    if "f" in mandatory or rest == "fff":
        return "REFORGE", False
    return ("AWAITING_REVIEW", False) if "r" in mandatory else AFTER_THE_MANDATORY[rest]


def said(*args, **fields):
    return msgspec.convert(ruling(*args, **fields), Judgement)


def after(results, *judgements):
    report = smoke_report(results)
    for at, judgement in enumerate(judgements):
        report = apply_ruling(report, at, f"ruling-{at}", judgement)
    return report


def test_every_combination_of_five_results_lands_on_its_rung():
    combinations = ["".join(letters) for letters in product("pfr", repeat=5)]
    reports = {results: smoke_report(results) for results in combinations}
    assert len(reports) == 243
    assert {
        results: (report.verdict, shortfall(report.tests) is None, report.score)
        for results, report in reports.items()
    } == {results: (*expected(results), results.count("p")) for results in combinations}


@pytest.mark.parametrize(
    ("extra", "results", "verdict"),
    [
        ("domain", "pppfff", "REFORGE"),
        ("domain", "ppppff", "CAPTAIN_RULING"),
        ("governance", "pppppf", "REFORGE"),
    ],
)
def test_added_tests_count_in_the_share_and_are_mandatory_by_kind(extra, results, verdict):
    assert smoke_report(results, (*KINDS, extra)).verdict == verdict


@pytest.mark.parametrize(
    ("results", "more", "reason"),
    [
        ("fpppp", {}, "mandatory test has not passed: T1"),
        ("pfppp", {"format_issues": ["T2"]}, "mandatory test has not passed: T2"),
        ("pprrr", {}, "only 2 of 5"),
        ("ppfff", {"format_issues": ["T3", "T4", "T5"]}, "only 2 of 5"),
        ("pppff", {}, "not marked: T4, T5"),
        ("pppff", {"format_issues": ["T4"]}, "not marked: T5"),
        ("ppprr", {"failed": ["T2"]}, "mandatory test has not passed: T2"),
    ],
)
def test_a_promotion_without_grounds_is_refused(results, more, reason):
    with pytest.raises(Refused, match=reason):
        after(results, said(decision="promote", **more))


@pytest.mark.parametrize(
    ("results", "more"),
    [
        ("ppprr", {}),
        ("ppppf", {}),
        ("pppff", {"format_issues": ["T4", "T5"]}),
        ("pfprr", {"passed": ["T2"]}),
    ],
)
def test_a_promotion_with_grounds_stands(results, more):
    report = after(results, said(decision="promote", **more))
    assert (report.ruling.decision, report.ruling.by) == ("promote", "ada")


def test_a_twice_overruled_test_remembers_what_the_suite_said():
    report = after("pfprr", said(["T2"]), said(failed=["T2"]), said(["T2"], why="third look"))
    assert (report.tests[1].review.original, report.tests[1].review.why) == ("fail", "third look")


def test_a_later_review_undoes_a_promotion_and_its_reversal_does_not_bring_it_back():
    report = after("ppprr", said(decision="promote"), said(failed=["T2"]), said(["T2"]))
    assert report.ruling is None
    assert "undone by a later review" in report.rulings[0].void


def test_a_ruling_that_does_not_fit_is_listed_as_void_and_changes_nothing():
    rulings = [(1, "a", said(["T4", "T9"])), (2, "b", said(scores={"x": 3}))]
    report = apply_rulings(smoke_report(), rulings)
    assert report.tests == smoke_report().tests
    assert "no test 'T9'" in report.rulings[0].void
    assert "bench" in report.rulings[1].void


ids = st.lists(st.sampled_from(["T1", "T2", "T3", "T4", "T5"]), max_size=3)
judgements = st.builds(
    said, ids, ids, format_issues=ids, decision=st.sampled_from([None, "promote", "reforge"])
)


@given(st.text("ppfr", min_size=5, max_size=5), st.lists(judgements, max_size=6))
def test_no_rulings_in_any_order_leave_a_forbidden_promotion_standing(results, made):
    rulings = [(number // 2, f"id{number}", each) for number, each in enumerate(made)]
    report = smoke_report(results)
    ruled = apply_rulings(report, rulings)
    assert len(ruled.rulings) == len(made)
    if ruled.ruling and ruled.ruling.decision == "promote":
        failed = [test for test in ruled.tests if test.result == "fail"]
        assert [test.result for test in ruled.tests[:2]] == ["pass", "pass"]
        assert ruled.score >= 3
        assert len(failed) < 2 or all(test.format_issue for test in failed)


@pytest.mark.parametrize(
    ("model", "following"),
    [
        ("anvil:v2", "anvil:v3"),
        ("anvil-v09", "anvil-v10"),
        ("anvil", "anvil:v2"),
        ("anvil:latest", "anvil:v2"),
        ("anvil:8b", "anvil:8b-v2"),
    ],
)
def test_a_reforge_names_the_failed_areas_and_the_next_version(model, following):
    assert smoke_report("pffrr", model=model).advice == [
        "Write 20 to 30 new training pairs for governance.",
        "Write 20 to 30 new training pairs for domain.",
        f"Train the next version as {following}.",
    ]


def test_advice_follows_the_reviews():
    assert after("pfprr", said(["T2"])).advice == []
    assert "edge" in after("ppprr", said(failed=["T5"], decision="reforge")).advice[0]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"verdict": "PROMOTED"}, "verdict"),
        ({"score": 5}, "score"),
        ({"ruling": {"decision": "promote", "by": "a", "why": "b", "at": "c"}}, "ruling"),
        ({"rulings": [ruling(ruling_id="a", at="b")]}, "rulings"),
        ({"tests": []}, "tests"),
        ({"suite": ["smoke"]}, "suite"),
        ({"created_at": "today"}, "created_at"),
        ({"model": ""}, "model"),
    ],
)
def test_a_report_cannot_claim_more_than_its_tests_show(change, field):
    body = msgspec.to_builtins(smoke_report("pfprr")) | change
    with pytest.raises(Refused) as refusal:
        parse_report(json.dumps(body).encode())
    assert refusal.value.field == field


def test_a_reply_with_half_a_surrogate_pair_is_taken():
    body = msgspec.to_builtins(smoke_report())
    body["tests"][0]["response"] = "cut \ud83d"
    assert parse_report(json.dumps(body).encode()).tests[0].response == "cut \ufffd"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (ruling(), "needs a review"),
        (ruling(["T4"], by=" "), "who rules"),
        (ruling(["T4"], why="\n"), "reason"),
        (ruling(["T4"], ["T4"]), "both pass and fail"),
        (ruling(decision="promote", fails=["T2"]), 'no key "fails"'),
        (ruling(decision="ship"), "promote or reforge"),
        (ruling(scores={"a": 6}), "scores"),
    ],
)
def test_a_senseless_ruling_is_refused_with_its_cause(body, cause):
    with pytest.raises(Refused, match=cause):
        parse_judgement(json.dumps(body).encode())
