"""On random histories, the gate agrees with a slow and obvious reading of its rules."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import count, pairwise
from operator import attrgetter

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from floor_contract.times import MINUTE, SECOND, format_time, now
from tests.support.events import event

START = now() - 100_000 * MINUTE
_examples = count()


@dataclass
class Run:
    name: str
    arrival: int
    time: int
    commit: str | None
    on_main: bool
    full: bool
    cases: dict  # Whether each (tool, case_id) passed.
    retracted: bool


def history(chance):
    """Two jobs, over commits that break, fix, add, drop and rename cases."""
    names = count()
    jobs = [{(tool, f"c{next(names)}"): True for tool in "ab" for _ in range(2)} for _ in range(2)]
    commits, runs = [jobs], []
    has_commits = chance.random() < 0.85
    for arrival in range(chance.randrange(2, 22)):
        kind = chance.choice(["push"] * 3 + ["retry"] * 2 + ["old", "request", "request"])
        if kind in ("push", "request"):
            jobs = [_edited(chance, job, names) for job in commits[-1]]
            commit = len(commits) if kind == "push" else f"request-{arrival}"
            commits += [jobs] * (kind == "push")
        else:
            commit = len(commits) - 1 if kind == "retry" else chance.randrange(len(commits))
            jobs = commits[commit]
        cases = {case: ok != (chance.random() < 0.1) for case, ok in chance.choice(jobs).items()}
        if not (full := chance.random() < 0.8):
            cases = dict(chance.sample(sorted(cases.items()), 1))
        skew = chance.choice([0] * 5 + [-35, -1_000, 25]) * MINUTE
        run = Run(
            name=f"run-{arrival}",
            arrival=arrival,
            time=START + arrival * (10 * MINUTE + SECOND) + skew,
            commit=str(commit) if has_commits else None,
            on_main=kind != "request",
            full=full,
            cases=cases,
            retracted=chance.random() < 0.05,
        )
        runs.append(run)
    return runs


def _edited(chance, job, names):
    job = dict(job)
    for edit in chance.choices(["flip", "add", "drop", "case", "tool", None, None], k=2):
        case = chance.choice(sorted(job))
        if edit == "flip":
            job[case] = not job[case]
        elif edit == "add":
            job[case[0], f"c{next(names)}"] = chance.random() < 0.5
        elif edit and len(job) > 1:
            passed = job.pop(case) and chance.random() < 0.5
            if edit != "drop":
                new = f"n{next(names)}"
                job[(case[0], new) if edit == "case" else (new, case[1])] = passed
    return job


def expected(head, runs, options):
    main = [run for run in runs if run.on_main and not run.retracted]

    def same_commit(a, b):
        return a is b or (a.commit is not None and a.commit == b.commit)

    def of_commit(run):
        return [other for other in [*main, head] if same_commit(run, other)]

    def before(a, b):
        return a.time < b.time or a.arrival < b.arrival

    def is_older_commit(run):
        return any(
            min(map(place, of_commit(run))) < min(map(place, of_commit(head)))
            for place in (attrgetter("time"), attrgetter("arrival"))
        )

    earlier = [
        run
        for run in main
        if run is not head and before(run, head)
        if same_commit(run, head) or is_older_commit(run)
    ]
    earlier.sort(key=lambda run: (min(r.time for r in main if same_commit(r, run)), run.time))
    own = [run for run in earlier if head.on_main and same_commit(run, head)]

    def baseline(case):
        having = [
            run for run in earlier if case in run.cases and (run.cases[case] or run not in own)
        ]
        return having and (having[-1].name, having[-1].cases[case])

    peers = [
        run
        for run in reversed(earlier)
        if head.full and run.full and not (run in own and run.cases.keys() <= head.cases.keys())
    ]

    def fit(run):
        shared = len(run.cases.keys() & head.cases.keys())
        return shared, 0 if shared else len({c for _, c in run.cases} & {c for _, c in head.cases})

    peer = max(peers, key=fit, default=None)
    removed = peer.cases.keys() - head.cases.keys() if peer else set()
    baselines, moved = {}, set()
    for case in head.cases:
        namesakes = [old for old in removed if old[1] == case[1]]
        if baseline(case):
            baselines[case] = baseline(case)
        elif len(namesakes) == 1:
            moved |= set(namesakes)
            baselines |= {case: baseline(namesakes[0])} if baseline(namesakes[0]) else {}
    passing = {case for case in removed if baseline(case) and baseline(case)[1]}

    def is_flaky(case):
        own_runs = sorted((r for r in main if case in r.cases), key=lambda run: run.time)
        last = [run for run in own_runs if run is not head][-20:]
        flips = sum(a.cases[case] != b.cases[case] for a, b in pairwise(last))
        both = any(a.cases[case] != b.cases[case] and same_commit(a, b) for a in last for b in last)
        return "ignore_flaky" in options and flips >= 2 and (both or flips >= 4)

    broke = {case for case, (_, passed) in baselines.items() if passed and not head.cases[case]}
    fixed = {case for case, (_, passed) in baselines.items() if not passed and head.cases[case]}
    new = {case for case, passed in head.cases.items() if not passed and case not in baselines}
    flaky = set(filter(is_flaky, broke))
    regressed, excused = broke - flaky, set()
    lost = passing - {case for case in moved if case[0] not in dict(head.cases.keys())}
    if lost and len(new) > len(removed - passing - moved) and "allow_removed" not in options:
        regressed, new = regressed | new, set()
    if "net" in options and len([case for case in fixed if not is_flaky(case)]) > len(regressed):
        regressed, excused = excused, regressed
    too_loose = "strict" in options and (new or passing or not baselines)
    lists = {"regressed": regressed, "flaky": flaky, "excused": excused, "new_failing": new}
    bases = Counter(name for name, _ in baselines.values())
    return not (regressed or too_loose), lists | {"fixed": fixed, "removed": removed}, bases


@settings(max_examples=60, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_the_gate_follows_its_rules_through_jobs_retries_renames_and_skewed_clocks(
    shared_floor, seed
):
    chance, repo = random.Random(seed), f"history-{next(_examples)}"
    runs = history(chance)
    shared_floor.send(
        event(
            run_id=run.name,
            repo=repo,
            tool=tool,
            case_id=case_id,
            outcome="pass" if passed else "fail",
            timestamp=format_time(run.time),
            commit=run.commit,
            branch="main" if run.on_main else "request",
            run_scope="full" if run.full else "partial",
        )
        for run in runs
        for (tool, case_id), passed in run.cases.items()
    )
    for run in runs:
        if run.retracted:
            shared_floor.post(f"runs/{run.name}/retract", {"reason": "broken", "repo": repo})
    for head in [run for run in runs if not run.retracted]:
        every = ("strict", "net", "ignore_flaky", "allow_removed")
        options = {name: "true" for name in every if chance.random() < 0.3}
        verdict = shared_floor.get("gate", run=head.name, repo=repo, **options)
        [part] = verdict["parts"]
        passed, lists, bases = expected(head, runs, options)
        found = {name: {(c["tool"], c["case_id"]) for c in part[name]} for name in lists}
        assert (verdict["pass"], found) == (passed, lists), (head, options)
        assert (set(part["bases"]), part["compared"]) == (set(bases), bases.total())
        assert bases[part["base"]] == max(bases.values(), default=0)
