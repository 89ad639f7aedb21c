"""Tells whether one text quotes another, whatever their case, spacing and punctuation."""

import re
from collections.abc import Iterator
from typing import Any

from floor_contract.calls.limits import children

# A shorter prompt may be in a description by chance, so it counts only between quotation marks.
_FEWEST_WORDS, _FEWEST_CHARACTERS = 3, 20
_QUOTATION = re.compile("[\"'`\u201c\u2018]([^\"'`\u201d\u2019]{1,60})[\"'`\u201d\u2019](?!\\w)")


def words(text: str) -> str:
    """The text's words in lower case, with one space between them."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for child in children(value):
        yield from texts_in(child)


class Quotes:
    """`prompt in Quotes(texts)` says that one of the texts, at any depth, quotes the prompt."""

    def __init__(self, *values: Any) -> None:
        texts = list(texts_in(list(values)))
        self._whole = "\n".join(f" {words(text)} " for text in texts)
        self._quotations = {words(found) for text in texts for found in _QUOTATION.findall(text)}

    def __contains__(self, prompt: str) -> bool:
        said = words(prompt)
        if len(said) >= _FEWEST_CHARACTERS:
            return said in self._whole
        if len(said.split()) >= _FEWEST_WORDS:
            return f" {said} " in self._whole
        return bool(said) and said in self._quotations
