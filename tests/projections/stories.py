"""Seeded histories of a repo: commits that edit its cases, and senders that say more or less."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import count

from tests.support.events import event

NOW = datetime.now(UTC)
MINUTE = timedelta(minutes=1)
DECLARED = ("branch", "commit", "commit_time", "job", "run_planned", "prompt_hash", "expect_hash")
MARKS = [{}] * 12 + [
    {"case_source": "starter"},
    {"case_source": "trained"},
    {"expect": "no-call"},
    {"called_tool": "t.other"},
    {"case_source": "generated"},
]
CONTEXTS = [{}, {}, {"tools_in_context": 0}, {"tools_in_context": 1}]
CONTEXTS += [{"tools_in_context": 7, "chunk_id": "t"}] * 2
REPAIRED = {"outcome_raw": "fail", "outcome_post_repair": "pass"}
RULES = [["quotes"], ["quotes", "type-coerce", "quotes"], ["null-drop", ""]]
TAGS = [None, [], ["de"], ["dates", "de"], ["dates"]]
EDITS = ["flip", "flip", "add", "drop", "case", "tool", "expect", "copy", "move", "merge"] + [
    None
] * 5


def record(kind, body, record_id, recorded_at, received_at):
    head = {"record_kind": f"granite-floor.{kind}.v1", "record_id": record_id, "body": body}
    return head | {"recorded_at": recorded_at.isoformat(), "received_at": received_at.isoformat()}


@dataclass(frozen=True)
class Written:
    """A case as a commit has it."""

    passes: bool
    prompt: str
    expects: str
    jobs: tuple
    marks: dict


@dataclass
class Commit:
    name: str
    made: datetime
    cases: dict  # By tool, case_id and persona.


class Story:
    """`records` are in order of receipt. The run ids, models and host start with `name`."""

    def __init__(self, chance, name, repo, length):
        self.chance, self.name, self.repo, self.serial = chance, name, repo, count()
        pick = self.pick = chance.choice
        self.jobs = pick([("unit", "e2e"), ("unit", "e2e"), ("unit", ""), ("", "")])
        self.main = pick(["main", "main", "trunk"])
        self.withheld = pick(
            [()] * 4 + [DECLARED, ("commit_time",), ("branch",), chance.sample(DECLARED, 3)]
        )
        self.undated = pick([0, 0, 0.4])
        self.upgraded_at = pick([0, 0, 0, length // 2])
        self.bad_luck, self.repairs = pick([0, 0.02, 0.1]), pick([0, 0, 0.1])
        self.soundness, self.listing = pick([1, 0.9, 0.6]), pick([0, 0.3, 1])
        self.commits, self.records, self.run_ids = [], [], []
        self.drift = timedelta(microseconds=chance.randrange(1000))

        days = pick([1, 3, 20, 45])
        for number, day in enumerate(sorted(chance.choices(range(1, days + 1), k=length))[::-1]):
            # No time is near a whole number of days ago, which the clock might cross meanwhile.
            start = NOW - timedelta(days=day, hours=6, milliseconds=-number) + 4 * number * MINUTE
            self.build(number, start + self.drift)
        self.records.sort(key=lambda each: datetime.fromisoformat(each["received_at"]))

    def maybe(self, odds):
        return self.chance.random() < odds

    def written(self):
        prompt, jobs = f"p{next(self.serial)}", self.pick([(0,), (0,), (1,), (0, 1)])
        return Written(self.maybe(self.soundness), prompt, "e", jobs, self.pick(MARKS))

    def edited(self, cases):
        cases = dict(cases)
        for edit in self.chance.choices(EDITS, k=2):
            tool, case_id, persona = key = self.pick(sorted(cases))
            case, new = cases[key], f"n{next(self.serial)}"
            maybe_broken = replace(case, passes=self.maybe(0.6))
            if edit == "flip":
                cases[key] = replace(case, passes=not case.passes or self.soundness == 1)
            elif edit == "add":
                cases[tool, new, persona] = replace(self.written(), passes=self.maybe(0.7))
            elif edit == "expect":
                cases[key] = replace(maybe_broken, expects=new)
            elif edit == "copy":
                cases[tool, new, persona] = case
            elif edit == "merge":
                cases[key] = replace(
                    case, prompt=cases[min(c for c in cases if c[0] == tool)].prompt
                )
            elif edit == "move":
                cases[key] = replace(case, jobs=self.written().jobs)
            elif edit and len(cases) > 2:
                del cases[key]
                if edit == "case":
                    cases[tool, new, persona] = maybe_broken
                for _ in range(self.pick([1, 1, 2]) if edit == "tool" else 0):
                    cases[f"t.n{next(self.serial)}", case_id, persona] = maybe_broken
        return cases

    def commit(self, kind, start):
        if not self.commits:
            keys = [("c0", "user"), ("c1", "user"), ("c0", "admin")]
            cases = {
                (t, *key): self.written() for t in ("t.one", "t.two", "h.draw") for key in keys
            }
            self.commits.append(Commit("first", start - MINUTE, cases))
        if kind in ("retry", "old"):
            return self.pick(self.commits if kind == "old" else self.commits[-1:])
        last = self.commits[-1]
        odd_times = [last.made, last.made - 30 * MINUTE, start + 900 * MINUTE]
        made = self.pick([start - MINUTE] * 12 + odd_times)
        commit = Commit(f"c{next(self.serial)}", made, self.edited(last.cases))
        self.commits += [commit] * (kind == "push")
        return commit

    def build(self, number, start):
        """One CI build: one job or both under a run id, and maybe a decision."""
        pick, run_id = self.pick, f"{self.name}-{number}"
        kind = pick(["push"] * 5 + ["retry"] * 3 + ["old", "request", "request", "request"])
        commit = self.commit(kind, start)
        is_terse = number < self.upgraded_at or self.maybe(0.05)
        withheld = {*(DECLARED if is_terse else self.withheld)}
        withheld |= {"commit_time"} if self.maybe(self.undated) else set()
        run = {
            "run_id": run_id,
            "repo": self.repo,
            "mode": pick(["ci"] * 24 + ["wild"]),
            "branch": pick(["pr", "wip"] if kind == "request" else [self.main] * 14 + ["master"]),
            "commit": commit.name,
            "commit_time": commit.made.isoformat(),
            **pick([{}] * 16 + [{"run_scope": "partial"}] * 3 + [{"run_scope": "sweep"}]),
        }
        skew = pick([0] * 12 + [-35, -1_000, 25, -20 * 24 * 60]) * MINUTE
        can_share = any(self.jobs) and "job" not in withheld
        for job in pick([[0], [0], [1], [0, 1] if can_share else [1]]):
            began = start + job * MINUTE / 2
            self.run(run | {"job": self.jobs[job]}, commit, job, began, skew, withheld)
            if kind != "request" and self.maybe(self.listing):
                self.catalog(run, commit, job, began, withheld)
        self.run_ids.append(run_id)
        if self.maybe(0.1):
            about = pick([pick(self.run_ids), self.run_ids[0]])
            body = {"run_id": about, "repo": pick([self.repo] * 3 + [None]), "reason": "broken"}
            self.decide(pick(["retraction", "retraction", "restoration"]), body, start + MINUTE)

    def run(self, fields, commit, job, began, skew, withheld):
        pick = self.pick
        cases = [(key, case) for key, case in commit.cases.items() if job in case.jobs]
        if fields.get("run_scope") == "partial":
            cases = self.chance.sample(cases, min(2, len(cases)))
        models, trials = pick(["x"] * 7 + ["y", "xy"]), range(1, pick([2, 2, 2, 3, 4]))
        planned = len(cases) * len(trials) * pick([1, len(models)])
        fields = fields | pick(CONTEXTS) | {"run_planned": planned, "pass_id": job + 1}
        due = [(model, *each, trial) for model in models for each in cases for trial in trials]
        if self.maybe(0.08):  # The job dies.
            due = due[: self.chance.randint(1, len(due) or 1)]
        # The second of two shards ends after the next build has begun, or never.
        shard = pick([None] * 10 + ["late", "late", "lost"])
        for index, (model, key, case, trial) in enumerate(due):
            is_second = shard and index % 2
            if is_second and shard == "lost":
                continue
            received = began + index * MINUTE / 240 + (6 * MINUTE if is_second else 0 * MINUTE)
            sent = (received + skew).astimezone(timezone(timedelta(hours=pick([0, -9]))))
            body = fields | self.result(key, case, sent)
            body |= {"model": f"{self.name}-{model}", "trial": trial}
            body = event(**{name: value for name, value in body.items() if name not in withheld})
            self.records.append(record("event", body, "any", sent, received))

    def result(self, key, case, sent):
        result = dict(zip(("tool", "case_id", "persona"), key, strict=True)) | case.marks
        result |= {"prompt_hash": case.prompt, "expect_hash": case.expects}
        result |= {
            "timestamp": sent.isoformat(),
            "latency_ms": int(self.chance.lognormvariate(5, 3)),
        }
        result |= {"target_host": f"{self.name}-host"} if key[0] == "h.draw" else {}
        result["tags"] = TAGS[result["latency_ms"] % len(TAGS)]
        rules = RULES[result["latency_ms"] % len(RULES)]
        tried = {"applied_repairs": [{"rule_id": rule, "audit_reason": "why"} for rule in rules]}
        if case.passes != self.maybe(self.bad_luck):
            return result | (REPAIRED | tried if self.maybe(self.repairs) else {})
        category = self.pick(["schema-issue", "text-leak"])
        result |= {"outcome": "fail", "fail_category": category, "fail_detail": str(sent)}
        return result | self.pick([{}, {"outcome_post_repair": "unrepairable"} | tried])

    def catalog(self, run, commit, job, began, withheld):
        tools = {key[0] for key, case in commit.cases.items() if job in case.jobs}
        tools = sorted(tools | self.pick([set(), set(), {"t.untested"}, {"t.one", "t.two"}]))
        host = {"tool": "h.draw", "target_host": f"{self.name}-host"}
        body = {"repo": self.repo, "tools": [host if tool == "h.draw" else tool for tool in tools]}
        body |= {"job": self.jobs[job], "commit_time": run["commit_time"]}
        body |= self.pick([{"branch": self.main}] * 6 + [{}, {}, {"branch": None}])
        self.decide("catalog", {k: v for k, v in body.items() if k not in withheld}, began)

    def decide(self, kind, body, at):
        record_id = f"{self.repo}-{next(self.serial)}"
        self.records.append(record(kind, body, record_id, at, at))
