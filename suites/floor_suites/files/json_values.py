"""Data from a user's file that is passed on as JSON, and so must be what JSON can hold."""

import json
from typing import Any

from floor_contract.calls.limits import TOO_DEEP, is_too_deep


def json_only(value: Any) -> Any:
    if is_too_deep(value):
        raise ValueError(f"it is {TOO_DEEP}")
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        raise ValueError("must hold only what JSON can: no NaN, infinity, set or binary") from None
