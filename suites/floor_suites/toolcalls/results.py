"""What `test` found with one model, and the figures that follow from it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from floor_contract.errors import FloorError
from floor_contract.proof import STEADY_RATE
from floor_contract.statistics import by_case
from floor_suites.plugin.plan import Job
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.toolcalls.events import RunFields
from floor_suites.toolcalls.proof import Evidence

EventData = dict[str, Any]


@dataclass
class ModelRun:
    jobs: list[Job]
    fields: RunFields
    errors: dict[Job, FloorError]
    events: dict[Job, EventData] = field(default_factory=dict)
    replies: dict[Job, str] = field(default_factory=dict)
    evidence: Sequence[Evidence] = ()
    before: "ModelRun | None" = None  # The same cases without the overlay. It is never reported.
    taught: frozenset[str] = frozenset()  # The hashes of the prompts that its model was taught.

    @property
    def unmeasured(self) -> int:
        return len(self.jobs) - len(self.events)

    @property
    def failures(self) -> dict[Job, EventData]:
        return {job: event for job, event in self.events.items() if event["outcome"] == "fail"}

    @property
    def curable(self) -> int:
        """How many failures a repair would have cured."""
        return sum(event.get("curable", False) for event in self.events.values())

    @property
    def taught_cases(self) -> set[BoundCase]:
        return {job.test for job, e in self.events.items() if e.get("case_source") == "trained"}

    @property
    def unsteady(self) -> list[tuple[str, str | None]]:
        """The tools, with their hosts, that pass too seldom before repairs for the milestone."""
        tools = grouped(self.events.values(), "tool", "target_host")
        return [key for key, own in tools.items() if figures(own)["pass_rate_raw"] < STEADY_RATE]

    @property
    def proven(self) -> list[Evidence]:
        unsteady = set(self.unsteady)
        return [e for e in self.evidence if e.is_enough and (e.tool, e.target_host) not in unsteady]


def grouped(events: Iterable[EventData], *keys: str) -> dict[tuple[Any, ...], list[EventData]]:
    groups: dict[tuple[Any, ...], list[EventData]] = {}
    for event in events:
        groups.setdefault(tuple(map(event.get, keys)), []).append(event)
    return dict(sorted(groups.items(), key=lambda pair: [part or "" for part in pair[0]]))


def untaught(events: Iterable[EventData]) -> list[EventData]:
    return [event for event in events if event.get("case_source") != "trained"]


def by_tag(events: Iterable[EventData]) -> dict[str, list[EventData]]:
    groups: dict[str, list[EventData]] = {}
    for event in events:
        for tag in set(event.get("tags", ())):
            groups.setdefault(tag, []).append(event)
    return dict(sorted(groups.items()))


def figures(events: Collection[EventData]) -> dict[str, Any]:
    total, passed = len(events), sum(event["outcome"] == "pass" for event in events)
    raw = sum(event.get("outcome_raw", event["outcome"]) == "pass" for event in events)
    cases = len(set(map(_case, events)))
    case_low, case_high = by_case(passed, total, cases) if total else (None, None)
    return {
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": passed / total if total else None,
        "passed_raw": raw,
        "pass_rate_raw": raw / total if total else None,
        "cases": cases,
        "by_case_low": case_low,
        "by_case_high": case_high,
        "fail_categories": dict(Counter(filter(None, (e["fail_category"] for e in events)))),
    }


def draws(events: Iterable[EventData]) -> list[dict[str, Any]]:
    """The tools that were called in place of others, with the most cases first."""
    drawn: dict[str, dict[object, str]] = {}
    for event in events:
        if event["outcome"] == "fail" and event.get("called_tool", event["tool"]) != event["tool"]:
            drawn.setdefault(event["called_tool"], {})[_case(event)] = event["tool"]
    return [
        {"tool": tool, "cases": len(cases), "from": sorted(set(cases.values()))}
        for tool, cases in sorted(drawn.items(), key=lambda pair: -len(pair[1]))
    ]


def repairs(events: Iterable[EventData]) -> list[dict[str, Any]]:
    """In how many results each rule fired for each tool, with the most first."""
    fired = Counter(
        (event["tool"], rule)
        for event in events
        for rule in dict.fromkeys(each["rule_id"] for each in event.get("applied_repairs", ()))
    )
    return [
        {"tool": tool, "rule_id": rule, "results": count}
        for (tool, rule), count in fired.most_common()
    ]


def _case(event: EventData) -> tuple[object, ...]:
    return event["tool"], event.get("target_host"), event["case_id"], event["persona"]
