"""Durations and dates, as test runners spell them."""

import re
from contextlib import suppress
from datetime import datetime

from floor_contract.times import format_time, parse_time
from floor_suites.importers.results import milliseconds

# Java names the zone. IST and CST are left out, since each stands for several.
_ZONES = {
    "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12,
    "NZDT": 13, "BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7,
    "PST": -8,
}  # fmt: skip
# A zone ends the date, or stands before its year.
_ZONE = re.compile(
    r"(?<=[\dM]) ?(?:(?:GMT|UTC)?([+-]\d\d:?\d\d)(?: [A-Z]{3,5})?|([A-Z]{3,5}))(?= \d{4}$|$)"
)
# A weekday, a comma before a space, and the zone's long name that JavaScript adds.
_PADDING = re.compile(r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? |,(?= )| \([\w ]+\)$")
# The email module reads more, but takes "PM" and "+05:30" for UTC.
_FORMATS = ("%d %b %Y %H:%M:%S", "%b %d %H:%M:%S %Y", "%b %d %Y %H:%M:%S", "%b %d %Y %I:%M:%S %p")


def latency(text: str) -> int | None:
    """Runners write seconds in their own locale. "1,234" could be either, so it is unmeasured."""
    text = text.strip()
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d*", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d+,\d+", text) and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        text = text.replace(",", ".")
    try:
        return milliseconds(float(text))
    except ValueError:
        return None


def timestamp(text: str) -> str | None:
    """Most runners give no zone. UTC is assumed, so that every machine reads the same moment.

    None for a date that could mean two things, such as 04/05/2026.
    """
    text, offset = _PADDING.sub("", text.strip()), "Z"
    if zone := _ZONE.search(text):
        if not zone[1] and zone[2] not in _ZONES:
            return None
        text, offset = _ZONE.sub("", text), zone[1] or f"{_ZONES[zone[2]]:+03}"
    moment = _moment(text)
    parsed = moment and parse_time(moment.isoformat() + ("" if moment.tzinfo else offset))
    return format_time(parsed) if parsed else None


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    for spelling in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, spelling)  # noqa: DTZ007
    return None
