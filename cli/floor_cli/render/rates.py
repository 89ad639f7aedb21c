"""A pass rate from the server, which never hides what repairs did for it."""

from collections.abc import Mapping
from typing import Any

from floor_cli.render.output import percent

RATES = ("pass_rate_raw", "pass_rate_post_repair")


def with_repairs(figure: str, stats: Mapping[str, Any]) -> str:
    """The figure, and after it the raw and the repaired rate if they differ."""
    raw, repaired = map(stats.get, RATES)
    if raw == repaired:
        return figure
    return f"{figure} (raw {percent(raw)}, repaired {percent(repaired)})"
