"""What can be told from the words of a definition or a prompt, without a model."""

import re
from collections.abc import Iterator
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.plugin.matching import is_text
from floor_suites.plugin.quoting import texts_in, words
from floor_suites.plugin.times import is_time
from floor_suites.runtimes import Tool

_FILLER = re.compile(r"an?|the|this|that|of|for|in|on|to|from|and|or|by|with|is|are|it|its|your?")
# Of the tool itself, and not of an argument or of the things that it works on.
_DEPRECATED = re.compile(
    r"(?im)(?:^|[.!;(\[*@-])\W*(?:(?:note|warning)\W+)?"
    r"(?:(?:this (?:tool|function|method) |it )(?:is|has been) (?:now )?)?"
    r"(?:deprecated|obsolete)\b(?! (?!in |since |as |use |please |and |tool|alias)\w)"
)


def is_deprecated(tool: Tool) -> bool:
    return bool(_DEPRECATED.search(tool.description))


def name_words(text: str) -> list[str]:
    """The words of a text, with those of a name in camelCase taken apart."""
    return words(re.sub("(?<=[a-z])(?=[A-Z])", " ", text)).split()


def stems(text: str) -> set[str]:
    """The words that carry meaning, each without a common English ending."""
    meaning = (word for word in name_words(text) if not _FILLER.fullmatch(word))
    return {re.sub("(?<=...)(ies|ing|ed|es|s|e|y)$", "", word) for word in meaning}


def free_texts(arguments: Any, schema: Any) -> list[str]:
    """The texts among the arguments that the schema does not offer, so that a prompt must."""
    offered = set(_offered(schema))
    return [text for text in _literal(arguments) if text not in offered]


def _literal(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif is_time(value):
        yield from texts_in([value.get("$date"), value.get("$instant")])
    for child in () if is_text(value) else children(value):
        yield from _literal(child)


def _offered(schema: Any) -> Iterator[str]:
    for key in ("enum", "const", "default") if isinstance(schema, dict) else ():
        if not isinstance(schema.get(key), dict):  # An object there is an argument of that name.
            yield from texts_in(schema.get(key))
    for child in children(schema):
        yield from _offered(child)
