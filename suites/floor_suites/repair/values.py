"""What a value that breaks one keyword of a schema may have been meant as."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Final, NamedTuple

from jsonschema import ValidationError

from floor_contract.calls.limits import children
from floor_suites.repair import dates, loose_json
from floor_suites.repair.settings import Kit, Rule

LEFT_OUT: Final = object()

# With no leading zero, which a number would lose.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})([.,][0-9]{1,15})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Between two words. One at an end or between digits has a meaning: "A-", "-size", "1.5".
_SEPARATORS = re.compile(r"(?<=[^\W\d_])[\s_.-]++(?=[^\W_])|(?<=\d)[\s_.-]++(?=[^\W\d_])")
_SIGN = re.compile(r"(?:(?<=\s)|(?<=utc|gmt))-(?=\d)")
_KINDS: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "number"}


class Guess(NamedTuple):
    value: Any
    rules: list[Rule]
    how: str  # It quotes nothing of the value.


def folded(text: str) -> str:
    """The same for texts that differ only in letter case, spacing or separators."""
    signed = _SIGN.sub("\N{MINUS SIGN}", text.strip().casefold())
    return _SEPARATORS.sub("", signed)


def guesses(violation: ValidationError, kit: Kit) -> Iterator[Guess]:
    value: Any = violation.instance
    wanted: Any = violation.validator_value
    if value is None:
        # In a map, null may say that an entry is to be deleted.
        if isinstance(key := named_steps(violation)[-1], str) and key != "*":
            yield Guess(LEFT_OUT, ["null-drop"], "null was left out")
    elif violation.validator == "type":
        for kind in children(wanted) or [wanted]:
            if (coerced := _coerced(value, kind)) is not None:
                yield Guess(coerced, ["type-coerce"], f"converted to the type {kind}")
    elif violation.validator in ("enum", "const"):
        yield from _members(value, wanted if violation.validator == "enum" else [wanted], kit)
    elif violation.validator == "format" and wanted in ("date", "date-time"):
        today = (kit.now.astimezone(kit.timezone) if kit.timezone else kit.now).date()
        if wanted == "date":
            reading = dates.as_date(value, today)
        else:
            reading = dates.as_date_time(value, today, kit.timezone)
        if reading:
            yield Guess(*reading, f"written in full as an ISO {wanted}")
    elif _is_a_moments_pattern(violation) and (moment := dates.in_utc(value)):
        yield Guess(moment, ["date-format"], "written in UTC")


def _is_a_moments_pattern(violation: ValidationError) -> bool:
    schema: Any = violation.schema
    return violation.validator == "pattern" and schema.get("format") == "date-time"


def named_steps(violation: ValidationError) -> list[str | int]:
    """The way to the value, with `*` for each key that the schema does not name."""
    named = {key for word, key in pairwise(violation.absolute_schema_path) if word == "properties"}
    return [s if isinstance(s, int) or s in named else "*" for s in violation.absolute_path]


def _coerced(value: Any, kind: str) -> Any:
    text = value.strip() if isinstance(value, str) else None
    if text is None:
        # Not a fraction as text: by now, 1.10 is 1.1.
        as_text = str(value) if type(value) is int else None
        return {"string": as_text, "array": [value]}.get(kind)
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    if kind in ("integer", "number"):
        return _number(text)
    if kind in ("array", "object"):
        written = loose_json.read(text)
        if kind == "object":
            return written if isinstance(written, dict) else None
        if written is not None:
            return written if isinstance(written, list) else [value]
        # Nothing, several values or a broken list are not one value.
        return None if re.search(r"""^$|^[\[{"']|[,;\n]|^(?i:null|none)$""", text) else [value]
    return None


def _number(text: str) -> int | float | None:
    if not _NUMBER.fullmatch(text) or _MAYBE_THOUSANDS.fullmatch(text):
        return None
    whole, _, fraction = text.replace(",", ".").partition(".")
    return float(f"{whole}.{fraction}") if fraction.strip("0") else int(whole)


def _members(value: Any, members: list[Any], kit: Kit) -> Iterator[Guess]:
    said = folded(value) if isinstance(value, str) else None
    meant = [to for alias, to in kit.settings.aliases.items() if folded(alias) == said]
    for member in members:
        if isinstance(member, str) and folded(member) == said:
            yield Guess(member, ["enum-match"], "spelt as the schema spells it")
        elif member in meant and not isinstance(member, bool):
            yield Guess(member, ["enum-translate"], "replaced as the config's aliases say")
        elif (kind := _KINDS.get(type(member))) and _coerced(value, kind) == member:
            yield Guess(member, ["type-coerce"], f"converted to the type {kind}")
