"""The events that every benchmark uses: 27 repos that run their whole suites in turn."""

import random
import uuid
from itertools import islice

import msgspec

from floor_contract.times import DAY, SECOND, format_time, now

REPOS, TOOLS, CASES = 27, 20, 8
RUN_SIZE = TOOLS * CASES
DAYS = 30
MODEL = "granite-4-h-tiny-4bit"
_CATEGORIES = ["schema-issue", "hallucination", "silent-fail", "text-leak"]


def events(count, seed=0, repos=REPOS):
    """`count` events of about 600 bytes, spread over the last 30 days whatever their number."""
    chance = random.Random(seed)
    runs = -(-count // RUN_SIZE)
    start, step = now() - DAYS * DAY, (DAYS * DAY - 600 * SECOND) // runs
    made = (e for run in range(runs) for e in suite_run(chance, run % repos, start + run * step))
    return list(islice(map(msgspec.json.encode, made), count))


def scattered(count, seed=0):
    """The same, with persona, model, mode, context and day drawn at random for each event."""
    chance, end = random.Random(seed), now()

    def redrawn(event):
        event |= {
            "persona": chance.choice(["user", "admin", "any"]),
            "model": f"model-{chance.randrange(4)}",
            "mode": chance.choice(["ci", "wild"]),
            "tools_in_context": chance.choice([1, 5, 10, 25, 50]),
            "timestamp": format_time(end - chance.randrange(DAYS * DAY)),
        }
        return event | {"replay_bundle": None} if event["mode"] == "wild" else event

    return [msgspec.json.encode(redrawn(msgspec.json.decode(raw))) for raw in events(count, seed)]


def one_long_run(count):
    """Run `long` of one more repo, with no plan. Its 20 tools have `count` cases between them."""
    suite = list(suite_run(random.Random(0), REPOS, now() - RUN_SIZE * SECOND))
    shared = {"run_id": "long", "run_planned": None}
    made = (suite[n % RUN_SIZE] | shared | {"case_id": f"case-{n}"} for n in range(count))
    return list(map(msgspec.json.encode, made))


def one_case_again(repos):
    """From each of the first `repos` repos, a case's result on a new commit of the main line."""
    start = now() - RUN_SIZE * SECOND
    last = (list(suite_run(random.Random(), repo, start))[-1] for repo in range(repos))
    return [event | {"run_planned": None} for event in last]


def suite_run(chance, repo, start):
    run_id, commit = str(uuid.UUID(int=chance.getrandbits(128))), f"{chance.getrandbits(160):040x}"
    for index in range(RUN_SIZE):
        tool, case = divmod(index, CASES)
        # A few cases always fail, a few flip, and the rest seldom fail.
        fails = chance.random() < {0: 1.0, 1: 0.4, 2: 0.4}.get((repo * 7 + index) % 50, 0.004)
        event = {
            "event_kind": "granite-floor.event.v1",
            "run_id": run_id,
            "case_id": f"tool-{tool}.case-{case}",
            "repo": f"plug-{repo:02}",
            "tool": f"plug{repo:02}.group{tool // 10}.action{tool}",
            "persona": "admin" if tool % 2 and case % 2 else "user",
            "mode": "ci",
            "outcome": "fail" if fails else "pass",
            "fail_category": chance.choice(_CATEGORIES) if fails else None,
            "fail_detail": "title: required, and the call left it out" if fails else None,
            "model": MODEL,
            "latency_ms": int(chance.lognormvariate(7, 0.5)),
            "timestamp": format_time(start // 1_000 * 1_000 + index * SECOND),
            "tools_in_context": 10,
            "chunk_id": f"group{tool // 10}",
            "chunk_size": 10,
            "commit": commit,
            "branch": "main",
            "runtime": "llama.cpp b9222",
            "run_planned": RUN_SIZE,
            "prompt_version_hash": commit[:16],
        }
        if tool == 0:
            event |= {"tool": "image.generate", "target_kind": "host-tool", "target_host": "host"}
        if fails:
            event["replay_bundle"] = {
                "user_prompt": "Make a note called Groceries, with milk and two loaves in it.",
                "granite_output": '{"name": "notes.create", "arguments": {"body": "milk"}}',
                "tool_state": {},
            }
        yield event


def lines(raws, size):
    """The events as JSON Lines, `size` to a body."""
    return [b"\n".join(raws[at : at + size]) for at in range(0, len(raws), size)]
