"""What a reject may show of the text that was sent. No real user's words are among it."""

import re

from floor_contract.privacy import ESCAPED_LETTER, may_spell

EXCERPT_BYTES = 2_000

# Where a person's words may begin. An escape or a NUL could spell these names another way.
_PRIVATE_WORDS = (b"replay_bundle", b"user_prompt", b"\0")
_PRIVATE = re.compile(b"|".join([*_PRIVATE_WORDS, ESCAPED_LETTER.pattern]))


def excerpt_of(raw: bytes, *, ci: bool) -> str:
    """`ci` says that the event's last `mode` is that of a test, whose prompt is no secret."""
    ci = ci and not may_spell(b'"wild"', raw)
    private = None if ci else _PRIVATE.search(raw, 0, EXCERPT_BYTES + 16)
    text = raw[: private.start() if private else EXCERPT_BYTES].decode(errors="replace")
    return text.replace("\0", "\ufffd") + "…" * bool(private)


def may_hold_a_prompt(body: bytes) -> bool:
    # Several plain searches are many times faster than one for the pattern.
    return any(word in body for word in _PRIVATE_WORDS) or ESCAPED_LETTER.search(body) is not None
