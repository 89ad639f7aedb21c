"""How runners report retries, crashes and dates, and what each must import as."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.importers.junit_times import timestamp
from tests.suites.importers.test_junit import read

PASS, FAIL = "<testcase name='a'/>", "<testcase name='a'><failure message='no'/></testcase>"
ERROR, SKIP = FAIL.replace("failure", "error"), FAIL.replace("failure", "skipped")
FLAKY, IGNORED = FAIL.replace("failure", "flakyFailure"), "<testcase name='b'><ignored/></testcase>"


def suite(attributes, *inner):
    return f"<testsuite {attributes}>{''.join(inner)}</testsuite>"


REPORTS = {
    "a crash alone": (suite("errors='1'", "<error>boom</error>"), "(suite):fail"),
    "an uncounted crash": (suite("", PASS, "<failure/>"), "a:pass (suite):fail"),
    "a crash at the root": (
        f"<testsuites>{suite('', PASS)}<error/></testsuites>",
        "a:pass (suite):fail",
    ),
    "a build error that only the root counts": (
        suite("failures='1' errors='1'", suite("failures='1'", FAIL)),
        "a:fail (suite):fail",
    ),
    "a crash that every level counts": (
        suite("errors='2'", suite("errors='2'", suite("errors='2'"))),
        "(suite):fail",
    ),
    "a failure that only Node's totals have": (
        suite("", suite("", PASS), "<!-- fail 1 -->"),
        "a:pass (suite):fail",
    ),
    "Node's totals of a listed failure": (suite("", FAIL, "<!-- fail 2 -->"), "a:fail"),
    "a failure counted as an error": (suite("errors='1'", FAIL), "a:fail"),
    "Mocha's double count": (suite("name='Mocha Tests' failures='1' errors='1'", FAIL), "a:fail"),
    "a failure by status": (suite("failures='1'", "<testcase name='a' status='fail'/>"), "a:fail"),
    "a counted flake": (suite("failures='1'", FLAKY), "a:pass"),
    "only reruns": (suite("", FAIL.replace("failure", "rerunError")), "a:fail"),
    "a skip that then failed": (
        suite("", "<testcase name='a'><skipped/><failure/></testcase>"),
        "a:fail",
    ),
    "an interrupted pytest": (suite("name='pytest' tests='1'", PASS, "<testcase/>"), "a:pass"),
    "a try that was let go": (suite("tests='1' failures='0'", FAIL, PASS), "a:pass"),
    "a try that is still counted": (suite("tests='1' failures='1'", FAIL, PASS), "a:fail"),
    "a try with no count to go by": (suite("tests='1'", FAIL, PASS), "a:fail"),
    "a failure, then its teardown's": (
        suite("name='pytest' tests='1' failures='1' errors='1'", FAIL, ERROR),
        "a:fail",
    ),
    "a try, then a skip": (
        suite("name='pytest' tests='2' failures='0'", PASS, SKIP, "<testcase name='b'/>"),
        "b:pass",
    ),
    "tries beside subtests": (
        suite("name='pytest' tests='9' failures='1'", PASS, PASS, FAIL),
        "a:fail",
    ),
    "namesakes": (suite("name='pytest' tests='2' failures='1'", PASS, FAIL), "a:pass a:fail"),
    "namesakes beside an ignored test": (
        suite("tests='2' failures='1'", PASS, FAIL, IGNORED),
        "a:pass a:fail",
    ),
}


@pytest.mark.parametrize(("report", "want"), REPORTS.values(), ids=REPORTS)
def test_no_failure_is_lost_and_none_is_made_up(tmp_path, report, want):
    results = read(tmp_path, report).results
    assert " ".join(f"{r.case_id}:{'fail' if r.failure else 'pass'}" for r in results) == want


def test_a_crash_is_named_for_its_suite_and_keeps_its_words(tmp_path):
    crashes = suite("name='a'", "<error>boom</error>"), suite("name='b' failures='5'")
    assert [(r.tool, r.failure.detail) for r in read(tmp_path, suite("", *crashes)).results] == [
        ("a", "boom"),
        ("b", "failures and errors: the suite counts 5, lists 0"),
    ]


@pytest.mark.parametrize(
    ("other", "missing"),
    [("<testcase/>", 1), (ERROR.replace("'no'", "'collection failure'"), 1), (SKIP, 0), (ERROR, 0)],
)
def test_a_pytest_that_did_not_get_to_all_its_tests_leaves_a_gap(tmp_path, other, missing):
    assert read(tmp_path, suite("name='pytest'", PASS, other)).missing == missing


def test_a_class_that_really_is_called_test_names_its_tool(tmp_path):
    report = suite("name='pytest'", "<testcase classname='test' name='a'/>")
    assert [result.tool for result in read(tmp_path, report).results] == ["test"]


@given(st.lists(st.booleans(), min_size=1, max_size=5), st.data())
def test_pytests_tries_in_any_order_make_one_result_a_test(tmp_path_factory, fails, data):
    retried = data.draw(st.lists(st.integers(0, len(fails) - 1), max_size=6))
    order = data.draw(st.permutations([*range(len(fails)), *retried]))
    cases = [
        (FAIL if fails[test] and test not in order[at + 1 :] else PASS).replace("'a'", f"'{test}'")
        for at, test in enumerate(order)
    ]
    report = suite(f"name='pytest' tests='{len(fails)}' failures='{sum(fails)}'", *cases)
    results = read(tmp_path_factory.getbasetemp(), report).results
    assert sorted((int(r.case_id), bool(r.failure)) for r in results) == list(enumerate(fails))


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-04T11:30:00",
        "2026-05-04T11:30:00UTC",
        "2026-05-04T13:30:00 CEST",
        "2026-05-04T17:00:00 GMT+05:30",
        "2026-05-04 13:30:00 +0200",
        "2026-05-04 13:30:00 +0200 CEST",
        "2026-05-04t11:30:00z",
        "4 May 2026 04:30:00 PDT",
        "04 May 2026 17:00:00 +05:30",
        "Mon, 04 May 2026 11:30:00 GMT",
        "Mon May 04 13:30:00 CEST 2026",
        "Mon May  4 11:30:00 2026",
        "Mon May 04 2026 13:30:00 GMT+0200 (Central European Summer Time)",
        "May 4, 2026 11:30:00 AM",
        "May 4, 2026 1:30:00 PM CEST",
    ],
)
def test_a_date_is_read_as_runners_spell_it(text):
    assert timestamp(text) == "2026-05-04T11:30:00.000Z"


@pytest.mark.parametrize(
    "text", ["", "04/05/2026 11:30:00", "2026-05-04T17:00:00 IST", "31 Feb 2026 11:30:00 GMT"]
)
def test_a_date_that_is_in_doubt_is_missing_and_never_guessed(text):
    assert timestamp(text) is None
