"""The views worked out the slow, obvious way, with none of the product's code."""

import math
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import combinations, pairwise, takewhile

import pytest
from scipy import stats as scipy

CASE = ("repo", "tool", "target_host", "case_id", "persona")


def when(event):
    return datetime.fromisoformat(event["timestamp"]).astimezone(UTC)


def grouped(events, *fields):
    groups = defaultdict(list)
    for event in sorted(events, key=when):
        groups[tuple(event.get(field) for field in fields)].append(event)
    return groups


def passes(events):
    return sum(event["outcome"] == "pass" for event in events)


class Moment:
    """Equals any spelling of one instant."""

    def __init__(self, moment):
        self.moment = moment

    def __eq__(self, text):
        return text.endswith("Z") and datetime.fromisoformat(text) == self.moment

    def __repr__(self):
        return self.moment.isoformat()


def stats(events):
    total = len(events)
    if not total:
        return {"total": 0, "pass_rate": None, "last_seen": None}
    latencies = sorted(event["latency_ms"] for event in events)
    interval = scipy.binomtest(passes(events), total).proportion_ci(method="wilson")
    cases = len(grouped([e for e in events if e["mode"] == "ci"], *CASE))
    cases += sum(event["mode"] == "wild" for event in events)
    share, z = passes(events) / total, scipy.norm.ppf(0.975)
    margin = z * math.sqrt(share * (1 - share) / cases + z**2 / 4 / cases**2)
    by_case = [(share + z**2 / 2 / cases + side) / (1 + z**2 / cases) for side in (-margin, margin)]

    def rate(field):
        return pytest.approx(sum(e.get(field, e["outcome"]) == "pass" for e in events) / total)

    def percentile(percent):
        return pytest.approx(latencies[math.ceil(total * percent / 100) - 1], rel=0.02)

    return {
        "total": total,
        "passed": passes(events),
        "failed": total - passes(events),
        "pass_rate": rate("outcome"),
        "pass_rate_low": pytest.approx(interval.low, abs=1e-9),
        "pass_rate_high": pytest.approx(interval.high, abs=1e-9),
        "cases": cases,
        "by_case_low": pytest.approx(by_case[0], abs=1e-9),
        "by_case_high": pytest.approx(by_case[1], abs=1e-9),
        "pass_rate_raw": rate("outcome_raw"),
        "pass_rate_post_repair": rate("outcome_post_repair"),
        "fail_categories": Counter(e["fail_category"] for e in events if e["outcome"] == "fail"),
        "latency_ms": {
            "mean": pytest.approx(sum(latencies) / total),
            "p50": percentile(50),
            "p95": percentile(95),
            "max": latencies[-1],
        },
        "last_seen": Moment(max(map(when, events))),
    }


class PlainRun:
    def __init__(self, results, time, commit, whole):
        self.results, self.time, self.commit = results, time, commit
        self.cases = grouped(results, *CASE)
        self.is_full = results[0].get("run_scope", "full") == "full"
        planned = results[0].get("run_planned", math.inf)
        self.met_plan = len(whole) == planned or len(whole) >= planned * len(
            grouped(whole, "model")
        )


