"""The operators `$date` and `$instant`.

A case's are first pinned to its clock, as `{$date: "2027-05-31", $zone: Europe/Berlin}`. That is
the form which is matched and hashed, so the same `$date` under another `now` expects another thing.
"""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from floor_suites.plugin.clock import Clock, in_zone, read_time


def is_time(value: Any) -> bool:
    return isinstance(value, dict) and ("$date" in value or "$instant" in value)


def pinned(expected: Any, clock: Clock) -> Any:
    """The expectation with its times worked out. Raises `ValueError` where one cannot be."""
    match expected:
        case {"$date": days}:
            return _day(days, clock.now)
        case {"$instant": written}:
            return _instant(datetime.fromisoformat(written.upper()), clock.zone)
        case dict():
            return {key: pinned(value, clock) for key, value in expected.items()}
        case list():
            return [pinned(item, clock) for item in expected]
    return expected


def _day(days: int, now: datetime | None) -> dict[str, str]:
    if now is None:
        raise ValueError("$date counts days from now; give now in the config or the case")
    try:
        return {"$date": str(now.date() + timedelta(days)), "$zone": str(now.tzinfo)}
    except OverflowError:
        raise ValueError(f"$date: {days} days from now is off the calendar") from None


def _instant(moment: datetime, zone: tzinfo | None) -> dict[str, str]:
    if zone:
        return {"$instant": in_zone(moment, zone).isoformat(), "$zone": str(zone)}
    if moment.tzinfo:
        return {"$instant": in_zone(moment, UTC).isoformat()}
    raise ValueError(
        f"$instant: {moment.isoformat()} has no offset; give it one, or give a timezone in the "
        "config or the case"
    )


def is_at(expected: dict[str, str], actual: Any) -> bool:
    """Whether a call's value is on a pinned day, or at a pinned moment."""
    given, zone = read_time(actual), _zone(expected.get("$zone"))
    if not isinstance(given, datetime):
        return given is not None and str(given) == expected.get("$date")
    try:
        if "$date" in expected:
            local = in_zone(given, zone) if zone and given.tzinfo else given
            return str(local.date()) == expected["$date"]
        moment = in_zone(given, zone) if zone and not given.tzinfo else given
    except ValueError:  # It names no one moment.
        return False
    return moment == datetime.fromisoformat(expected["$instant"])


def in_words(expected: dict[str, str]) -> str:
    if "$date" in expected:
        return f"the day {expected['$date']} in {expected['$zone']}"
    return f"the moment {expected['$instant']}"


def _zone(name: str | None) -> tzinfo | None:
    if name and name.startswith(("UTC+", "UTC-")):
        return datetime.strptime(name, "UTC%z").tzinfo
    return ZoneInfo(name) if name else None
