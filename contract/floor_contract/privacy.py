"""The rule that keeps real users' words out of the log."""

import json
import re

from floor_contract.errors import Refused
from floor_contract.event import Event

ESCAPED_LETTER = re.compile(rb"\\u00[4-7]")  # It could spell any name another way.

_BACKSLASH, _BRACE = b"\\{"


def check_privacy(event: Event, raw: bytes) -> None:
    """Raises `Refused`. `raw` is the valid JSON from which the event was decoded."""
    if event.mode == "wild":
        bundle = event.replay_bundle
        if bundle is not None and (
            bundle.get("user_prompt") is not None or bundle.get("user_prompt_hash") is None
        ):
            rule = "a wild event's replay_bundle must have user_prompt_hash and no user_prompt"
            raise _refusal(rule)
    elif raw.rfind(_BRACE) <= 0 or not may_spell(b'"wild"', raw):
        return  # It has no replay_bundle, or no earlier `mode` that says wild.
    if may_spell(b'"user_prompt"', raw) and _hides_a_prompt(raw):
        raise _refusal("a wild event must have no user_prompt, even under a key that comes twice")


def may_spell(word: bytes, raw: bytes) -> bool:
    """Whether a JSON text could hold the word, plainly or with escapes."""
    return word in raw or (_BACKSLASH in raw and ESCAPED_LETTER.search(raw) is not None)


def _hides_a_prompt(raw: bytes) -> bool:
    """Of a key that comes twice only the last value is decoded, but both would be stored."""
    objects: list[list[tuple[str, object]]] = []

    def note(pairs: list[tuple[str, object]]) -> object:
        objects.append(pairs)
        return pairs

    return (
        ("mode", "wild") in json.loads(raw, object_pairs_hook=note, parse_int=float)
        and any(len(dict(pairs)) < len(pairs) for pairs in objects)
        and any(k == "user_prompt" and v is not None for pairs in objects for k, v in pairs)
    )


def _refusal(rule: str) -> Refused:
    return Refused("privacy", f"{rule}, so that real users' words stay out", "replay_bundle")