class PlainFold:
    """Each method gives a view's rows by their key. No two events may share a timestamp."""

    def __init__(self, events, records):
        self.all = events
        self.catalogs, self.branches, retracted = {}, {}, set()
        for record in sorted(records, key=lambda record: record["recorded_at"]):
            body = record["body"]
            if "catalog" in record["record_kind"]:
                self.catalogs[body["repo"]] = {
                    (t, None) if isinstance(t, str) else (t["tool"], t["target_host"])
                    for t in body["tools"]
                }
                if "branch" in body:
                    self.branches[body["repo"]] = body["branch"]
                continue
            runs = {
                (body["run_id"], e["repo"]) for e in events if body["repo"] in (None, e["repo"])
            }
            undo = "restoration" in record["record_kind"]
            retracted = retracted - runs if undo else retracted | runs
        self.retracted = retracted
        self.events = [e for e in events if (e["run_id"], e["repo"]) not in retracted]
        self.judged = [
            e
            for e in self.events
            if e["mode"] == "ci"
            and e.get("run_scope") not in ("sweep", "benchmark")
            and e.get("branch") in (None, "main", "master", self.branches.get(e["repo"]))
        ]
        self.judged_runs = grouped(self.judged, "run_id", "repo")

    def rollup(self, *fields, keep=lambda event: True):
        groups = grouped(filter(keep, self.events), *fields)
        return {key: stats(found) for key, found in groups.items() if key[0] is not None}

    def trend(self, field, value):
        dated = [e | {"day": str(when(e).date())} for e in self.events if e[field] == value]
        return {key: stats(found) for key, found in grouped(dated, "day").items()}

    def runs(self):
        return {
            key: {
                "total": len(found),
                "passed": passes(found),
                "models": sorted({e["model"] for e in found}),
                "started_at": Moment(when(found[0])),
                "ended_at": Moment(when(found[-1])),
                "branch": found[0].get("branch"),
                "complete": len(found) >= found[0].get("run_planned", 0),
                "retracted": key in self.retracted,
            }
            for key, found in grouped(self.all, "run_id", "repo").items()
        }

    def main_runs(self, model, now=None):
        """Each run's results for the model, in order of the time of the whole run."""
        runs = sorted(self.judged_runs.values(), key=lambda r: when(r[-1]))
        return [
            PlainRun(own, when(run[-1]), run[0].get("commit") or run[0]["run_id"], run)
            for run in runs
            if (now is None or when(run[-1]) < now)
            for own in [[event for event in run if event["model"] == model]]
            if own
        ]

    def current(self, model, now=None, for_proof=False):
        """Each case of a current tool, unless it is gone, with its results in its latest run."""
        runs, cases = self.main_runs(model, now), {}
        for case in {case for run in runs for case in run.cases}:
            of_repo = [run for run in runs if run.results[0]["repo"] == case[0]]
            of_tool = [run for run in runs if case[:3] in {each[:3] for each in run.cases}]
            last = [run for run in runs if case in run.cases][-1]
            whole = [run for run in of_tool if for_proof and run.is_full and run.met_plan]
            dropped = any(
                self.first_run(case[0], last.commit) < self.first_run(case[0], commit)
                and not any(case in run.cases for run in its)
                and any(r.is_full and r.met_plan and r.cases.keys() & last.cases for r in its)
                for commit in {run.commit for run in [*whole, of_tool[-1]]}
                for its in [[run for run in of_repo if run.commit == commit]]
            )
            is_old = any(r.is_full and r.time - last.time >= timedelta(days=14) for r in of_tool)
            if not (dropped or is_old) and case[1:3] in self.catalogs.get(case[0], {case[1:3]}):
                cases[case] = last.cases[case]
        return cases

    def first_run(self, repo, commit):
        return min(
            when(run[-1])
            for (run_id, its_repo), run in self.judged_runs.items()
            if (its_repo, run[0].get("commit") or run_id) == (repo, commit)
        )

    def failures(self):
        rows, history = {}, grouped(self.judged, *CASE, "model")
        for model in {event["model"] for event in self.judged}:
            for case, results in self.current(model).items():
                if fails := [event for event in results if event["outcome"] == "fail"]:
                    streak = []
                    for event in history[*case, model]:
                        streak = [*streak, event] if event["outcome"] == "fail" else []
                    rows[*case, model] = {
                        "streak": len(streak or fails),
                        "failing_since": Moment(when((streak or fails)[0])),
                        "fail_category": fails[-1]["fail_category"],
                        "fail_detail": fails[-1]["fail_detail"],
                    }
        return rows

    def flaky(self):
        rows = {}
        for key, found in grouped(self.judged, *CASE, "model").items():
            last = found[-20:]
            flips = sum(a["outcome"] != b["outcome"] for a, b in pairwise(last))
            both = any(
                a["outcome"] != b["outcome"]
                and a.get("commit", a["run_id"]) == b.get("commit", b["run_id"])
                for a, b in combinations(last, 2)
            )
            if flips >= 2:
                rows[key] = {
                    "flips": flips,
                    "total": len(last),
                    "pass_rate": pytest.approx(passes(last) / len(last)),
                    "confirmed": both or flips >= 4,
                }
        return rows

    def personas(self, keep=lambda event: True):
        rows = {}
        for key, found in grouped(filter(keep, self.events), "repo", "tool").items():
            sides = [[e for e in found if e["persona"] == who] for who in ("user", "admin")]
            if all(sides):
                latest = [[each[-1] for each in grouped(side, *CASE).values()] for side in sides]
                table = [[passes(side), len(side) - passes(side)] for side in latest]
                user, admin = (passes(side) / len(side) for side in sides)
                rows[key] = {
                    "gap": pytest.approx(admin - user),
                    "p_value": pytest.approx(scipy.fisher_exact(table).pvalue),
                }
        return rows

    def persona_gaps(self):
        sides = defaultdict(lambda: {"user": [], "admin": [], "any": []})
        for model in {event["model"] for event in self.judged}:
            for case, results in self.current(model).items():
                sides[*case[:3], model][case[4]].append(passes(results) == len(results))
        rows = {}
        for key, found in sides.items():
            user, admin = found["user"], found["admin"]
            if user and admin:
                table = [[side.count(True), side.count(False)] for side in (user, admin)]
                rows[key] = {
                    "gap": pytest.approx(sum(admin) / len(admin) - sum(user) / len(user)),
                    "p_value": pytest.approx(scipy.fisher_exact(table).pvalue),
                }
        return rows

    def diagnoses(self):
        tools = defaultdict(list)
        for *case, model in self.failures():
            runs = [run.cases[*case,] for run in self.main_runs(model) if (*case,) in run.cases]
            failed = list(takewhile(lambda run: passes(run) < len(run), reversed(runs)))
            first = min(when(event) for event in failed[-1] if event["outcome"] == "fail")
            tools[*case[:3], model].append((first, len(failed) == 1 and len(runs) > 1))
        return {
            key: {
                "cases": len(found),
                "failing_since": Moment(min(found)[0]),
                "newly_failing": sum(is_new for _, is_new in found),
            }
            for key, found in tools.items()
        }

    def milestone(self, model, now, min_cases):
        tools = {(repo, *tool) for repo, listed in self.catalogs.items() for tool in listed}
        tools |= {key for key in grouped(self.judged, *CASE[:3]) if key[0] not in self.catalogs}
        runs, current = self.main_runs(model, now), self.current(model, now)
        kept = self.current(model, now, for_proof=True)

        def named(repo, tool, host, *_):
            return None if host else repo, tool, host

        def proves(event):
            has_others = sum(tool[0] == event["repo"] for tool in tools) > 1
            return not (
                event.get("case_source") == "starter"
                or event.get("expect") == "no-call"
                or (event.get("tools_in_context") == 1 and has_others)
            )

        rows = {}
        for name in {named(*tool) for tool in tools}:
            last = [run for run in runs if name in {named(*case) for case in run.cases}][-5:]
            found = [
                event
                for run in last
                for case, results in run.cases.items()
                for event in results
                if named(*case) == name
            ]
            cases = {case: results for case, results in current.items() if named(*case) == name}
            failing = {case[3] for case, results in cases.items() if passes(results) < len(results)}
            proving = {case[3] for case in cases.keys() & kept if any(map(proves, cases[case]))}
            if not found:
                state = "untested"
            elif now - last[-1].time > timedelta(days=14):
                state = "stale"
            elif failing:
                state = "failing"
            else:
                state = "unsteady" if passes(found) / len(found) < 0.95 else "callable"
            needed = max(0, min_cases - len(proving - failing))
            proven = state == "callable" and not needed
            rows[name] = {"state": state, "proven": proven, "cases_needed": needed}, found
        return rows
