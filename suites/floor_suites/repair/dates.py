"""Reads a date, or a date and a time, that has just one reading."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import arrow

from floor_suites.plugin.clock import in_zone
from floor_suites.repair.settings import Rule

_RELATIVE = {
    **dict.fromkeys(("today", "heute"), 0),
    **dict.fromkeys(("tomorrow", "morgen"), 1),
    **dict.fromkeys(("day after tomorrow", "the day after tomorrow", "übermorgen"), 2),
}
# arrow finds a date within any text, so these say what the whole of one looks like.
_DAYS = {
    r"(\d{4})-(\d\d)-(\d\d)": ["YYYY MM DD"],
    r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})": ["D M YYYY"],
    r"(\d\d?)(?:\.|st|nd|rd|th)? (?:of )?([a-zä]+)\.?,? (\d{4})": ["D MMMM YYYY", "D MMM YYYY"],
    r"([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})": ["MMMM D YYYY", "MMM D YYYY"],
}
_DAY_AND_TIME = re.compile(
    r"(?P<day>.+?)(?:(?P<t>t)|,? (?:at |um )?)"
    r"(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
    r"(?: ?(?P<word>am|pm|uhr))?(?: ?(?P<offset>z|[+-]\d\d:?[0-5]\d))?"
)
_LONGEST = 100

Reading = tuple[str, list[Rule]]


def as_date(text: str, today: date) -> Reading | None:
    day, rule = _day(_plain(text), today)
    return (day.isoformat(), [rule]) if day else None


def as_date_time(text: str, today: date, zone: ZoneInfo | None) -> Reading | None:
    """A day with no time of day is none, since the model left that out."""
    found = _DAY_AND_TIME.fullmatch(_plain(text))
    if not (found and (found["rest"] or found["word"])):
        return None
    if "-" in (found["offset"] or "") and not found["t"]:  # 9:00-10:00 is a span of time.
        return None
    day, rule = _day(found["day"], today)
    if day is None or (clock := _time(found)) is None:
        return None
    moment = datetime.combine(day, clock)
    if moment.tzinfo:
        return moment.isoformat(), [rule]
    if zone is None:
        return None
    try:
        moment = in_zone(moment, zone)
    except ValueError:  # The clocks skip that time, or repeat it.
        return None
    is_iso = re.fullmatch(r"[\d-]{10}T\d\d:[\d:.]+", text)
    return moment.isoformat(), ["iso-tz-complete"] if is_iso else [rule, "iso-tz-complete"]


def in_utc(text: str) -> str | None:
    """The same moment with a Z, which is all that Zod's pattern for one allows."""
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(text)).tzinfo and text[10] == "T":
            return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return None


def _plain(text: str) -> str:
    return " ".join(text.lower().split()) if len(text) <= _LONGEST else ""


def _day(text: str, today: date) -> tuple[date | None, Rule]:
    if text in _RELATIVE:
        return today + timedelta(_RELATIVE[text]), "relative-date-resolve"
    for pattern, formats in _DAYS.items():
        if found := re.fullmatch(pattern, text):
            for locale in ("en", "de"):
                with suppress(ValueError):
                    read = arrow.get(" ".join(found.groups()), formats, locale=locale)
                    return read.date(), "date-format"
    return None, "date-format"


def _time(found: re.Match[str]) -> time | None:
    hour = int(found["hour"])
    if found["word"] in ("am", "pm"):
        # People disagree on which day 12 am belongs to.
        if not 1 <= hour <= (12 if found["word"] == "pm" else 11):
            return None
        hour = hour % 12 + 12 * (found["word"] == "pm")
    with suppress(ValueError):
        return time.fromisoformat(f"{hour:02}{found['rest'] or ''}{found['offset'] or ''}".upper())
    return None
