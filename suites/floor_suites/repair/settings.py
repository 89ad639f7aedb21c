"""All that a rule may know besides the reply. What a case expects is no part of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, StrictBool

from floor_contract.calls.schema import Schema
from floor_suites.files import Strict

Rule = Literal[
    "unparsed-call-rescue",
    "json-mend",
    "namespace-prefix-restore",
    "type-coerce",
    "null-drop",
    "enum-match",
    "enum-translate",
    "date-format",
    "relative-date-resolve",
    "iso-tz-complete",
]


class RepairSettings(Strict):
    aliases: dict[str, str | int] = Field(default_factory=dict)
    without: list[Rule] = Field(default_factory=list)
    retry: StrictBool = False


@dataclass(frozen=True)
class Kit:
    schemas: Mapping[str, Schema]  # Of the tools on offer, by name.
    settings: RepairSettings
    timezone: ZoneInfo | None
    now: datetime
