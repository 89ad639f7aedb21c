"""Any order, batching and repetition of the same records gives the figures of a plain fold."""

import json
import random

import pytest

from tests.projections import judging
from tests.projections.plain_history import History
from tests.projections.stories import Story


def shuffled_story(chance, name):
    """The records of two repos that share run ids, models and a host tool."""
    stories = [Story(chance, name, name + r, chance.choice([2, 6, 35])) for r in ("/a", "/b%")]
    records = [record for story in stories for record in story.records]
    chance.shuffle(records)
    return records


def deliver(floor, name, records, chance):
    """Sends some records twice, and reads in between, so that the views are mended bit by bit."""
    sent = 0
    while sent < len(records):
        batch = records[sent : sent + chance.choice([1, 7, 40, 300])]
        sent += len(batch)
        floor.send(batch + chance.sample(records[:sent], len(batch) // 4), "records")
        if chance.random() < 0.3:
            history = History(records[:sent])
            judging.assert_cases(floor, history)
            judging.assert_milestone(floor, name, history)


def assert_figures(floor, name, history, chance):
    judging.assert_counts(floor, name, history)
    judging.assert_cases(floor, history)
    for bars in ({}, judging.some_bars(chance)):
        judging.assert_milestone(floor, name, history, **bars)
        judging.assert_history(floor, name, history, f"{name}/a", **bars)
    for head in chance.sample(history.runs, min(4, len(history.runs))):
        judging.assert_gate(floor, history, head, chance)


@pytest.mark.parametrize("seed", range(12))
def test_live_figures_are_those_of_a_plain_fold(shared_floor, seed):
    chance, name = random.Random(seed), f"story{seed}"
    records = shuffled_story(chance, name)
    history, before = History(records), shared_floor.get("health")["events_total"]
    deliver(shared_floor, name, records, chance)
    assert_figures(shared_floor, name, history, chance)
    health = shared_floor.get("health")
    assert (health["events_total"], health["status"]) == (before + len(history.all), "ok")


def test_figures_survive_a_rebuild_a_restart_and_a_move(start_floor, cli, tmp_path):
    chance = random.Random(100)
    stories = {f"s{n}": shuffled_story(chance, f"s{n}") for n in range(4)}
    histories = {name: History(records) for name, records in stories.items()}
    assert any(history.retractions and history.listings for history in histories.values())

    def check(floor):
        for name, history in histories.items():
            assert_figures(floor, name, history, chance)
        assert floor.get("health")["events_total"] == sum(len(h.all) for h in histories.values())

    floor = start_floor()
    for name, records in stories.items():
        deliver(floor, name, records, chance)
    assert cli("verify", "--database-url", floor.database_url).returncode == 0
    done = cli("rebuild", "--database-url", floor.database_url, "--json")
    assert json.loads(done.stdout)["skipped"] == 0
    check(floor)
    check(floor.restart())

    export = cli("export", "--url", floor.url).stdout
    (tmp_path / "export.jsonl").write_text(export)
    other = start_floor()
    assert cli("emit", "--url", other.url, tmp_path / "export.jsonl").returncode == 0
    other.settle()
    check(other)
    assert cli("export", "--url", other.url).stdout == export
    assert other.get("repos") == floor.get("repos")
