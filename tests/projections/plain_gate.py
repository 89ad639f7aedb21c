"""The gate, the slow and obvious way. A baseline is a dict from runs to their results of a case."""

from collections import Counter

from tests.projections.plain_history import FORTNIGHT, fails, is_confirmed_flaky, passes


def flat(baseline):
    return [result for results in baseline.values() for result in results]


def came_before(run, head):
    is_other = run.repo == head.repo and run.id != head.id and not run.is_retracted
    return is_other and (run.began < head.began or run.arrived < head.arrived)


def jobs_beside(history, head):
    named = head.id, head.repo, head.model
    return [run for run in history.runs if (run.id, run.repo, run.model) == named]


class Job:
    """A run's results for one repo, model and job, beside their baselines."""

    def __init__(self, history, head, is_strict=False, peer_only=False):
        self.history, self.head, self.is_strict = history, head, is_strict
        earlier = [r for r in history.main if r.model == head.model and came_before(r, head)]
        self.own = [run for run in earlier if head.is_main and run.commit == head.commit]
        self.earlier = [run for run in earlier if run not in self.own and self.is_older(run)]

        self.peer = self.find_peer()
        if peer_only:
            return
        is_full = self.peer and head.scope == "full"
        self.removed = self.peer.cases.keys() - self.still_run() if is_full else set()
        self.baselines, self.taken = {}, {}
        for case, results in head.cases.items():
            baseline = self.baseline(case, fails(results))
            if not baseline and (old := self.former(case)):
                baseline, self.taken[case] = self.baseline(old, fails(results)), old
            if baseline:
                self.baselines[case] = baseline

    def still_run(self):
        """Its cases, and those that have moved to another job."""
        found = set(self.head.cases)
        for run in jobs_beside(self.history, self.head):
            peer = Job(self.history, run, self.is_strict, peer_only=True).peer
            are_known = peer and (peer.job, self.peer.job) == (run.job, self.head.job)
            found |= run.cases.keys() - (peer.cases if are_known and type(self) is Job else ())
        return found

    def is_older(self, run):
        if not self.head.is_main:
            return True
        its, heads = (self.history.commits[each.repo, each.commit] for each in (run, self.head))
        return its.place < heads.place or (
            not (its.made and heads.made) and its.arrived < heads.arrived
        )

    def latest(self, found):
        """Those on the latest commit, and of the head's job if it has any."""
        found = {run: results for run, results in found.items() if results}
        runs = [run for run in found if run.job == self.head.job] or list(found)
        return {run: found[run] for run in runs if run.commit == runs[-1].commit}

    def among(self, runs, case):
        found = {run: run.cases.get(case, []) for run in runs}
        trusted = self.latest({r: each if r.branch else passes(each) for r, each in found.items()})
        is_recent = any(self.head.began - r["time"] < FORTNIGHT for r in passes(flat(trusted)))
        return trusted if is_recent else self.latest(found)

    def baseline(self, case, fails_now=False):
        usual = self.among(self.earlier, case)
        own = {run: run.cases[case] for run in self.own if case in run.cases}
        if any(run.job == self.head.job and case in run.cases for run in self.earlier):
            own = {run: results for run, results in own.items() if run.job == self.head.job}
        throughout = [run for run, results in own.items() if not fails(results)]
        if fails_now and throughout:
            return {run: own[run] for run in throughout}
        return usual or (own if passes(flat(own)) else {})

    def find_peer(self):
        job = self.head.job
        for runs in (self.earlier, self.own):
            runs = [run for run in runs if run.is_finished_and_full and job in ("", run.job)]
            if runs and job:
                return runs[-1]
            if runs:
                return self.likeliest(runs)
        runs = [run for run in self.earlier if run.is_finished_and_full]
        if not runs or self.head.is_main:
            return None
        theirs = (peer := self.likeliest(runs)).cases.keys()
        gave = any(peer in self.among(runs, case) for case in self.head.cases)
        has_most = len(theirs & self.head.cases.keys()) > len(theirs) / 2
        return peer if gave and (has_most or self.is_strict) else None

    def likeliest(self, runs):
        gave = Counter(run for case in self.head.cases for run in self.among(runs, case))
        return max(reversed(runs), key=gave.__getitem__)

    def former(self, case):
        """The removed case that a new one is taken for."""
        asks = self.head.cases[case][-1].get("prompt_hash")
        alike = [c for c in self.removed if asks and self.prompt(self.peer, c) == asks]
        namesakes = [old for old in self.removed if old[3:] == case[3:]]
        same = [old for old in alike if old[4] == case[4]]
        return next((found[0] for found in (alike, same, namesakes) if len(found) == 1), None)

    def prompt(self, run, case):
        return run.cases[case][-1].get("prompt_hash") or case[3]

    def distinct(self, run, cases):
        return {(case[1:3], case[4], self.prompt(run, case)) for case in cases}

    def merged_prompts(self):
        then, now = set(), set()
        for case, baseline in self.baselines.items():
            pair = [*passes(flat(baseline))[-1:], self.head.cases[case][0]]
            if len(pair) == 2 and all("prompt_hash" in result for result in pair):
                for side, result in zip((then, now), pair, strict=True):
                    side.add((result["tool"], result["persona"], result["prompt_hash"]))
        return max(0, len(then) - len(now))

    def has_regressed(self, case):
        baseline, now = self.baselines[case], self.head.cases[case]
        was_steady = any(not fails(results) for results in baseline.values())
        return (was_steady and fails(now)) or (passes(flat(baseline)) and not passes(now))

    def has_changed(self, case):
        then, now = (
            {result["expect_hash"] for result in results if "expect_hash" in result}
            for results in (flat(self.baselines[case]), self.head.cases[case])
        )
        return then and now and then != now

    def is_fixed(self, case):
        is_shared = list(self.taken.values()).count(self.taken.get(case)) > 1
        return not (
            passes(flat(self.baselines[case]))
            or fails(self.head.cases[case])
            or self.has_changed(case)
            or is_shared
        )

    def is_flaky(self, case):
        job = list(self.baselines[case])[-1].job
        results = [
            result
            for run in self.history.main
            if (run.model, run.job) == (self.head.model, job) and run.id != self.head.id
            for result in run.cases.get(case, [])
        ]
        return is_confirmed_flaky(results[-20:])


