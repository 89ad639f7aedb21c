"""What a fail comes down to, and which command helps with it."""

from typing import Literal

from msgspec import Struct

from floor_contract.event import Event, FailCategory
from floor_contract.limits import MAX_NAME

Remedy = Literal["lint", "tune", "test"]


class Cause(Struct, frozen=True):
    fail_category: FailCategory | None  # null where an importer's category is only a stand-in
    called_tool: str | None
    wrong_argument: str | None


def cause_of(event: Event) -> Cause:
    category = None if event.fail_sub_category == "unknown-cause" else event.fail_category
    return Cause(category, _as_name(event.called_tool), _as_name(event.wrong_argument))


def remedy_for(cause: Cause) -> Remedy:
    """`lint` finds faults in a schema, and `tune` better wording. Neither cures a limit."""
    if cause.fail_category in (None, "latency-spike", "length-exceeded"):
        return "test"
    return "lint" if cause.fail_category == "schema-issue" and not cause.called_tool else "tune"


def _as_name(value: str | None) -> str | None:
    return value[:MAX_NAME] if value else None
