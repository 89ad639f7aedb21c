"""Cases in another language, with relative dates, and between tools that look alike."""

import json
import re
from datetime import date
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.cases.checks import Wish, flaw
from floor_suites.cases.languages import Language
from floor_suites.files import read_data
from floor_suites.plugin.toolbox import make_offer
from floor_suites.runtimes import Tool
from tests.suites.cases.test_cases import FILE
from tests.support.scripted_model import ScriptedModel, call

DAY = {"type": "string", "format": "date"}
RANGE = {"properties": {"end": DAY, "start": DAY}, "required": ["end", "start"]}
HOURS = [
    {"tool": f"find_{side}time_users", "description": f"Find users who worked {amount} hours."}
    | {"parameters": RANGE, "cases": []}
    for side, amount in (("over", "more"), ("under", "fewer"))
]
GERMAN = Language("de")
STATES = {"open": "offen", "paid": "bezahlt", "not_paid": "nicht bezahlt"}
BILLS = make_offer(Tool("bills", "List bills", {"properties": {"state": {"enum": [*STATES]}}}))


def writer(asked):
    subject = re.findall("(?:Tool|Into German): (.*)", asked.prompt)[-1]
    side = "Überstunden" if "overtime" in subject else "Minusstunden"
    if "Into German" in asked.prompt:
        return f"Nutzer mit {side} finden"
    values = re.search("Values: (.*)", asked.prompt)
    values = json.loads(values[1]) if values else {}
    days = " bis ".join(values[key] for key in ("start", "end") if key in values)
    noise = "".join(Random(asked.seed).choices("bcdfg ", k=60))
    if "Language: German" not in asked.prompt:
        return f"Who has the {'overtime' if side[0] == 'Ü' else 'undertime'}, {days}? {noise}x"
    days = re.sub(r"(\d{4})-(..)-(..)", r"\3.\2.\1", days)
    return f"Wer hat {side}, {days}? {noise}x"


def write(command, script, *flags, config=None):
    with ScriptedModel(script) as model:
        flags = ("--writer", "big", "--endpoint", model.url, "--json", *flags)
        return command("cases", *flags, config=config or {"tools": HOURS})


@pytest.mark.parametrize("now", [{}, {"now": "2027-06-01T09:00", "timezone": "Europe/Berlin"}])
def test_a_tool_with_enough_english_cases_gets_german_ones_of_each_kind(command, now):
    config = {"tools": HOURS} | now
    assert write(command, writer, config=config).json["kept"] == 24
    assert write(command, writer, "--language", "de", config=config).json["kept"] == 24
    assert write(command, writer, "--language", "de", config=config).json["kept"] == 0
    cases = read_data(FILE)[-1]["cases"]
    kinds = [["de", "relative-date"]] * 2 + [["de", "look-alike"]] * 2 + [["de"]] * 8
    assert [case["tags"] for case in cases] == kinds
    start, end = (cases[0]["expected_tool_args"][key]["$date"] for key in ("start", "end"))
    assert (
        f"{GERMAN.relative_days()[start]} bis {GERMAN.relative_days()[end]}" in cases[0]["prompt"]
    )
    assert (start < end, "now" in cases[0]) == (True, not now)
    assert command("test", "--dry-run", "--json", "--only", "tag:de").json["planned"] == 24
    assert {f["rule"] for f in command("lint", "--json").json["findings"]} == {
        "look-alike", "dropped-keyword"
    }  # fmt: skip


def test_a_prompt_that_means_the_twin_or_is_english_is_not_kept(command):
    def swapped(asked):
        text = writer(asked)
        return text if "Into" in asked.prompt else text.replace("Über", "Minus")

    ended = write(command, swapped, "--language=de", "--only=over")
    assert ended.json["kept"] == 0
    assert "could mean a look-alike tool" in ended.json["dropped"]
    ended = write(command, "Show the overtime, please.", "--language=de", "--only=over")
    assert ended.json["dropped"] == {"in another language": 30}


def test_a_checker_is_told_the_time_that_a_relative_date_counts_from(command):
    def script(asked):
        if asked.model == "big":
            return writer(asked)
        said = Language().relative_days()
        days = re.search(", (.*) bis (.*)[?]", asked.prompt).groups()
        start, end = (f"2030-01-{16 + n}" for day in days for n in said if said[n] == day)
        return call("find_overtime_users", start=start, end=end)

    tool = {"tools": HOURS[:1]}
    assert write(command, script, "--checker=c", "--per-tool=1", config=tool).json["kept"] == 1


def test_a_language_is_named_by_its_code(command):
    assert "such as de" in write(command, writer, "--language", "German").err


@pytest.mark.parametrize(
    ("said", "values", "is_kept"),
    [
        ("vom 1. bis 5. Juni 2027", {"a": "2027-06-01", "b": "2027-06-05"}, True),
        ("vom 05.06.2027 bis 01.06.2027", {"a": "2027-06-01", "b": "2027-06-05"}, False),
        ("vom 1. Juni", {"a": "2027-06-01"}, False),
        ("vom 11. Juni 2027", {"a": "2027-06-01"}, False),
        ("vom 06.01.2027", {"a": "2027-06-01"}, False),
        ("vom 01/06/2027", {"a": "2027-06-01"}, False),
        ("vom 1.6.2027, 9 Uhr UTC", {"a": "2027-06-01T09:00:00Z"}, True),
        ("vom 1.6.2027, 9 Uhr", {"a": "2027-06-01T09:00:00Z"}, False),
        ("vom 1.6.2027, 19:00 UTC", {"a": "2027-06-01T09:00:00Z"}, False),
        ("vom 3. Juni 2027", {"a": "2027-06-03", "n": 3}, False),
        ("über 1.250,5 Euro", {"n": 1250.5}, True),
        ("über 2,5 Euro", {"n": 2.5}, True),
        ("über 12,5 Euro", {"n": 2.5}, False),
        ("über 2,5 Euro", {"n": 2}, False),
        ("über 2,5 Euro", {"n": 5}, False),
        ("für Benötigtes", {"who": "Ben"}, False),
        ("mit offenem Betrag", {"state": "open"}, True),
        ("im Status open", {"state": "open"}, True),
        ("als nicht bezahlte", {"state": "not_paid"}, True),
        ("als nicht bezahlte", {"state": "paid"}, False),
        ("von uns", {"state": "open"}, False),
    ],
)
def test_a_german_prompt_is_kept_only_if_it_carries_the_values(said, values, is_kept):
    wish = Wish(values, GERMAN, STATES, topics={"rechnung"})
    assert (flaw(f"Zeig die Rechnungen {said}.", wish, BILLS, []) is None) == is_kept


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [("Gestern", True), ("vorgestern", False), ("gestern und heute", False), ("neulich", False)],
)
def test_a_relative_day_must_be_the_only_one_named(said, is_kept):
    wish = Wish({"day": "gestern"}, GERMAN, days={"gestern": -1}, topics={"rechnung"})
    assert (flaw(f"Zeig die Rechnungen von {said}.", wish, BILLS, []) is None) == is_kept


@given(
    *[st.dates(date(2027, 1, 1), date(2027, 3, 1))] * 2, st.sampled_from(["%d.%m.%Y", "%d %b %Y"])
)
def test_a_spelt_date_carries_that_day_and_no_other(said, expected, form):
    wish = Wish({"day": str(expected)}, GERMAN)
    assert (flaw(f"Zeig die vom {said:{form}}.", wish, BILLS, []) is None) == (said == expected)
