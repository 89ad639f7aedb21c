"""Which tests a JUnit file holds and how each ended, whichever runner wrote it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from floor_contract.limits import MAX_FAIL_DETAIL
from floor_suites.files.xml_file import parse_xml
from floor_suites.importers.junit_times import latency

_SUITES = ("testsuites", "testsuite")
_FAILURES = ("failure", "error")
# Surefire's other tries of a test: one that never passed, and one that did in the end.
_RERUNS, _FLAKES = ("rerunFailure", "rerunError"), ("flakyFailure", "flakyError")
_PROPERTIES = (
    "tool",
    "case_id",
    "fail_category",
    "case_source",
    "expect",
    "run_scope",
    "tools_in_context",
    "called_tool",
    "prompt_hash",
    "expect_hash",
    "outcome_raw",
)
_NOT_RUN = {"notrun", "disabled", "skipped", "suppressed", "ignored", "pending"}
_CUT_SHORT = {"interrupted", "cancelled", "aborted"}
_JEST_SUITE = {"name", "errors", "failures", "skipped", "timestamp", "time", "tests"}


class NotJUnit(Exception):
    """Its argument is the root's tag."""


@dataclass(slots=True, eq=False)
class JUnitSuite:
    attributes: dict[str, str]
    parent: "JUnitSuite | None"
    properties: dict[str, str] = field(default_factory=dict)
    listed_failures: int = 0  # At any depth, every try included.
    maybe_todo: int = 0  # How many tests were skipped since some of them, not all, are todos.

    @property
    def name(self) -> str:
        return self.attributes.get("name", "").strip()


@dataclass(slots=True, eq=False)
class JUnitCase:
    attributes: dict[str, str]
    suite: JUnitSuite
    properties: dict[str, str] = field(default_factory=dict)
    failure: str | None = None
    skipped: bool = False
    is_todo: bool = False
    is_unmeasured: bool = False  # It was to run, and gave no answer.
    listed_failures: int = 0

    @property
    def names(self) -> tuple[str, str]:
        """Its class name and its own."""
        return self.attributes.get("classname", "").strip(), self.attributes.get("name", "").strip()

    @property
    def has_failed(self) -> bool:
        return self.failure is not None and not self.is_todo

    @property
    def is_named(self) -> bool:
        """An interrupted pytest leaves a test case with no name for the test that it was in."""
        return "name" in self.attributes or "classname" in self.attributes

    @property
    def has_run(self) -> bool:
        return self.has_failed or (self.is_named and not self.skipped)

    @property
    def leaves_a_gap(self) -> bool:
        """Whether it shows that tests were to run and did not."""
        if self.has_run:
            return self.failure == "collection failure"  # pytest could not load a file.
        return self.is_unmeasured or not self.is_named


def read_report(path: Path) -> tuple[list[JUnitSuite], list[JUnitCase]]:
    """The suites, each before those in it, and one case for each test, in the file's order.

    A failure outside any test is a case too.
    """
    report = _Report()
    parse_xml(path, report)
    if report.node_failed and not any(case.has_failed for case in report.cases):
        report.add_failure(
            report.suites[0], "the report's summary counts a failure that no test has"
        )
    return report.suites, [case for case in report.cases if case not in report.other_tries]


