"""Look-alike names, dates, and the cause of a tool's being thin."""

import json
from pathlib import Path

import pytest

from tests.suites.lint.test_lint import plugin, tool
from tests.suites.plugin.configs import entry, serve


def findings(command, rule, *tools, config=None):
    Path("tools.json").write_text(json.dumps(tools))
    flags = ["--tools", "tools.json"] if tools else []
    found = command("lint", "--json", *flags, config=config).json["findings"]
    return [each for each in found if each["rule"] == rule]


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("overtime", "undertime", True),
        ("active", "inactive", True),
        ("billable", "non_billable", True),
        ("daily", "weekly", True),
        ("admin", "admins", True),
        ("overtime", "remote", False),
    ],
)
def test_names_that_differ_in_a_small_part_look_alike(command, one, other, is_alike):
    tools = [
        tool(f"find_{one}_users", f"Find {one} team members who logged more hours than agreed."),
        tool(f"find_{other}_users", "Listet Mitarbeiter, denen Stunden fehlen."),
    ]
    assert len(findings(command, "look-alike", *tools)) == is_alike


@pytest.mark.parametrize(
    ("name", "schema", "is_found"),
    [
        ("startDate", {}, True),
        ("start_time", {}, True),
        ("since", {"description": "An ISO 8601 timestamp."}, True),
        ("date", {"type": None, "anyOf": [{"type": "string"}, {"type": "null"}]}, True),
        ("date", {"format": "date"}, False),
        ("date", {"pattern": "^[0-9-]+$"}, False),
        ("date", {"type": "integer"}, False),
        ("update", {}, False),
        ("query", {"description": "Words, or since:YYYY-MM-DD."}, False),
        ("date_format", {}, False),
        ("after", {"description": "A cursor."}, False),
        ("start_time", {"description": "As HH:MM."}, False),
    ],
)
def test_a_date_with_no_format_is_found(command, name, schema, is_found):
    schema = {key: value for key, value in ({"type": "string"} | schema).items() if value}
    found = findings(command, "no-format", tool(**{name: schema}))
    assert [each["path"] for each in found] == [name] * is_found


NOW = {"now": "2027-06-02T09:00"}
SPELLINGS = [
    "2027-06-01", "June 1st, 2027", "the 1st of June 2027", "1 Jun 2027", "6/1/2027", "01/06/27",
    "1. Juni 2027", "1.6.27", "01.06.2027", "vom 1. bis 5. Juni 2027", "June 1-5, 2027",
    "June 2027", "am ersten Juni 2027", "the first of June 2027",
]  # fmt: skip


@pytest.mark.parametrize(
    ("case", "is_told"),
    [
        *(({"prompt": f"Hours: {said}."}, True) for said in SPELLINGS),
        ({"prompt": "My hours"}, False),
        ({"prompt": "My hours"} | NOW, False),
        ({"prompt": "Monday, 11 June 2027"}, False),
        ({"prompt": "The twenty-first of June 2027"}, False),
        ({"prompt": "Am 1. Juni"}, False),
        ({"prompt": "Am 1. Juni"} | NOW, True),
        ({"prompt": "Yesterday"}, False),
        ({"prompt": "Gestern"} | NOW, True),
        ({"prompt": "Tomorrow"} | NOW, False),
        ({"prompt": "Letzten Dienstag"} | NOW, True),
        ({"prompt": "And Ben?", "history": [{"role": "user", "content": "Ann, 1.6.2027"}]}, True),
        ({"prompt": "Yesterday", "expected_tool_args": {"code": {"$date": -1}}} | NOW, True),
        ({"prompt": "My hours", "expected_tool_args": {"code": {"$date": -1}}} | NOW, False),
        ({"expected_tool_args": {"code": {"$instant": "2027-06-01T09:00Z"}}}, False),
    ],
    ids=str,
)
def test_a_date_that_nothing_tells_the_model_is_unanswerable(command, case, is_told):
    config = plugin({"expected_tool_args": {"code": "2027-06-01"}} | case)
    assert len(findings(command, "unanswerable", config=config)) == (not is_told)


def test_a_persona_can_tell_what_day_it_is(command):
    case = {"prompt": "Yesterday", "expected_tool_args": {"code": "2027-06-01"}}
    config = plugin(case, personas={"any": "Today is 2 June 2027."})
    assert not findings(command, "unanswerable", config=config)


def test_the_advice_for_a_thin_tool_fits_its_cause(command):
    def fixes(*names, **more):
        config = {"tools": [entry(name) for name in names]} | more
        return [each["fix"].split()[:3] for each in findings(command, "thin", config=config)]

    assert fixes("a", "b") == [["add", "cases", "in"]] * 2
    assert fixes("a", **serve({"a": {}, "b": {}})) == [
        ["list", "the", "server's"], ["list", "it", "under"]
    ]  # fmt: skip
    cut = fixes("x.a", "x.b", "y.c", toolCountPolicy={"maxToolsPerRun": 2})
    assert cut[1:] == [["add", "cases", "in"], ["change", "toolCountPolicy", "so"]]
