"""The views that judge the main line, the slow and obvious way. Each gives rows by their key."""

from collections import defaultdict
from itertools import takewhile
from statistics import mean

import pytest

from tests.projections.plain_fold import Moment, p_value, when
from tests.projections.plain_history import (
    CASE,
    FORTNIGHT,
    commit_of,
    fails,
    flips,
    grouped,
    is_confirmed_flaky,
    passes,
)


def since(result):
    return Moment(when(result), result["time"])


def current(history):
    """Each case of today's tools under each model, in the jobs where it is not gone."""
    found = defaultdict(list)
    for repo, model in {(run.repo, run.model) for run in history.main}:
        for case in history.line(repo, model).cases:
            if case.key[:3] in history.tools and not case.is_gone:
                found[*case.key, model].append(case)
    return found


def failing(history):
    """Each failing case, in the job or jobs where its streak is longest."""
    found = {}
    for key, jobs in current(history).items():
        if longest := max((len(case.streak) for case in jobs if case.fails), default=0):
            found[key] = [case for case in jobs if case.fails and len(case.streak) == longest]
    return found


def failures(history):
    rows = {}
    for key, [case, *tied] in failing(history).items():
        rows[key] = {"streak": len(case.streak)}
        if not tied:
            rows[key] |= {
                "job": case.job,
                "failing_since": since(case.streak[0]),
                "fail_category": case.fails[-1]["fail_category"],
                "fail_detail": case.fails[-1].get("fail_detail"),
                "tags": case.fails[-1].get("tags") or [],
            }
    return rows


def flaky(history):
    results = [result for run in history.main for result in run.results]
    return {
        key: {
            "flips": flips(last),
            "total": len(last),
            "pass_rate": pytest.approx(len(passes(last)) / len(last)),
            "confirmed": is_confirmed_flaky(last),
        }
        for key, found in grouped(results, *CASE, "model", "job").items()
        if flips(last := found[-20:]) >= 2
    }


def diagnoses(history):
    tools, rows = defaultdict(list), {}
    for key, jobs in failing(history).items():
        tools[*key[:3], key[-1]].append(jobs)
    for key, cases in tools.items():
        rows[key] = {"cases": len(cases)}
        # The manual dates a failure by the failed runs at the end of one job's history.
        spells = [
            list(takewhile(bool, (fails(run.seen[case.key]) for run in reversed(case.runs))))
            for case, *_ in cases
        ]
        if all(spells) and all(len(jobs) == 1 for jobs in cases):
            first = min(
                (spell[-1][0] for spell in spells),
                key=lambda f: (history.commits[f["repo"], commit_of(f)].place, f["time"]),
            )
            pairs = zip(spells, cases, strict=True)
            new = sum(len(spell) == 1 < len(case.runs) for spell, [case] in pairs)
            rows[key] |= {"failing_since": since(first), "newly_failing": new}
    return rows


def persona_gaps(history):
    sides, rows = defaultdict(lambda: defaultdict(list)), {}
    for (*tool, _, persona, model), jobs in current(history).items():
        sides[*tool, model][persona].append(not any(case.fails for case in jobs))
    for key, found in sides.items():
        user, admin = found["user"], found["admin"]
        if user and admin:
            gap = sum(admin) / len(admin) - sum(user) / len(user)
            rows[key] = {"gap": pytest.approx(gap), "p_value": p_value(user, admin)}
    return rows


def milestone(history, model, now, *, min_cases=10, runs=5, persona=None, threshold=0.95):
    """Each tool's row, with the results that its stats cover."""
    lines = [history.line(repo, model, now) for repo in {run.repo for run in history.main}]

    def named(repo, tool, host, *_):
        return None if host else repo, tool, host  # The repos share a host tool.

    rows = {}
    for name in {named(*tool) for tool in history.tools}:

        def is_asked(case, name=name):
            return named(*case) == name and persona in (None, case[4])

        def asked(run):
            return [
                result for case, found in run.seen.items() if is_asked(case) for result in found
            ]

        last, fresh = [], []
        for line in lines:
            own = [run for run in line.runs if asked(run)]
            own = [run for run in own if not line.is_left_out(run.job)] or own
            full = {run.job: run for run in own if run.is_finished_and_full}
            own = [run for run in own if run in [*full.values(), *own[-runs:]]]
            last += own
            fresh += [r["time"] for run in own if run.commit == own[-1].commit for r in asked(run)]
        if name[2]:
            last.sort(key=lambda run: run.began)
            last = {*last[-runs:], *[run for run in last if run.is_finished_and_full][-1:]}
        results = [result for run in last for result in asked(run)]
        cases = [
            case
            for line in lines
            for case in line.cases
            if is_asked(case.key) and case.key[:3] in history.tools and not case.is_gone
        ]
        of_full = [result for run in last if run.is_finished_and_full for result in asked(run)]
        rates = [
            mean(result.get("outcome_raw", result["outcome"]) == "pass" for result in some)
            for some in filter(None, (results, of_full))
        ]
        if results and now - max(fresh) > FORTNIGHT:
            state = "stale"
        elif not cases:
            state = "untested"
        elif any(case.fails for case in cases):
            state = "failing"
        else:
            state = "unsteady" if min(rates) < threshold else "callable"
        proofs = [
            proof([c for c in line.cases if is_asked(c.key)], history.tools) for line in lines
        ]
        needed = max(0, min_cases - len(set().union(*proofs)))
        proven = state == "callable" and not needed
        rows[name] = {"state": state, "proven": proven, "cases_needed": needed}, results
    return rows


def proof(cases, tools):
    newest = max((case.latest["time"] for case in cases), default=None)
    cases = [case for case in cases if case.key[:3] in tools and not case.is_gone]

    def prompt(case):
        """A sender without hashes does not count a case a second time."""
        namesakes = [c.latest.get("prompt_hash", "") for c in cases if c.key[3] == case.key[3]]
        return case.latest.get("prompt_hash") or max(namesakes) or case.key[3]

    def proves(result):
        has_rivals = sum(tool[0] == result["repo"] for tool in tools) > 1
        return not (
            result.get("case_source") in ("starter", "trained")
            or result.get("expect") == "no-call"
            or result.get("called_tool") not in (None, result["tool"])
            or (result.get("tools_in_context") == 1 and has_rivals)
        )

    def was_left_out(case):
        later = [run for run in case.line.after(case.run) if run.is_finished_and_full]
        return case.job and any(run.job == case.job and case.key[:3] in run.tools for run in later)

    fresh = [c for c in cases if newest - c.latest["time"] < FORTNIGHT and not was_left_out(c)]
    shown = {prompt(case) for case in fresh if any(map(proves, passes(case.run.seen[case.key])))}
    return shown - {prompt(case) for case in cases if case.fails}
