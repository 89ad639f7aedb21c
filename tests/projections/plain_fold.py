"""The views that only count, the slow and obvious way. Each function gives rows by their key."""

import math
from collections import Counter
from datetime import datetime

import pytest
from scipy import stats as scipy

from tests.projections.plain_history import CASE, grouped, moment, passes


def when(event):
    return moment(event["timestamp"])


class Moment:
    """Equals any spelling of one of these instants."""

    def __init__(self, *moments):
        self.moments = moments

    def __eq__(self, text):
        return text.endswith("Z") and datetime.fromisoformat(text) in self.moments

    def __repr__(self):
        return " or ".join(each.isoformat() for each in self.moments)


def rates(events):
    def rate(field):
        return pytest.approx(
            sum(e.get(field, e["outcome"]) == "pass" for e in events) / len(events)
        )

    return {f"pass_rate{end}": rate(f"outcome{end}") for end in ("", "_raw", "_post_repair")}


def rules(event):
    return {repair["rule_id"] or "(other)" for repair in event.get("applied_repairs", ())}


def stats(events):
    total = len(events)
    if not total:
        return {"total": 0, "pass_rate": None, "last_seen": None}
    passed = len(passes(events))
    latencies = sorted(event["latency_ms"] for event in events)
    cases = len(grouped([e for e in events if e["mode"] == "ci"], *CASE))
    cases += sum(event["mode"] == "wild" for event in events)
    share, z = passed / total, scipy.norm.ppf(0.975)
    margin = z * math.sqrt(share * (1 - share) / cases + z**2 / 4 / cases**2)
    by_case = [(share + z**2 / 2 / cases + side) / (1 + z**2 / cases) for side in (-margin, margin)]

    def percentile(percent):
        return pytest.approx(latencies[math.ceil(total * percent / 100) - 1], rel=0.02)

    return {
        "total": total,
        "passed": passed,
        "failed": total - passed,
        **rates(events),
        "cases": cases,
        "by_case_low": pytest.approx(by_case[0], abs=1e-9),
        "by_case_high": pytest.approx(by_case[1], abs=1e-9),
        "repair_rules": Counter(rule for event in events for rule in rules(event)),
        "fail_categories": Counter(e["fail_category"] for e in events if e["outcome"] == "fail"),
        "latency_ms": {
            "mean": pytest.approx(sum(latencies) / total),
            "p50": percentile(50),
            "p95": percentile(95),
            "max": latencies[-1],
        },
        "last_seen": Moment(max(map(when, events))),
    }


def rollup(events, *fields):
    groups = grouped(events, *fields)
    return {key: stats(found) for key, found in groups.items() if key[0] is not None}


def trend(events, field, value):
    return rollup([e | {"day": str(when(e).date())} for e in events if e[field] == value], "day")


def runs(history):
    rows = {}
    for key, found in grouped(history.all, "run_id", "repo").items():
        rows[key] = {
            "total": len(found),
            "passed": len(passes(found)),
            **rates(found),
            "models": sorted({e["model"] for e in found}),
            "started_at": Moment(min(map(when, found))),
            "ended_at": Moment(max(map(when, found))),
            "branch": found[0].get("branch"),
            "complete": all(run.is_finished for run in history.runs if (run.id, run.repo) == key),
            "retracted": history.is_retracted(*key),
        }
    return rows


def p_value(*sides):
    """Each side has one truth value for each of its cases."""
    table = [[side.count(True), side.count(False)] for side in sides]
    return pytest.approx(scipy.fisher_exact(table).pvalue)
