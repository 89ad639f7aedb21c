"""What a floor's answers mean to a command. A 200 with some JSON is not yet one of them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from floor_contract.errors import BadInput, Refused, Unreachable
from floor_emitter import Client

# Parameters that a command spells another way. A quoted name is the user's own, and stays.
_PARAMETER = re.compile(
    r'"(?:\\.|[^"])*"|\b(base_model|head_model|stale_days|all_repos)(?:: true)?'
)


def having(key: str, answer: dict[str, Any], client: Client) -> dict[str, Any]:
    """The answer, if it has a key that a floor's always does."""
    if key not in answer:
        cure = "check the URL, and that its release is no older than this one"
        raise Unreachable(f"{client.url} answers, but not as a floor does; {cure}")
    return answer


@contextmanager
def blaming_usage() -> Iterator[None]:
    """For a command that passes its flags on: what the floor finds invalid is bad usage."""
    try:
        yield
    except Refused as refusal:
        if refusal.code != "invalid":
            raise
        raise BadInput(_PARAMETER.sub(_as_flag, refusal.message)) from None


def _as_flag(found: re.Match[str]) -> str:
    return f"--{found[1].replace('_', '-')}" if found[1] else found[0]
