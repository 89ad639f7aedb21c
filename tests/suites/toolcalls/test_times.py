"""The time that the model is told, and the operators `$date` and `$instant`."""

from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.plugin.clock import Clock
from floor_suites.plugin.config import load_config
from floor_suites.plugin.matching import differences
from floor_suites.plugin.times import pinned
from tests.suites.plugin.configs import cable
from tests.support.scripted_model import call

BERLIN = {"now": "2027-06-01T00:30", "timezone": "Europe/Berlin"}
NINE = {"$instant": "2027-06-01T09:00"}


def booking(when, schema=None, **case):
    parameters = {"type": "object", "properties": {"when": schema or {"type": "string"}}}
    return {"tools": cable(parameters, expected_tool_args={"when": when}, **case)}


@pytest.mark.parametrize(
    ("expected", "actual", "fits"),
    [
        ({"$date": -1}, "2027-05-31", True),
        ({"$date": -1}, "2027-05-31T23:59", True),
        ({"$date": -1}, "2027-05-30T22:00:00Z", True),
        ({"$date": -1}, "2027-05-31T22:00:00Z", False),
        ({"$date": -1}, "2027-05-30", False),
        ({"$date": -1}, "2027-05-31 or so", False),
        ({"$date": -1}, "0001-01-01T00:00+14:00", False),
        ({"$date": -1}, 20270531, False),
        (NINE, "2027-06-01t07:00:00.000z", True),
        (NINE, "2027-06-01 09:00", True),
        (NINE, "20270601T0300-0400", True),
        (NINE, "2027-06-01T09:00:00Z", False),
        (NINE, "2027-06-01T09:00:00.5", False),
        (NINE, "2027-06-01+09:00", False),
        ({"$instant": "2027-06-01T00:00"}, "2027-06-01", False),
        ({"$instant": "2027-10-31T02:30+02:00"}, "2027-10-31T02:30", False),
        ({"$instant": "2027-10-31T02:30+01:00"}, "2027-10-31T01:30Z", True),
    ],
)
def test_a_time_matches_by_what_it_means(expected, actual, fits):
    clock = Clock.at(datetime.fromisoformat(BERLIN["now"]), ZoneInfo("Europe/Berlin"))
    assert (not any(differences(pinned(expected, clock), actual, False))) == fits


@given(st.integers(0, 2_000_000_000), st.integers(-720, 840), st.integers(-1, 1))
def test_an_instant_matches_under_any_offset_and_no_other_second_does(seconds, minutes, off):
    moment = datetime.fromtimestamp(seconds, UTC)
    expected = pinned({"$instant": moment.isoformat()}, Clock.at(None, ZoneInfo("Europe/Berlin")))
    spelt = (moment + timedelta(seconds=off)).astimezone(timezone(timedelta(minutes=minutes)))
    assert any(differences(expected, spelt.isoformat(), False)) == bool(off)


def test_the_model_is_told_the_cases_own_time_last(run_test):
    config = booking({"$date": 0}, now="2027-06-04T22:30Z") | BERLIN | {"personas": {"any": "Hi."}}
    ran = run_test(config, call("cable_size", when="2027-06-05"))
    assert ran.event["outcome"] == "pass"
    assert ran.asked[0].system == (
        "Hi.\n\nThe current date and time is Saturday, 2027-06-05T00:30:00+02:00. "
        "The user's time zone is Europe/Berlin."
    )


def test_without_a_timezone_the_offset_of_now_stands_in(run_test):
    config = booking(NINE, now="2027-06-01T08:00-03:30")
    assert run_test(config, call("cable_size", when="2027-06-01T09:00")).status == 0
    assert run_test(config, call("cable_size", when="2027-06-01T12:30Z")).status == 0


@pytest.mark.parametrize(
    "now",
    ["2027-06-01", "2027-06-01 00:00", "!!timestamp 2027-06-01", "!!timestamp 2027-06-01 00:00:00"],
)
def test_now_is_read_however_yaml_hands_it_over(tmp_path, now):
    (path := Path(tmp_path, "c.yaml")).write_text(f"now: {now}\ntools: []")
    assert load_config(path).now.isoformat() == "2027-06-01T00:00:00"


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (booking({"$date": 1}), "give now"),
        (booking({"$date": "2027-06-01"}) | BERLIN, "whole days"),
        (booking({"$date": 10**12}) | BERLIN, "off the calendar"),
        (booking(NINE), "give a timezone"),
        (booking({"$instant": "2027-06-01"}) | BERLIN, "$instant takes a time"),
        (booking({"$instant": "2027-03-28T02:30"}) | BERLIN, "does not exist in Europe/Berlin"),
        (booking({"$instant": "2027-10-31T02:30"}) | BERLIN, "exists twice in Europe/Berlin"),
        (booking("x", now="2027-03-28T02:30") | BERLIN, "now: 2027-03-28T02:30:00 does not exist"),
        (booking("x", now="today"), "must be a fixed time"),
        (booking("x", timezone="Europe/Berlim"), "did you mean Europe/Berlin?"),
        (booking(NINE, {"format": "date"}) | BERLIN, "cannot pass"),
        (booking({"$date": 0}, {"type": "integer"}) | BERLIN, "cannot pass"),
        (booking({"$date": 0}, {"enum": ["today"]}) | BERLIN, "cannot pass"),
    ],
)
def test_a_time_that_cannot_be_met_is_the_configs_error(run_test, config, said):
    ran = run_test(config)
    assert (ran.status, ran.asked) == (2, [])
    assert said in ran.err


def test_a_day_may_be_expected_of_an_argument_that_takes_a_time(run_test):
    config = booking({"$date": 1}, {"format": "date-time"}) | BERLIN
    assert run_test(config, call("cable_size", when="2027-06-02T10:00:00+02:00")).status == 0


def test_a_case_expects_another_thing_only_when_its_day_moves(run_test):
    first, later, next_day = (
        run_test(booking({"$date": 1}) | BERLIN | {"now": now}).event
        for now in ("2027-06-01T09:00", "2027-06-01T17:00", "2027-06-02T09:00")
    )
    assert first["expect_hash"] == later["expect_hash"] != next_day["expect_hash"]
    assert first["prompt_hash"] == next_day["prompt_hash"]
