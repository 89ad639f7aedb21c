"""Judges what a floor holds against what its senders were told, with none of the floor's code."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import isclose

from tests.faults.ledger import key_of

_KEY = ("repo", "tool", "persona", "mode")


@dataclass
class Holdings:
    """What the floor answers once its backlog has drained."""

    log: list
    tools: list
    runs: list
    health: dict


def violations(ledger, holdings):
    """Every broken promise, in words."""
    events = [entry["event"] for entry in holdings.log]
    return [
        *ledger.broken_promises,
        *_log(ledger, holdings.log),
        *_rollups(events, holdings.tools),
        *_runs(events, holdings.runs),
        *_counters(ledger, len(events), holdings.health),
    ]


def _log(ledger, log):
    cases = Counter(key_of(entry["event"]) for entry in log)
    if lost := sorted(ledger.acknowledged - cases.keys()):
        yield f"lost: {len(lost)} acknowledged events, such as {lost[0]}"
    if repeated := [case for case, count in cases.items() if count > 1]:
        yield f"repeated: {len(repeated)} events, such as {repeated[0]}"
    for due, entry in enumerate(log, 1):
        if entry["position"] != due:
            yield f"gap: position {entry['position']} stands where {due} should"
            break
    if altered := [e for e in log if e["event"] != ledger.made.get(key_of(e["event"]))]:
        yield f"altered: {len(altered)} events are not as first sent, such as {altered[0]}"


def _rollups(events, rows):
    groups = defaultdict(list)
    for event in events:
        groups[tuple(event[name] for name in _KEY)].append(event)
    shown = {tuple(row[name] for name in _KEY): row for row in rows}
    if shown.keys() != groups.keys() or len(rows) != len(groups):
        yield f"rollups: {len(rows)} rows for {len(groups)} keys"
    for key in shown.keys() & groups.keys():
        row, group = shown[key], groups[key]
        latencies = [event["latency_ms"] for event in group]
        fails = Counter(event["fail_category"] for event in group if event["outcome"] == "fail")
        due = (len(group), len(group) - fails.total(), fails, max(latencies))
        got = (
            row["total"],
            row["passed"],
            Counter(row["fail_categories"]),
            row["latency_ms"]["max"],
        )
        mean = sum(latencies) / len(latencies)
        if got != due or not isclose(row["latency_ms"]["mean"], mean, abs_tol=0.051):
            yield f"rollups: {key} should be {due} with mean {mean}; it is {row}"


def _runs(events, rows):
    due = Counter((event["run_id"], event["repo"]) for event in events)
    got = {(row["run_id"], row["repo"]): row["total"] for row in rows}
    if got != due:
        yield f"runs: totals should be {dict(due)}; they are {got}"


def _counters(ledger, stored, health):
    if health["events_total"] != stored:
        yield f"counters: events_total is {health['events_total']}; the log holds {stored}"
    counted = {
        "result": health["events_total"] + health["duplicates_total"],
        "conflict": health["conflicts_total"],
        "reject": health["rejected_total"],
    }
    for name, count in counted.items():
        sure, doubtful = ledger.sure[name], ledger.doubtful[name]
        if not sure <= count <= sure + doubtful:
            yield f"counters: {count} of kind {name}; {sure} were answered, {doubtful} were not"
