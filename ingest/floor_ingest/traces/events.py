"""Makes one event of each call that was judged."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import to_builtins

from floor_contract.calls.names import plain_name
from floor_contract.event import EVENT_KIND
from floor_contract.times import DAY, format_day, format_time
from floor_ingest.traces.findings import JudgedSpan

Listed = tuple[str, str, str | None]  # A catalog's repo, one of its tools, and that tool's host.
Aliases = dict[str, list[Listed]]


def by_alias(tools: Iterable[Listed]) -> Aliases:
    """The names that stand for just one tool. A host's tool is one, however many repos list it."""
    whole: defaultdict[str, set[Listed]] = defaultdict(set)
    served: defaultdict[str, set[Listed]] = defaultdict(set)
    for listed in tools:
        whole[plain_name(listed[1])].add(listed)
        # A config may put one prefix before the server's name. One bare word could be anyone's.
        if "_" in (rest := plain_name(listed[1].partition(".")[2])):
            served[rest].add(listed)
    return {
        name: sorted(found)
        for name, found in (served | whole).items()
        if len({(None if host else repo, tool, host) for repo, tool, host in found}) == 1
    }


def events_of(
    span: JudgedSpan, aliases: Aliases, covers: Callable[[str], bool]
) -> Iterator[dict[str, Any]]:
    """`covers` says which repos the sender may write for."""
    for place, (name, fault, seen) in enumerate(span.calls):
        is_made_up = fault is not None and fault.kind == "unknown-tool"
        own = (seen.service, "(unknown)" if is_made_up or not name else name, None)
        repo, tool, host = max(
            [own] if is_made_up else aliases.get(plain_name(name), [own]),
            key=lambda listed: (covers(listed[0]), listed[0] == seen.service),
        )
        event = {
            "event_kind": EVENT_KIND,
            "run_id": f"{seen.service[:240]}-{format_day(seen.start // DAY)}",
            "case_id": f"{seen.span}-{place}",
            "repo": repo,
            "tool": tool,
            "target_kind": host and "host-tool",
            "target_host": host,
            "model": span.model,
            "persona": "any",
            "mode": "wild",
            "outcome": "fail" if fault else "pass",
            "latency_ms": max(round((seen.end - seen.start) / 1_000), 0),
            "latency_unmeasured": seen.end < seen.start or None,
            "timestamp": format_time(seen.start),
            "tools_in_context": span.offered,
            "called_tool": name if is_made_up else None,
            "sighting": to_builtins(seen),
        }
        if fault:
            names = ("fail_category", "fail_sub_category", "fail_detail", "wrong_argument")
            event |= zip(names, fault, strict=True)
        yield {key: value for key, value in event.items() if value is not None}
