"""Makes one event of each call that was judged."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cachetools import LRUCache

from floor_contract.calls.names import plain_name
from floor_contract.event import EVENT_KIND
from floor_contract.times import DAY, format_day, format_time
from floor_ingest.traces.findings import JudgedCall, JudgedSpan

Listed = tuple[str, str, str | None]  # A catalog's repo, one of its tools, and that tool's host.

_RECENT_CALLS = 20_000


def by_alias(tools: Iterable[Listed]) -> dict[str, Listed]:
    """The names that stand for just one tool of one catalog."""
    whole: defaultdict[str, set[Listed]] = defaultdict(set)
    served: defaultdict[str, set[Listed]] = defaultdict(set)
    for listed in tools:
        whole[plain_name(listed[1])].add(listed)
        # A config may put one prefix before the server's name. One bare word could be anyone's.
        if "_" in (rest := plain_name(listed[1].partition(".")[2])):
            served[rest].add(listed)
    return {name: found.pop() for name, found in (served | whole).items() if len(found) == 1}


class EventMaker:
    def __init__(self) -> None:
        self.aliases: dict[str, Listed] = {}
        # The span that each recent call was counted in: its id, its parent's, and `is_agents`.
        self._counted: LRUCache[bytes, tuple[str, str, bool]] = LRUCache(_RECENT_CALLS)

    def events(self, span: JudgedSpan) -> Iterator[bytes]:
        for place, call in enumerate(span.calls):
            if not self._is_a_repeat(span, call):
                yield json.dumps(self._event(span, place, call)).encode()

    def _is_a_repeat(self, span: JudgedSpan, call: JudgedCall) -> bool:
        """An agent's span repeats its model's calls, and so does a second instrumentation's."""
        own = span.id, span.parent, span.is_agents
        first, its_parent, is_agents = self._counted.setdefault(call.fingerprint, own)
        is_nested = first == span.parent or its_parent == span.id
        return first != span.id and (is_nested or is_agents or span.is_agents)

    def _event(self, span: JudgedSpan, place: int, call: JudgedCall) -> dict[str, object]:
        fault = call.fault
        is_unknown = fault is not None and fault.kind == "unknown-tool"
        listed = None if is_unknown else self.aliases.get(plain_name(call.name))
        repo, tool, host = listed or (span.service, "(unknown)" if is_unknown else call.name, None)
        event = {
            "event_kind": EVENT_KIND,
            "run_id": f"{span.service[:240]}-{format_day(span.start // DAY)}",
            "case_id": f"{span.id}-{place}",
            "repo": repo,
            "tool": tool,
            "target_kind": host and "host-tool",
            "target_host": host,
            "model": span.model,
            "persona": "any",
            "mode": "wild",
            "outcome": "fail" if fault else "pass",
            "latency_ms": max(round((span.end - span.start) / 1_000), 0),
            "latency_unmeasured": span.end < span.start or None,
            "timestamp": format_time(span.start),
            "tools_in_context": span.offered,
            "called_tool": call.name if is_unknown else None,
        }
        if fault:
            names = ("fail_category", "fail_sub_category", "fail_detail", "wrong_argument")
            event |= zip(names, fault, strict=True)
        return {name: value for name, value in event.items() if value is not None}
