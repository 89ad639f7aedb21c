"""The order of commits, the runs, the catalogs and the cases, worked out the slow, obvious way.

The `plain_*` modules use none of the product's code. They take records in order of arrival, each
with a `received_at`. No two results of a repo may share a time.
"""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cached_property

CASE = ("repo", "tool", "target_host", "case_id", "persona")
RUN = ("run_id", "repo", "job", "model", "mode", "branch", "run_scope", "commit")
FORTNIGHT = timedelta(days=14)
EPOCH = datetime.fromtimestamp(0, UTC)


def moment(text):
    return datetime.fromisoformat(text).astimezone(UTC)


def capped(text, record):
    return text and min(moment(text), moment(record["received_at"]))


def grouped(results, *fields):
    """Each group keeps the order of `results`."""
    groups = defaultdict(list)
    for result in results:
        groups[tuple(result.get(field) for field in fields)].append(result)
    return dict(groups)


def passes(results):
    return [result for result in results if result["outcome"] == "pass"]


def fails(results):
    return [result for result in results if result["outcome"] == "fail"]


def commit_of(result):
    return result.get("commit") or ("run", result["run_id"])


def is_confirmed_flaky(results):
    both = {commit_of(r) for r in passes(results)} & {commit_of(r) for r in fails(results)}
    return flips(results) >= 4 or (flips(results) >= 2 and bool(both))


def flips(results):
    return sum(results[n - 1]["outcome"] != results[n]["outcome"] for n in range(1, len(results)))


class Run:
    """The results that agree in all of `RUN`."""

    def __init__(self, results, history):
        first = results[0]
        self.results, self.cases = results, grouped(results, *CASE)
        self.id, self.repo, self.job, self.model, self.mode, self.branch = map(first.get, RUN[:6])
        self.scope, self.commit = first["run_scope"], commit_of(first)
        self.began, self.arrived = first["time"], min(result["arrival"] for result in results)
        self.is_retracted = history.is_retracted(self.id, self.repo)
        self.is_main = history.is_main(first)

        of_job = history.by_job[self.id, self.repo, self.job]
        planned = max(result.get("run_planned", 0) for result in of_job)
        is_for_each = self.job or len(of_job) > planned
        due = planned * len(grouped(of_job, "model")) if is_for_each else planned
        self.is_finished = len(of_job) >= due
        self.is_finished_and_full = self.is_finished and self.scope == "full"
        self.is_whole = self.is_finished_and_full and planned > 0

        # What the milestone and `failures` see of each case.
        self.seen = self.cases if self.is_finished else grouped(fails(results), *CASE)
        self.tools = {case[:3] for case in self.seen}

    def __repr__(self):
        return f"{self.id} of {self.job!r} on {self.commit}"


class Commit:
    def __init__(self, results):
        self.first = min(result["time"] for result in results)
        self.arrived = min(result["arrival"] for result in results)
        self.made = min((result["made"] for result in results if result["made"]), default=None)


