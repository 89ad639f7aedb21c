"""What a reject may show of the text that was sent. No real user's words are among it."""

import re

EXCERPT_BYTES = 2_000

# Where a person's words may begin. An escape or a NUL could spell these names another way.
_PRIVATE_WORDS = (b"replay_bundle", b"user_prompt", b"\0")
_ESCAPE = re.compile(rb"\\u00[4-7]")
_PRIVATE = re.compile(b"|".join([*_PRIVATE_WORDS, _ESCAPE.pattern]))


def excerpt_of(raw: bytes, *, ci: bool) -> str:
    """`ci` says that the event is known to be a scripted test, whose prompt is no secret."""
    private = None if ci else _PRIVATE.search(raw, 0, EXCERPT_BYTES + 16)
    text = raw[: private.start() if private else EXCERPT_BYTES].decode(errors="replace")
    return text.replace("\0", "\ufffd") + "…" * bool(private)


def may_hold_a_prompt(body: bytes) -> bool:
    # Several plain searches are many times faster than one for the pattern.
    return any(word in body for word in _PRIVATE_WORDS) or _ESCAPE.search(body) is not None