def stand_in(history, head):
    def full(runs):
        return [run for run in runs if run.is_finished_and_full and came_before(run, head)]

    def is_alike(run):
        return run.model != head.model and run.cases.keys() & head.cases

    runs = [run for run in full(history.main) if run.job == head.job]
    if head.is_main:
        arrived = history.commits[head.repo, head.commit].arrived
        runs = [run for run in runs if run.model == head.model and run.arrived < arrived]
    elif not (runs := runs or list(filter(is_alike, full(history.main)[-20:]))):
        tested = [r for r in history.runs if (r.job, r.mode) == (head.job, "ci")]
        tested = [r for r in tested if came_before(r, head) and r.commit != head.commit]
        by_arrival = sorted(tested, key=lambda run: -run.arrived)
        commits = Counter(branch for branch, _ in {(r.branch, r.commit): 1 for r in by_arrival})
        for branch, _ in commits.most_common(1):
            is_exempt = branch == head.branch and head.results[0]["made"]
            runs = [run for run in full(tested) if run.branch == branch and not is_exempt]
    return runs[-1] if runs else None


class BesideStandIn(Job):
    """What a pull request's job that has no peer has removed or changed."""

    def find_peer(self):
        head, other = self.head, stand_in(self.history, self.head)
        if other and head.scope == "full" and not head.is_main and other.branch != head.branch:
            return (
                other
                if head.job or (not other.is_main and other.cases.keys() & head.cases)
                else None
            )
        return None

    def baseline(self, case, fails_now=False):
        return {self.peer: self.peer.cases[case]} if self.peer and case in self.peer.cases else {}