class History:
    def __init__(self, records):
        results, self.listings, self.retractions = [], [], []
        for arrival, record in enumerate(records):
            body, kind = record["body"], record["record_kind"].split(".")[1]
            known = {
                "time": capped(record["recorded_at"], record),
                "made": capped(body.get("commit_time"), record),
                "job": body.get("job") or "",
                "arrival": arrival,
                "kind": kind,
            }
            if kind == "event":
                results.append({"run_scope": "full"} | body | known)
            else:
                (self.listings if kind == "catalog" else self.retractions).append(body | known)
        for each in (results, self.listings, self.retractions):
            each.sort(key=lambda found: found["time"])
        self.all = results
        self.kept = [r for r in results if not self.is_retracted(r["run_id"], r["repo"])]
        self.by_job = grouped(results, "run_id", "repo", "job")
        self.runs = [Run(found, self) for found in grouped(results, *RUN).values()]

    def is_retracted(self, run_id, repo):
        about = [d for d in self.retractions if d["run_id"] == run_id]
        about = [d["kind"] for d in about if d["repo"] in (None, repo)]
        return about[-1:] == ["retraction"]

    @cached_property
    def catalogs(self):
        """Each repo's, in order."""

        def place(catalog):
            before = [
                other["made"] or EPOCH
                for other in self.listings
                if other["repo"] == catalog["repo"] and other["time"] < catalog["time"]
            ]
            return catalog["made"] or max(before, default=EPOCH), catalog["time"]

        return grouped(sorted(self.listings, key=place), "repo")

    def branch(self, repo):
        return [None, *(c["branch"] for c in self.catalogs.get((repo,), []) if "branch" in c)][-1]

    def is_main(self, result):
        named = self.branch(result["repo"])
        return (
            result["mode"] == "ci"
            and result["run_scope"] not in ("sweep", "benchmark")
            and result.get("branch") in (None, "", *([named] if named else ["main", "master"]))
        )

    @cached_property
    def tools(self):
        """What every repo has today, as (repo, tool, host)."""
        tools = {c[:3] for run in self.main for c in run.cases if c[:1] not in self.catalogs}
        for (repo,), catalogs in self.catalogs.items():
            of_job, latest = {}, catalogs[-1]
            for catalog in catalogs:
                of_job = (of_job if catalog["job"] else {}) | {catalog["job"]: catalog}
            listing = set()
            for catalog in of_job.values():
                by = "made" if catalog["made"] and latest["made"] else "time"
                if latest[by] - catalog[by] < FORTNIGHT:
                    listed = [{"tool": t} if isinstance(t, str) else t for t in catalog["tools"]]
                    tools |= {(repo, t["tool"], t.get("target_host")) for t in listed}
                    listing.add(catalog["job"])
            for model in {run.model for run in self.main} if "" not in listing else ():
                unlisted = [c for c in self.line(repo, model).cases if c.job not in listing]
                tools |= {case.key[:3] for case in unlisted if case.fails and not case.is_gone}
        return tools

    @cached_property
    def commits(self):
        """Those of the main line, retracted or not, by repo and commit."""
        results = defaultdict(list)
        for run in self.runs:
            if run.is_main:
                results[run.repo, run.commit] += run.results
        commits = {key: Commit(found) for key, found in results.items()}
        for (repo, _), commit in commits.items():
            before = [
                other.made or EPOCH
                for (its_repo, _), other in commits.items()
                if its_repo == repo and other.first < commit.first
            ]
            commit.place = commit.made or max(before, default=EPOCH), commit.first
        return commits

    def place(self, run):
        """Where a main-line run's commit stands among its repo's."""
        return self.commits[run.repo, run.commit].place

    @cached_property
    def main(self):
        """The runs of the main line that are not retracted, in order."""
        runs = [run for run in self.runs if run.is_main and not run.is_retracted]
        return sorted(runs, key=lambda run: (self.place(run), run.began))

    def line(self, repo, model, until=None):
        runs = [run for run in self.main if (run.repo, run.model) == (repo, model)]
        return Line([run for run in runs if until is None or run.began < until], self.place)


class Line:
    """One repo's main line under one model, as the milestone and `failures` see it."""

    def __init__(self, runs, place):
        self.runs, self.place = runs, place
        of_jobs = {(key, run.job) for run in runs for key in run.seen}
        self.cases = [Case(key, job, self) for key, job in of_jobs]

    def is_left_out(self, job):
        latest = [run for run in self.runs if run.job == job][-1]
        full = [run for run in self.runs if run.is_finished_and_full]
        return bool(full) and full[-1].job != job and full[-1].began - latest.began >= FORTNIGHT

    def after(self, run):
        return [other for other in self.runs if self.place(other) > self.place(run)]


class Case:
    """One case in one job."""

    def __init__(self, key, job, line):
        self.key, self.job, self.line = key, job, line
        self.runs = [run for run in line.runs if run.job == job and key in run.seen]
        self.results = [result for run in self.runs for result in run.seen[key]]
        self.run, self.latest = self.runs[-1], self.results[-1]
        self.fails = [
            fail
            for run in self.runs
            for fail in fails(run.seen[key])
            if run is self.run
            or (run.commit == self.run.commit and self.latest["time"] - fail["time"] < FORTNIGHT)
        ]

    @property
    def streak(self):
        streak = []
        for result in self.results:
            streak = [*streak, result] if result["outcome"] == "fail" else []
        return streak or self.fails

    @cached_property
    def is_gone(self):
        return self.is_superseded() or self.is_outlived() or self.line.is_left_out(self.job)

    def is_superseded(self):
        later = self.line.after(self.run)
        whole = [run for run in later if run.is_whole and run.job == self.job]
        if self.job:
            return bool(whole)
        shares = any(run.cases.keys() & self.run.cases.keys() for run in whole[:20])
        return shares and any(self.key[:3] in run.tools for run in later)

    def is_outlived(self):
        line = self.line
        full = [run for run in line.runs if run.is_finished_and_full and self.key[:3] in run.tools]
        return (
            bool(full)
            and line.place(full[-1]) >= line.place(self.run)
            and full[-1].began - self.latest["time"] >= FORTNIGHT
        )
