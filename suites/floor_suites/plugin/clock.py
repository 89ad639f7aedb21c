"""The time that a case is set at: how it is written, and how the model is told it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import PlainValidator

from floor_suites.clipping import shown

# Python alone would take any character for the T, and so read 2027-06-01+02:00 as two o'clock.
_ISO_8601 = re.compile(r"\d{4}-?\d\d-?\d\d(?P<time>[T ]\d.*)?")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def read_time(text: Any) -> date | datetime | None:
    """The day or the moment that ISO 8601 text names, if it is such text."""
    if isinstance(text, str) and (found := _ISO_8601.fullmatch(text.upper())):
        with suppress(ValueError):
            return (datetime if found["time"] else date).fromisoformat(found[0])
    return None


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """With no offset, it is a local time there. Raises `ValueError` unless that is one moment."""
    if moment.tzinfo:
        try:
            return moment.astimezone(zone)
        except OverflowError:
            raise ValueError(f"{moment.isoformat()} is off the calendar in {zone}") from None
    local = moment.replace(tzinfo=zone)
    before, after = (local.replace(fold=fold).utcoffset() for fold in (0, 1))
    if before is not None and after is not None and before != after:
        what = "exists twice" if before > after else "does not exist"
        raise ValueError(
            f"{moment.isoformat()} {what} in {zone}, since the clocks change; give its offset"
        )
    return local


@cache
def _zone_names() -> set[str]:
    """Not whatever ZoneInfo can open: `localtime` differs from one machine to the next."""
    return available_timezones() - {"localtime"}


def _zone(name: Any) -> ZoneInfo:
    known = _zone_names()
    if str(name) in known:
        return ZoneInfo(str(name))
    near = "".join(f" (did you mean {n}?)" for n in get_close_matches(str(name), known, 1, 0.7))
    raise ValueError(f"must be a time zone such as Europe/Berlin; got {shown(name)}{near}")


def _now(written: Any) -> datetime:
    found = written if isinstance(written, date) else read_time(written)
    if found is None:
        raise ValueError(f"must be a fixed time such as 2027-06-01T09:00; got {shown(written)}")
    return found if isinstance(found, datetime) else datetime.combine(found, time())


Timezone = Annotated[ZoneInfo, PlainValidator(_zone)]
Now = Annotated[datetime, PlainValidator(_now)]


@dataclass(frozen=True)
class Clock:
    """`now` is in `timezone`. With none, it keeps its own offset, or else is taken for UTC."""

    now: datetime | None = None
    timezone: ZoneInfo | None = None
    # What local times are read in, if the config says: `timezone`, or else the offset of `now`.
    zone: tzinfo | None = None

    @classmethod
    def at(cls, now: datetime | None, timezone: ZoneInfo | None) -> "Clock":
        zone = timezone or (now.tzinfo if now else None)
        try:
            return cls(now and in_zone(now, zone or UTC), timezone, zone)
        except ValueError as error:
            raise ValueError(f"now: {error}") from None

    def told(self) -> str | None:
        """For the system prompt. It is the same whatever this machine's locale."""
        zone = f"The user's time zone is {self.timezone}." if self.timezone else None
        if self.now is None:
            return zone
        weekday, moment = _WEEKDAYS[self.now.weekday()], self.now.isoformat(timespec="seconds")
        return f"The current date and time is {weekday}, {moment}. {zone or ''}".rstrip()