class Part:
    """The jobs of a run under one model."""

    def __init__(self, history, head, is_strict):
        self.history, self.model = history, head.model
        self.jobs = [Job(history, run, is_strict) for run in jobs_beside(history, head)]
        self.borrowed = [
            BesideStandIn(history, job.head, is_strict) for job in self.jobs if not job.peer
        ]
        self.results = [result for job in self.jobs for result in job.head.results]
        self.compared = self.where(lambda job, case: True)

    def where(self, holds, more=()):
        return {case for job in (*self.jobs, *more) for case in job.baselines if holds(job, case)}

    def lists(self, options):
        broke, fixed = self.where(Job.has_regressed), self.where(Job.is_fixed)
        steady = self.where(lambda job, case: job.has_regressed(case) and not job.is_flaky(case))
        flaky = self.where(Job.is_flaky) - steady if "ignore_flaky" in options else set()
        is_net_gain = "net" in options and len(fixed - broke - flaky) > len(broke - flaky)
        return {
            "regressed": set() if is_net_gain else broke - flaky,
            "excused": broke - flaky if is_net_gain else set(),
            "flaky": broke & flaky,
            "fixed": fixed - broke,
            "changed": self.where(Job.has_changed, self.borrowed),
            "new_failing": {
                case
                for job in self.jobs
                for case, results in job.head.cases.items()
                if case not in job.baselines and fails(results)
            },
            "removed": {case for job in self.jobs + self.borrowed for case in job.removed},
        }

    def merged_prompts(self):
        return max(job.merged_prompts() for job in self.jobs + self.borrowed)

    def silent_jobs(self):
        def of_run(one):
            return [run for run in self.history.runs if (run.id, run.repo) == (one.id, one.repo)]

        peers = [job.peer for job in self.jobs if job.peer]
        usual = {run.job for peer in peers for run in of_run(peer) if run.is_main}
        return usual - {run.job for run in peers + of_run(self.jobs[0].head)}

    def objections(self, options):
        """Why the part fails. It passes if there is nothing."""
        head, lists = self.jobs[0].head, self.lists(options)
        passing, lost, fresh, kept = set(), set(), set(), set()
        for job in self.jobs:
            passing |= (its := {c for c in job.removed if passes(flat(job.baseline(c)))})
            lost |= job.distinct(job.peer, its - set(job.taken.values()))
            clean = {case for case, results in job.head.cases.items() if not fails(results)}
            fresh |= job.distinct(job.head, clean - job.baselines.keys())
            kept |= job.distinct(job.head, job.baselines)
        for job in self.borrowed:
            its = {case for case in job.removed if passes(job.peer.cases[case])}
            lost |= job.distinct(job.peer, its - set(job.taken.values()))
            kept |= job.distinct(job.head, job.baselines)
        has_another_branch = any(
            run.mode == "ci" and run.branch != head.branch and came_before(run, job.head)
            for run in self.history.runs
            for job in self.jobs
        )
        found = {"regressed": lists["regressed"]}
        found["unfinished"] = not all(job.head.is_finished for job in self.jobs)
        if "allow_removed" not in options:
            found["removed"] = len(lost) + self.merged_prompts() > len(fresh - kept)
            found["changed"] = self.where(
                lambda job, case: job.has_changed(case) and passes(flat(job.baselines[case])),
                self.borrowed,
            )
        if "allow_new" not in options and not head.is_main and not self.compared:
            found["new"] = fails(self.results) and has_another_branch
        if "allow_new" not in options:
            found["stand-in"] = any(
                case not in job.baselines and fails(results) and passes(other.cases.get(case, []))
                for job in self.jobs
                if not job.peer and (other := stand_in(self.history, job.head))
                for case, results in job.head.cases.items()
            )
        if "strict" in options:
            found["silent job"] = self.silent_jobs()
            found["partial"] = head.scope == "partial"
            found["strict"] = lists["new_failing"] or passing or not self.compared
        return {name for name, holds in found.items() if holds}


def parts(history, run_id, repo, is_strict):
    heads = {run.model: run for run in history.runs if (run.id, run.repo) == (run_id, repo)}
    return [Part(history, head, is_strict) for head in heads.values()]
