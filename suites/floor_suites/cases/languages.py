"""The language that cases are written in, as far as code has to know it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from arrow.locales import get_locale

from floor_contract.errors import BadInput
from floor_suites.clipping import shown
from floor_suites.plugin.dates import DAY_WORDS

# Common words that other languages hardly share.
_ENGLISH = re.compile(
    r"(?i)\b(the|please|and|with|you|what|which|how|from|could|need|show|thanks|this|that)\b"
)
_GERMAN = re.compile(
    r"(?i)[äöüß]|\b(d(er|ie|as|en|em|es|u)|[mk]?ein\w*|ich|mir|mich|uns|bitte|und|mit|vo[mnr]|zu[mr]?"
    r"|auf|aus|bei|nach|bis|im|ist|sind|hat|wie|wer|welche\w*|nicht|alle|danke|zeig\w*|gestern)\b"
)


@dataclass(frozen=True)
class Language:
    code: str = "en"

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}", self.code):
            raise BadInput(f"--language takes a code such as de or pt-BR; got {shown(self.code)}")

    @property
    def base(self) -> str:
        return self.code.partition("-")[0]

    @property
    def name(self) -> str:
        with suppress(ValueError):  # Arrow does not know the language.
            name = re.findall("[A-Z][a-z]+", type(get_locale(self.base)).__name__)[0]
            return name if self.base == self.code else f"{name} ({self.code})"
        return f"the language with the code {self.code}"

    def could_be(self, text: str) -> bool:
        """Of languages other than German, we can tell only that a text is not English."""
        if self.base == "en":
            return True
        return not _ENGLISH.search(text) and (self.base != "de" or bool(_GERMAN.search(text)))

    def relative_days(self) -> dict[int, str]:
        """How it says the days around today, such as "3 days ago" for -3, if we know."""
        with suppress(ValueError):
            locale = get_locale(self.base)
            counted = {days: locale.describe("days", days) for days in (-5, -3, 3, 4)}
            return counted | DAY_WORDS.get(self.base, {})
        return {}

    def numerals(self, number: float) -> set[str]:
        """Such as 1250.5, 1250,5 and 1.250,5."""
        plain, grouped = str(number).removesuffix(".0"), f"{number:,}".removesuffix(".0")
        with_comma = {each.translate(str.maketrans(".,", ",.")) for each in (plain, grouped)}
        return {plain, grouped} if self.base == "en" else {plain, *with_comma}


ENGLISH = Language()
