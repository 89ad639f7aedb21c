from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_contract.event_parsing import parse_event
from floor_emitter.lines import encode
from floor_suites.importers import junit
from floor_suites.importers.results import default_run_id, events

REPORT = """<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="größe" timestamp="2026-05-24T13:30:00+02:00">
    <testcase classname="Notes" name="creates" time="0.25"/>
    <testcase classname="Notes" name="creates" time="0.5"><error>Boom
  at line 2</error></testcase>
    <testcase name="classless"><flakyFailure message="once"/></testcase>
    <testcase classname="Notes" name="named" time="1">
      <properties>
        <property name="tool" value="notes.create"/>
        <property name="fail_category">text-leak</property>
      </properties>
      <failure message="prose beside the call">trace</failure>
      <system-out>noise</system-out>
    </testcase>
    <testcase name="later"><skipped/></testcase>
    <testcase name="off" status="notrun"/>
  </testsuite>
</testsuites>
"""
NOW = "2026-06-01T00:00:00Z"


def read(folder, content):
    path = folder / "report.xml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return junit.read([path], "repo", "model")[0]


def suite(*cases):
    return f"<testsuite name='s'>{''.join(cases)}</testsuite>"


def test_each_case_that_ran_is_one_event(tmp_path):
    run = read(tmp_path, REPORT)
    made = list(events(run, "run", NOW))
    fields = ("tool", "case_id", "trial", "outcome", "fail_sub_category", "latency_ms")
    assert [tuple(map(one.get, fields)) for one in made] == [
        ("Notes", "creates", None, "pass", None, 250),
        ("Notes", "creates", 2, "fail", "unknown-cause", 500),
        ("größe", "classless", None, "pass", None, 0),
        ("notes.create", "Notes.named", None, "fail", None, 1000),
    ]
    assert [one.get("latency_unmeasured") for one in made] == [None, None, True, None]
    assert made[1]["fail_detail"] == "Boom\n  at line 2"
    assert (made[3]["fail_category"], made[3]["fail_detail"]) == (
        "text-leak",
        "prose beside the call",
    )
    assert {(one["timestamp"], one["run_planned"]) for one in made} == {
        ("2026-05-24T11:30:00.000Z", 4)
    }
    assert run.skipped == 2


@pytest.mark.parametrize(
    "saved",
    [
        REPORT.encode("utf-8-sig"),
        REPORT.encode("utf-16"),
        REPORT.encode("utf-16-be"),
        REPORT.replace("\n", "\r\n").encode(),
        f"\n\n  {REPORT}\n\n".encode(),
        REPORT.replace("UTF-8", "UTF-16").encode(),
        REPORT.replace("UTF-8", "windows-1252").encode("cp1252"),
        REPORT.replace("<testsuites>", '<testsuites xmlns="urn:junit">').encode(),
        REPORT.replace("noise", "\x1b[31mred&#27;&#x1b;" * 30_000).encode(),
    ],
    ids=range(9),
)
def test_a_report_saved_another_way_is_the_same_run(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, REPORT)


def test_the_run_id_follows_the_content_and_not_the_names_or_order(tmp_path):
    first, second = tmp_path / "a.xml", tmp_path / "b.xml"

    def run_id(one, other, *paths):
        first.write_text(suite(f"<testcase name='{one}'/>"))
        second.write_text(suite(f"<testcase name='{other}'/>"))
        return default_run_id(junit.read(paths, "repo", "model")[0], None, None)

    # Pinned: with another id, every file that users have imported would count a second time.
    assert (
        run_id("x", "y", first, second)
        == run_id("y", "x", tmp_path, first)
        == "junit-698b5d1198afa7a7"
    )
    assert run_id("x", "z", tmp_path) != run_id("x", "y", tmp_path)


@pytest.mark.parametrize(
    ("time", "ms"),
    [
        ("1,234.5", 1_234_500),
        ("0,125", 125),
        ("1e-3", 1),
        ("1,234", None),
        ("NaN", None),
        ("-1", None),
    ],
)
def test_a_time_is_read_in_any_locale_or_else_is_unmeasured(tmp_path, time, ms):
    (result,) = read(tmp_path, suite(f"<testcase name='t' time='{time}'/>")).results
    assert result.latency_ms == ms


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (suite(), "holds no result"),
        (suite("<testcase name='t'><skipped/></testcase>"), "holds no result"),
        ("", "report.xml:1: not well-formed"),
        (REPORT[:200], "report.xml:5: not well-formed"),
        ("<project/>", "not a JUnit report"),
        ('<!DOCTYPE t [<!ENTITY a "b">]>' + suite("<testcase name='&a;'/>"), "never expanded"),
        (REPORT.encode("cp1252"), "save it as UTF-8"),
        (REPORT.replace("UTF-8", "zip"), "save it as UTF-8"),
    ],
    ids=range(8),
)
def test_a_file_that_gives_no_whole_result_is_an_error(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, content)


def test_other_xml_in_a_folder_is_left_out_and_said_to_be(tmp_path):
    (tmp_path / "pom.xml").write_text("<project/>")
    read(tmp_path, REPORT)
    run = junit.read([tmp_path], "repo", "model")[0]
    assert len(run.results) == 4
    assert "pom.xml: not a JUnit report" in run.notes[0]


names = st.builds(str.__add__, st.sampled_from(["", "x" * 3_000]), st.text(max_size=3))


@given(st.lists(st.tuples(names, names, st.booleans()), min_size=1, max_size=6))
def test_any_names_give_valid_events_that_are_all_distinct(tmp_path_factory, cases):
    written = [
        f"<testcase classname={quoteattr(owner)} name={quoteattr(name)}>"
        f"{f'<failure message={quoteattr(name)}/>' * fails}</testcase>"
        for owner, name, fails in cases
    ]
    run = read(tmp_path_factory.getbasetemp(), suite(*written))
    parsed = [parse_event(encode(one)) for one in events(run, "run", NOW)]
    assert len({one.identity for one in parsed}) == len(cases)
    assert [one.event.outcome == "fail" for one in parsed] == [fails for *_, fails in cases]
