import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.records.reports.probe import ProbeReport, ProbeTest, ProbeTurn
from floor_suites.files import load, validate
from floor_suites.probe.checks import Checks, problems
from floor_suites.probe.probe_file import ProbeFile
from floor_suites.probe.replay import fill
from floor_suites.probe.self_report import disagreements
from floor_suites.probe.suite import filled


@pytest.mark.parametrize(
    ("checks", "good", "bad"),
    [
        ({"lines": ["a", "b"]}, "a \t\r\nb\n\n", [" a\nb", "\na\nb", "a\n\nb", "a\nB", "a\u2028b"]),
        ({"first_line": "a"}, "a\nb", ["", "ab", "\na", "**a**"]),
        ({"last_line": "b"}, "a\nb\n", ["", "b\na", "a b"]),
        ({"line_count": 2}, "a\nb\n", ["a", "a\n\nb"]),
        ({"matches": ["^a$", "b"]}, "b\na", ["a", "ab"]),
        ({"matches": r"a\sb"}, "a b", ["a\nb"]),
        ({"absent": ["^RX"]}, "no RX", ["a\nRX: 1"]),
        ({"matches_across": r"^a\nb$"}, "x\na \nb", ["a\nx\nb"]),
        ({"absent_across": r"a\nb"}, "a b", ["a\nb"]),
        ({"empty": True}, " \n", ["."]),
        ({"empty": False}, ".", [" \n"]),
    ],
)
def test_each_check_forgives_trailing_white_space_and_nothing_else(checks, good, bad):
    assert [reply for reply in [good, *bad] if any(problems(Checks(**checks), reply))] == bad


def test_a_reply_that_was_cut_off_proves_its_start_but_not_an_absence():
    assert not any(problems(Checks(first_line="a"), "a\nb", cut_off=True))
    assert "cut off" in next(problems(Checks(absent=["x"]), "a\nb", cut_off=True))


@pytest.mark.parametrize("checks", [{"first_line": "MODE: MID"}, {"matches": "^MODE: MID$"}])
def test_a_line_that_was_cut_off_is_not_taken_for_a_whole_one(checks):
    assert any(problems(Checks(**checks), "MODE: MID", cut_off=True))
    assert not any(problems(Checks(**checks), "MODE: MID\n", cut_off=True))


def test_a_bare_number_is_the_text_that_it_looks_like(tmp_path):
    (tmp_path / "checks.yaml").write_text("{lines: 1.10, matches: 42}")
    assert load(tmp_path / "checks.yaml", Checks) == Checks(lines=["1.10"], matches=["42"])


@pytest.mark.parametrize(
    ("say", "sent"),
    [
        ("{{c}}", "a\n\\1 {{c}}\nz"),
        ("{{ c | fenced }}", "```\na\n\\1 {{c}}\nz\n```"),
        ("{{c|indented}}", "  a\n  \\1 {{c}}\n  z"),
        ("{{c|cut}}", "a\n\\1 {{c}}"),
        ("{{c|changed}}", "a\n\\1 {{c}} (changed)\nz"),
        ("\\{{c}}", "{{c}}"),
    ],
)
def test_a_capture_is_said_again_as_text(say, sent):
    assert fill(say, {"c": "a\n\\1 {{c}}\nz"}) == sent


@given(st.text().map(str.rstrip).filter(bool), st.sampled_from(["fenced", "cut", "changed"]))
def test_tampering_always_changes_a_capture(reply, way):
    assert fill(f"{{{{c|{way}}}}}", {"c": reply}).split() != reply.split()


CHECKED = {"say": "a", "lines": ["b"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"turns": [{"say": "a"}]}, "could never fail"),
        ({"turns": [{"say": "a", "absent": []}]}, "could never fail"),
        ({"turns": [{"say": "a", "frist_line": "b"}]}, 'did you mean "first_line"'),
        ({"turns": [{"say": "a", "matches": ["("]}]}, "no regular expression"),
        ({"turns": [CHECKED | {"say": "{{c}}", "capture": "c"}]}, "no earlier turn captures c"),
        ({"turns": [{"say": "a", "capture": "c"}, CHECKED | {"say": "{{c|bent}}"}]}, "fenced"),
        ({"setup": "nowhere"}, 'no setup "nowhere"'),
        ({"id": "T1"}, "2 tests have the id T1"),
        ({"turns": [CHECKED | {"files": {"a": {"tried": "read"}}}]}, "needs the test's `files`"),
        ({"files": {"a": "{{other}}"}}, "only the capture `spec`"),
        ({"files": {"a": "", "./a": ""}}, "names /project/a twice"),
        ({"files": {"a": "", "a/b": ""}}, "end it with a slash"),
        ({"files": {"a/": "text"}}, "cannot have a text"),
        ({"files": {}, "turns": [CHECKED | {"files": {"a": {}}}]}, "checks nothing"),
        ({"files": {}, "turns": [CHECKED | {"files": {"/x/": {"not_tried": "read"}}}]}, "outside"),
        ({"stands_for": "a host"}, "needs `files`"),
        ({"upload": {"empty": True}}, "spec_as: upload"),
    ],
)
def test_a_faulty_file_is_refused_as_it_loads(change, cause):
    test = {"id": "T1", "expected": "b", "turns": [CHECKED]}
    with pytest.raises(BadInput, match=cause):
        validate({"name": "a", "tests": [test, test | {"id": "T2"} | change]}, ProbeFile, "probe")


def test_a_self_report_is_matched_by_whole_id():
    measured = {"T1": "FAIL", "T10": "PASS", "T2": "SKIP", "T3": "PASS"}
    tests = [ProbeTest(id=name, expected="x", result=result) for name, result in measured.items()]
    reply = "- **T10**: no FAIL - PASS\nT1: x - PASS\nT2: x - SKIP; required: y"
    found = [(each.id, each.claimed) for each in disagreements(reply, tests)]
    assert found == [("T1", "PASS"), ("T3", None)]


def test_long_replies_are_cut_until_the_report_fits():
    turns = [ProbeTurn(say="a", reply="é" * 100_000)] * 20
    blank = ProbeReport(
        name="a", model="m", verdict="", planned=1, passed=0, failed=0, skipped=0, tests=[]
    )
    report = filled(blank, [ProbeTest(id="T1", expected="x", result="PASS", turns=turns)], None)
    assert len(json.dumps(msgspec.to_builtins(report))) <= MAX_RECORD_BYTES
    assert report.tests[0].turns[0].reply.endswith("(cut to fit the report)")
