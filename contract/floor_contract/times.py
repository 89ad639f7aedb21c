"""Times. On the wire they are RFC 3339; inside, whole microseconds since 1970 in UTC."""

import re
import time
from datetime import UTC, date, datetime, timedelta

SECOND = 1_000_000
MINUTE = 60 * SECOND
DAY = 86_400 * SECOND

# Beyond RFC 3339, what common programs write: a space for the T, a decimal comma, +0200 and +02.
TIME_PATTERN = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ]([01][0-9]|2[0-3]):[0-5][0-9]"
    r"(:([0-5][0-9]|60)([.,][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)$"
)

_has_shape = re.compile(TIME_PATTERN.replace("(", "(?:")).fullmatch
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
LAST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND


def now() -> int:
    return time.time_ns() // 1_000


def parse_time(text: str) -> int | None:
    """The moment that the text names, or None unless it fits the pattern and 1970 to 9999."""
    if not _has_shape(text):
        return None
    try:
        since = datetime.fromisoformat(text) - _EPOCH
    except ValueError:
        # Python takes no lower case, nor a leap second, which counts as the one before it.
        usual = text.upper().replace(":60", ":59")
        return None if usual == text else parse_time(usual)
    moment = since.days * DAY + since.seconds * SECOND + since.microseconds
    return moment if 0 <= moment <= LAST else None


def format_time(moment: int) -> str:
    """In UTC, with milliseconds as JavaScript writes them, or microseconds if there are any."""
    precision = "microseconds" if moment % 1_000 else "milliseconds"
    return (_EPOCH + moment * _MICROSECOND).isoformat(timespec=precision).replace("+00:00", "Z")


def day_number(day: date) -> int:
    return (day - _EPOCH.date()).days


def format_day(number: int) -> str:
    return (_EPOCH.date() + timedelta(days=number)).isoformat()
