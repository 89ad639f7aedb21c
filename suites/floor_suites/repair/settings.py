"""What a config says about repairs."""

from typing import Literal

from pydantic import Field, StrictBool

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
