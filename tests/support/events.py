"""Valid events for tests to vary."""

import json
from itertools import count
from pathlib import Path

_LINES = (Path(__file__).parents[1] / "cases" / "events.jsonl").read_bytes().splitlines()
CASES = list(map(json.loads, _LINES))
"""Raw events, each with the verdict to `expect` and the `field` that its error must name."""

_serial = count(1)


def event(**fields):
    """A passing event with a case id of its own. A fail gets a category unless it names one."""
    made = {
        "event_kind": "granite-floor.event.v1",
        "run_id": "run-1",
        "case_id": f"case-{next(_serial)}",
        "repo": "plug-notes",
        "tool": "notes.create",
        "persona": "user",
        "mode": "ci",
        "outcome": "pass",
        "model": "granite",
        "latency_ms": 912,
        "timestamp": "2026-05-24T11:30:00.000Z",
    }
    if fields.get("outcome") == "fail":
        made["fail_category"] = "schema-issue"
    if fields.get("target_host"):
        made["target_kind"] = "host-tool"
    return made | fields


def repaired(*rules, **fields):
    """An event that passed only after these repair rules."""
    repairs = [{"rule_id": rule, "audit_reason": "why"} for rule in rules]
    return event(outcome_raw="fail", outcome_post_repair="pass", applied_repairs=repairs, **fields)
