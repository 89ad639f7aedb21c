"""What the senders sent, and what they were told about it."""

import json
from collections import Counter
from dataclasses import dataclass

from tests.support.events import event


def key_of(event):
    """No two of the senders' results share it."""
    return event["run_id"], event["case_id"]


@dataclass(frozen=True)
class Item:
    """One thing to send. `counter` names what it must add one to: a result, reject or conflict."""

    counter: str
    event: dict

    @property
    def text(self):
        return json.dumps(self.event)


class Ledger:
    def __init__(self):
        self.made = {}  # every distinct result, by its key
        self.acknowledged = set()
        self.visible = []  # answered 200, so in the views from then on
        self.sure = Counter()  # deliveries that the floor answered for
        self.doubtful = Counter()  # deliveries whose answer never came, which may count or not
        self.answers = Counter()  # by (door, answer)
        self.broken_promises = []

    def draw(self, rng):
        """Mostly new results, with some repeats, conflicts and bad events among them."""
        roll = rng.random()
        if roll < 0.04:
            return Item("reject", event(persona="root"))
        if roll < 0.12 and self.visible:
            first = self.made[rng.choice(self.visible)]
            if roll < 0.08:
                return Item("result", first)
            return Item("conflict", first | {"latency_ms": rng.randrange(10**6, 10**12)})
        run, case = rng.randrange(16), rng.randrange(60)
        # The runs share their cases, so that a case has a history for the main line's views.
        is_taken = (f"run-{run}", f"shared-{case}") in self.made
        return self.result(
            **_declared(run),
            **({} if is_taken else {"case_id": f"shared-{case}"}),
            repo=["plug-notes", "plug-mail"][case // 30],
            tool=f"tool.{case % 4}",
            persona=["user", "admin", "any"][case % 3],
            prompt_hash=f"prompt-{case}",
            mode=rng.choice(["ci", "ci", "wild"]),
            outcome=rng.choice(["pass", "pass", "fail"]),
            latency_ms=rng.randrange(1, 9000),
            timestamp=f"2026-05-{rng.randint(10, 14)}T{rng.randint(10, 23)}:00:00Z",
        )

    def result(self, **fields):
        made = event(**{"case_id": f"case-{len(self.made)}"} | fields)
        self.made[key_of(made)] = made
        return Item("result", made)

    def acknowledge(self, items, *, visible=False):
        self.sure.update(item.counter for item in items)
        for key in (key_of(item.event) for item in items if item.counter == "result"):
            self.acknowledged.add(key)
            if visible:
                self.visible.append(key)

    def doubt(self, items):
        self.doubtful.update(item.counter for item in items)


def _declared(run):
    """Three runs in four name a job and a commit. Their plans are met at different times."""
    if run % 4 == 0:
        return {"run_id": f"run-{run}"}
    return {
        "run_id": f"run-{run}",
        "branch": "proposed" if run % 5 == 0 else "main",
        "job": f"job-{run % 2}",
        "commit": f"{run // 3:040x}",
        "commit_time": f"2026-05-0{1 + run // 3}T00:00:00Z",
        "run_planned": run,
    }
