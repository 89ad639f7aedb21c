"""Which arguments are dates, and which days a text names in English or German."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from functools import cache
from typing import Any

from arrow.locales import get_locale

from floor_contract.calls.limits import children
from floor_suites.plugin.clock import read_time
from floor_suites.plugin.wording import name_words

DAY_WORDS = {
    "de": {-2: "vorgestern", -1: "gestern", 0: "heute", 1: "morgen", 2: "übermorgen"},
    "en": {-2: "the day before yesterday", -1: "yesterday", 0: "today", 1: "tomorrow"}
    | {2: "the day after tomorrow"},
}
_OFFSETS = {word: days for said in DAY_WORDS.values() for days, word in said.items()}
_DAY_WORD = re.compile(
    rf"(?i)(?<!guten )(?<!heute )(?<!gestern )(?<!am )\b({'|'.join(_OFFSETS)})\b"
)
# These name a day to one who knows today's, but we cannot work out which.
_RELATIVE = re.compile(
    r"(?i)\b(now|tonight|morning|afternoon|evening|night|hours? ago|fortnight|christmas|easter"
    r"|\w*(days?|weeks?|weekend|months?|quarter|years?)|q[1-4]|ytd|kw ?\d+"
    r"|jetzt|mittwoch|sonnabend|weihnachten|ostern|silvester|heutig\w+|gestrig\w+|morgig\w+"
    r"|\w*(tag(e|en|s)?|woche\w*|monat\w*|quartals?|jahr\w*))\b"
    r"|\b(am|zum|dem|the) \d\d?(\.|[a-z]{2})"
)
_ORDINALS = {
    word: number
    for line in (
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        "erst zweit dritt viert fünft sechst siebt acht neunt zehnt elft zwölft dreizehnt "
        "vierzehnt fünfzehnt sechzehnt siebzehnt achtzehnt neunzehnt zwanzigst",
    )
    for number, word in enumerate(line.split(), 1)
} | {"thirtieth": 30, "dreißigst": 30}
_ORDINAL = re.compile(
    rf"(?i)\b((?P<twenty>twenty.)|(?P<thirty>thirty.))?(?P<word>{'|'.join(_ORDINALS)})(e[nr]?)?\b"
)
_DAY = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|\.|er)?"
_UNTIL = r" ?(?:[-\u2013]|to|until|till|through|and|bis(?: zum)?|und(?: dem)?) ?(?:the )?"
_YEAR = r"(?:,? (?:de )?(\d{4}))?(?![\d:])"
_DATE_NAME = re.compile(r"\b(date|datetime|datum|birthday|deadline|timestamp)$|^date (from|to)$")
_TIME_NAME = re.compile(r"(start|end|begin|due)( time)?|since|until|after|before|from|to|day|.* at")


def date_format(name: str, schema: Any) -> str | None:
    """`date`, `date-time` or `time`, if the schema says so or the argument's words suggest it."""
    if not isinstance(schema, dict) or {"enum", "const"} & schema.keys():
        return None
    about, name = str(schema.get("description", "")), " ".join(name_words(name))
    for option in children(schema.get("anyOf")):
        if isinstance(option, dict) and (
            kind := date_format(name, {"description": about} | option)
        ):
            return kind
    if "string" not in (children(schema.get("type")) or [schema.get("type")]):
        return None
    if "format" in schema:
        return str(schema["format"]) if schema["format"] in ("date", "date-time", "time") else None
    if name in ("value", "query", "q", "filter", "text") or "date or range" in about:
        return None  # A date is only one of the things that it takes.
    is_named = _DATE_NAME.search(name) or name in ("start time", "end time")
    may_be = _TIME_NAME.fullmatch(name) and re.search(r"(?i)\b(date|day|time|datum)", about)
    if not (is_named or may_be or re.search(r"(?i)yyyy-mm-dd|iso.?8601(?! dur)|rfc.?3339", about)):
        return None
    if re.search("(?i)hh:mm", about) and not re.search("(?i)yyyy|date", about):
        return "time"
    has_time = re.search(r"(?i)time(?! ?(zone|entr))|hh:mm|\dT\d|3339", f"{name} {about}")
    return "date-time" if has_time else "date"


def day_of(text: str, zone: tzinfo | None = None) -> date | None:
    """The day of an ISO date with dashes. For a time with an offset, it is the day in `zone`."""
    found = read_time(text) if text[4:5] == text[7:8] == "-" else None
    if zone and isinstance(found, datetime) and found.tzinfo:
        with suppress(OverflowError):
            found = found.astimezone(zone)
    return found and date(found.year, found.month, found.day)


