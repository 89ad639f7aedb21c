"""Knows a prompt again in any spelling, whole or within a longer one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from floor_suites.plugin.config import Case
from floor_suites.plugin.quoting import words

# A shorter prompt may be part of another by chance.
_WORDS_IN_A_COPY = 4
# From Thai on, scripts put no space between words, so each character stands for one.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u9fff])")


class Prompts:
    def __init__(self, cases: Iterable[Case]) -> None:
        self._prompts = {each for case in cases for each in _forms(case)}
        self._whole = {"".join(prompt) for prompt in self._prompts}
        self._all = "\n".join(map(_spaced, self._prompts))
        self._lengths = {len(each) for each in self._prompts if len(each) >= _WORDS_IN_A_COPY}

    def is_copied_by(self, case: Case) -> bool:
        long = (each for each in _forms(case) if len(each) >= _WORDS_IN_A_COPY)
        turns = [" ".join(case.users_turns), *case.users_turns]
        return any(_spaced(each) in self._all for each in long) or any(map(self.is_in, turns))

    def is_in(self, text: str) -> bool:
        said = plain(text)
        runs = (said[at : at + n] for n in self._lengths for at in range(len(said) - n + 1))
        return "".join(said) in self._whole or not self._prompts.isdisjoint(runs)


def plain(text: str) -> tuple[str, ...]:
    """Its words, without accents, and without the invisible marks that could split one."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        kept = (letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
        text = _UNSPACED.sub(r" \1 ", "".join(kept))
    return tuple(words(text).split())


def _forms(case: Case) -> set[tuple[str, ...]]:
    """All that the user says; and the last of it, unless that is as short as "yes, please"."""
    whole, last = plain(" ".join(case.users_turns)), plain(case.prompt)
    return {whole, last} if len(last) >= _WORDS_IN_A_COPY else {whole}


def _spaced(said: Sequence[str]) -> str:
    return f" {' '.join(said)} "
