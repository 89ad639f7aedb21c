"""As a random history unfolds, each verdict agrees with a slow and obvious reading of the rules."""

import random

import pytest

from tests.projections import judging, plain_gate, plain_insight
from tests.projections.plain_history import History
from tests.projections.stories import NOW, Story

SEEDS = range(40)


def story(seed):
    chance, name = random.Random(seed), f"h{seed}"
    return chance, name, Story(chance, name, f"{name}/a", chance.randrange(2, 22))


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_follow_the_rules_through_jobs_retries_renames_and_skewed_clocks(
    shared_floor, seed
):
    chance, name, told = story(seed)
    records, sent = told.records, 0
    for stop in [*sorted(chance.sample(range(1, len(records)), len(records) // 30)), len(records)]:
        shared_floor.send(records[sent:stop], "records")
        history, sent = History(records[:stop]), stop
        newest = max(history.runs, key=lambda run: run.arrived)
        judging.assert_gate(shared_floor, history, newest, chance)
        judging.assert_cases(shared_floor, history)
        judging.assert_milestone(shared_floor, name, history, told.repo)
    for head in {run.id: run for run in history.runs}.values():
        judging.assert_gate(shared_floor, history, head, chance)
    judging.assert_milestone(shared_floor, name, history, told.repo, **judging.some_bars(chance))


def test_the_histories_reach_every_verdict():
    reached = set()
    for seed in SEEDS:
        _, name, told = story(seed)
        history = History(told.records)
        for run in history.runs:
            part = plain_gate.Part(history, run, is_strict=False)
            for options in ([], ["strict", "net", "ignore_flaky"]):
                reached |= part.objections(options) or {"passed"}
                reached |= {name for name, cases in part.lists(options).items() if cases}
        for row, _ in plain_insight.milestone(history, f"{name}-x", NOW, min_cases=2).values():
            reached.add("proven" if row["proven"] else row["state"])
    assert reached == {
        *judging.WORDS,
        *("passed", "strict", "excused", "flaky", "fixed", "new_failing"),
        *("untested", "stale", "failing", "unsteady", "callable", "proven"),
    }