@cache
def _months(language: str) -> dict[str, int]:
    months = {"sept": 9, "maerz": 3, "mrz": 3, "jänner": 1}
    for code in ("en", "de", language):
        with suppress(ValueError):  # Arrow does not know the language.
            locale = get_locale(code)
            for names in (locale.month_names, locale.month_abbreviations):
                months |= {name.lower(): number for number, name in enumerate(names) if name}
    return months


def spelt_days(text: str, language: str = "en") -> Iterator[tuple[str, int | None, int, int]]:
    """Each spelling with its year, if any, month and day. `01/06/2027` comes in both readings."""
    months = _months(language)
    month = rf"\b({'|'.join(map(re.escape, months))})\b\.?"
    days = rf"(?:{_DAY}{_UNTIL})?{_DAY}"
    spellings = [
        (r"(?<!\d)(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)", "ymd"),
        (rf"(?<![\d.])(?:(\d\d?)\.{_UNTIL})?(\d\d?)\. ?(\d\d?)\.(?: ?(\d{{4}})|(\d\d))?", "ddmyy"),
        (r"(?<![\d/-])(\d\d?)[/-](\d\d?)(?:[/-](\d{4}|\d\d))?(?![\d/-])", "dmy"),
        (r"(?<![\d/-])(\d\d?)[/-](\d\d?)(?:[/-](\d{4}|\d\d))?(?![\d/-])", "mdy"),
        (rf"{days}(?: of| de)?[ -]?{month}{_YEAR}", "ddmy"),
        (rf"{month} (?:the )?{days}{_YEAR}", "mddy"),
    ]
    for pattern, order in spellings:
        for found in re.finditer(pattern, text, re.I):
            parts = [(key, part) for key, part in zip(order, found.groups(), strict=True) if part]
            year, name = dict(parts).get("y"), dict(parts)["m"].lower()
            number = int(name) if name.isdigit() else months.get(name, 0)
            for day in (int(part) for key, part in parts if key == "d" and 1 <= number <= 12):
                yield found[0], int(year.rjust(3, "0").rjust(4, "2")) if year else None, number, day


def day_offsets(text: str) -> list[int]:
    """-1 for "yesterday", and so on, in the text's order."""
    return [_OFFSETS.get(word.lower(), 0) for word in _DAY_WORD.findall(text)]


def tells(day: date, asked: str, known: str, today: date | None) -> bool:
    """Whether a model could work the day out. The user says `asked`, and `known` is all else."""
    asked = _ORDINAL.sub(_in_digits, " ".join(asked.split()))
    text = f"{asked} | {known}"
    spelt = [parts for _, *parts in spelt_days(text)]
    anchors = [today] if today else []
    for year, month, number in spelt:
        with suppress(ValueError):
            anchors += [date(year, month or 0, number or 0)] if year else []
    has_year = str(day.year) in text or any(abs(day - each).days <= 366 for each in anchors)
    if day in anchors or day.isoformat().replace("-", "") in text:
        return True
    if has_year and [None, day.month, day.day] in spelt:
        return True
    rest = asked
    for spelling, *_ in spelt_days(rest):
        rest = re.sub(rf"(\w+(day|tag|woch),? (de[mn] |the )?)?{re.escape(spelling)}", " ", rest)
    if has_year and _bounds_a_period(day, rest.lower()):
        return True
    is_near = any((day - each).days in day_offsets(rest) for each in anchors)
    return is_near or bool(anchors and _RELATIVE.search(_DAY_WORD.sub(" ", rest)))


def _in_digits(ordinal: re.Match[str]) -> str:
    tens = 20 if ordinal["twenty"] else 30 if ordinal["thirty"] else 0
    return f"{tens + _ORDINALS.get(ordinal['word'].lower(), 0)}."


def _bounds_a_period(day: date, text: str) -> bool:
    """As "June" gives its first and its last day, and "2027" or "Q2" theirs."""
    named = {number for word, number in _months("en").items() if word in re.findall(r"\w+", text)}
    after = day + timedelta(days=day < date.max)
    first = day if day.day == 1 else after
    if first.day != 1:
        return False
    has_quarter = re.search(r"\bq[1-4]\b|quart|half|halbjahr", text) and first.month % 3 == 1
    has_year = str(day.year) in text and first.month == 1
    return bool(has_quarter or has_year or day.month in named)