class _Report:
    """Gathers the test cases as the parser goes by, and keeps none of their captured output."""

    def __init__(self) -> None:
        self.suites: list[JUnitSuite] = []
        self.cases: list[JUnitCase] = []
        self.other_tries: set[JUnitCase] = set()
        self.node_failed = False
        self._listed: dict[JUnitSuite, list[JUnitCase]] = {}
        self._open: list[tuple[str, JUnitSuite | JUnitCase]] = []  # Each tag, and whose it is.
        self._text: str | None = None  # Not None while an element's text is wanted.
        self._property = ""

    def add_failure(self, suite: JUnitSuite, detail: str) -> JUnitCase:
        self.cases.append(case := JUnitCase({"name": "(suite)"}, suite, failure=detail))
        return case

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        parent, owner = self._open[-1] if self._open else (None, None)
        suite = owner.suite if isinstance(owner, JUnitCase) else owner
        if tag in _SUITES:
            self.suites.append(owner := JUnitSuite(attributes, suite))
        elif owner is None or suite is None:
            raise NotJUnit(tag)
        elif tag == "testcase":
            states = {attributes.get(key, "").lower() for key in ("status", "result")}
            owner = JUnitCase(attributes, suite, is_unmeasured=bool(states & _CUT_SHORT))
            owner.skipped = owner.is_unmeasured or bool(states & _NOT_RUN)
            if states & {"fail", "failed", "error"}:
                owner.failure = ""
            self.cases.append(owner)
            self._listed.setdefault(suite, []).append(owner)
        elif tag == "property" and attributes.get("name") in _PROPERTIES:
            self._property, self._text = attributes["name"], attributes.get("value", "")
        elif parent in _SUITES and tag in _FAILURES:
            suite.listed_failures += 1
            self._start_in_case(owner := self.add_failure(suite, ""), tag, attributes)
        elif parent == "testcase" and isinstance(owner, JUnitCase):
            self._start_in_case(owner, tag, attributes)
        self._open.append((tag, owner))

    def _start_in_case(self, case: JUnitCase, tag: str, attributes: dict[str, str]) -> None:
        case.skipped |= tag in _NOT_RUN
        case.is_todo |= tag == "skipped" and attributes.get("type") == "todo"
        case.is_unmeasured |= attributes.get("message", "").startswith("not measured: ")
        case.listed_failures += tag in (*_FAILURES, *_RERUNS, *_FLAKES)
        if (tag in _FAILURES and not case.failure) or (tag in _RERUNS and case.failure is None):
            case.failure = attributes.get("message", "").strip()
            self._text = None if case.failure else ""

    def data(self, text: str) -> None:
        if self._text is not None and len(self._text) <= 4 * MAX_FAIL_DETAIL:
            self._text = (self._text + text).lstrip()

    def comment(self, text: str) -> None:
        """Node's totals are comments, and all that it tells of a test whose subtests passed."""
        self.node_failed |= bool(re.fullmatch(r" (fail|cancelled) [1-9]\d* ", text))

    def end(self, _: str) -> None:
        tag, owner = self._open.pop()
        if isinstance(owner, JUnitSuite) and tag in _SUITES:
            self._end_suite(owner)
        elif isinstance(owner, JUnitCase) and tag == "testcase":
            owner.suite.listed_failures += owner.listed_failures or owner.has_failed
        elif self._text is not None:
            text, self._text = self._text[: 4 * MAX_FAIL_DETAIL].strip(), None
            if tag == "property":
                owner.properties[self._property] = text
            elif isinstance(owner, JUnitCase):
                owner.failure = text

    def _end_suite(self, suite: JUnitSuite) -> None:
        cases = self._listed.pop(suite, [])
        if _is_jests(suite):
            _skip_jests_todos(suite, cases)
        else:
            self.other_tries |= _other_tries(suite, cases)
        counted, listed = _counted_failures(suite), suite.listed_failures
        if counted > listed:
            self.add_failure(
                suite, f"failures and errors: the suite counts {counted}, lists {listed}"
            )
        if suite.parent:
            suite.parent.listed_failures += max(counted, listed)


def _is_jests(suite: JUnitSuite) -> bool:
    """The root's name can be configured, but not the attributes of a suite."""
    if suite.parent is None or suite.name == "pytest":
        return False
    return suite.parent.name == "jest tests" or suite.attributes.keys() == _JEST_SUITE


def _skip_jests_todos(suite: JUnitSuite, cases: list[JUnitCase]) -> None:
    """jest-junit lists a todo as a pass that took no time, but leaves it out of `tests`."""
    passes = [case for case in cases if case.has_run and not case.has_failed]
    counted = _count(suite, "tests") - _count(suite, "failures") - _count(suite, "skipped")
    if "tests" not in suite.attributes or (todos := len(passes) - max(counted, 0)) <= 0:
        return
    instant = [case for case in passes if not latency(case.attributes.get("time", ""))]
    suspects = instant if len(instant) >= todos else passes
    suite.maybe_todo = len(suspects) if len(suspects) > todos else 0
    for case in suspects:
        case.skipped = True


def _other_tries(suite: JUnitSuite, cases: list[JUnitCase]) -> set[JUnitCase]:
    """The cases that are not their test's result. Only the suite's own count of tests tells the
    tries of one test from tests that share a name."""
    final = {case.names: case for case in cases}
    tests = _count(suite, "tests")
    # pytest counts subtests too, but gives no two tests one name. TestNG leaves out ignored tests.
    counts_names = tests == len(final) != sum(case.has_run for case in cases)
    if tests in (0, len(cases)) or not (counts_names or suite.name == "pytest"):
        return set()
    # A failure gives way to a later try only if the suite's own figures have let it go.
    is_counted = _counted_failures(suite) > sum(case.has_failed for case in final.values())
    if is_counted or "failures" not in suite.attributes:
        final |= {case.names: case for case in reversed(cases) if case.has_failed}
    return set(cases) - set(final.values())


def _counted_failures(suite: JUnitSuite) -> int:
    counts = _count(suite, "failures"), _count(suite, "errors")
    # Older releases of Mocha count each failure under both names.
    return max(counts) if suite.name == "Mocha Tests" else sum(counts)


def _count(suite: JUnitSuite, name: str) -> int:
    digits = re.match(r"\s*(\d{1,18})", suite.attributes.get(name, ""))
    return int(digits[1]) if digits else 0
