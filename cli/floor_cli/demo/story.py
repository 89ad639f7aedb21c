"""The whole story as records, in the form of an export, so that it seems to have taken a month."""

from collections.abc import Iterator
from typing import Any

import msgspec

from floor_cli.demo import cast
from floor_cli.demo.reports import reports
from floor_cli.demo.results import events
from floor_contract.event import EVENT_KIND
from floor_contract.event_parsing import parse_event
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND, RULING_KIND
from floor_contract.records.reports.base import Ruling
from floor_contract.times import DAY


def story(end: int) -> Iterator[dict[str, Any]]:
    """The same `end` gives the same records. Events come first, since they are what names it."""
    for event in events(end):
        parsed = parse_event(msgspec.json.encode(event))
        yield _record(EVENT_KIND, event, parsed.identity.hex(), parsed.time)
    for repo in cast.REPOS:
        tools = [{"tool": tool.name, "target_host": tool.host} for tool in cast.tools_of(repo)]
        catalog = {"repo": repo, "tools": tools}
        yield _record(CATALOG_KIND, catalog, f"{repo}-catalog", end - (cast.DAYS + 1) * DAY)
    for time, body in reports(end):
        if isinstance(body, Ruling):
            yield _record(RULING_KIND, body, f"{body.report_id}-ruling", time)
        else:
            yield _record(REPORT_KIND, body, body.report_id, time)


def _record(kind: str, body: object, record_id: str, time: int) -> dict[str, Any]:
    record = new_record(kind, msgspec.to_builtins(body), record_id, time)
    return record | {"received_at": record["recorded_at"]}
