"""The smokes that a floor has on record."""

from typing import Any

import msgspec

from floor_contract.records.reports.smoke import FinalRuling, sent_back
from floor_contract.times import parse_time
from floor_emitter import Client


def versions(client: Client, name: str | None) -> list[dict[str, Any]]:
    """Rows of `reports`, in the order they were run. A spool may have delivered them late."""
    rows = client.rows("reports", suite="smoke", name=name)
    return sorted(rows, key=lambda row: parse_time(row["created_at"]) or 0)


def last_was_sent_back(client: Client, name: str) -> bool:
    if not (rows := versions(client, name)):
        return False
    ruling = msgspec.convert(rows[-1]["summary"]["ruling"], FinalRuling | None)
    return sent_back(rows[-1]["verdict"], ruling)
