"""Which repair rules fired for which tool, and which failures have a tag."""

import random

import pytest

from floor_contract.records.parsing import parse_record
from floor_contract.times import now
from floor_projections.engine.advance import advance, refresh, settle
from floor_projections.engine.rebuild import replay, scratch
from floor_projections.engine.verify import verify
from floor_projections.tally import MOST_RULES, Tally, add, count, decode, encode, stats
from floor_store.append import append
from floor_store.database import Database
from floor_store.deliveries import Delivery
from floor_store.read import read_head
from tests.projections import judging
from tests.projections.plain_history import History
from tests.projections.stories import Story
from tests.projections.test_stages import assert_same_tables
from tests.support.events import event, repaired


def rules(floor, **filters):
    return [row["repair_rules"] for row in floor.get("tools", **filters)["tools_summary"]]


def test_a_rule_counts_once_for_a_result_and_apart_in_ci_and_real_use(shared_floor, repo, retract):
    ci = [repaired("b", "b", "a"), repaired("b", "", "x" * 257), repaired("\0\ud800"), event()]
    wild = repaired("a", mode="wild", run_id="in use")
    shared_floor.send(each | {"repo": repo} for each in [*ci, wild])
    counted = rules(shared_floor, repo=repo)
    assert counted == [{"b": 2, "(other)": 1, "a": 1, "\ufffd\ufffd": 1}, {"a": 1}]
    assert next(iter(counted[0])) == "b"
    retract("run-1")
    assert rules(shared_floor, repo=repo) == [{"a": 1}]


@pytest.mark.parametrize("seed", range(5))
def test_a_tally_keeps_few_names_with_exact_counts_however_it_is_added_up(seed):
    chance = random.Random(seed)
    names = ["short", *(f"made up {number}" for number in range(200))]
    fired = [["short", *chance.sample(names[1:], 3)] for _ in range(300)]
    samples = [(None, False, False, True, each, 1, 0, 0) for each in fired]
    whole = Tally()
    for start in chance.sample(range(0, 300, 30), 10):
        whole = decode(encode(add(whole, decode(encode(count(samples[start : start + 30]))))))
    assert encode(whole) == encode(count(samples))
    kept = stats(whole, 1)["repair_rules"]
    assert (len(kept), sum(kept.values()), kept["short"]) == (MOST_RULES + 1, 1_200, 300)
    del kept["(other)"]
    assert kept == {name: sum(name in each for each in fired) for name in kept}


def redact_some(floor, story, chance):
    """Redacts a third of the results that name a rule, on the floor and in the story."""
    for position, record in enumerate(story.records, 1):
        body = record["body"]
        if "applied_repairs" in body and chance.random() < 0.3:
            assert floor.post(f"events/{position}/redact", {"reason": "a key"}).status == 200
            body |= {"applied_repairs": [{"rule_id": ""}], "tags": None, "fail_detail": None}


@pytest.mark.parametrize("seed", range(2))
async def test_after_redactions_the_figures_are_a_plain_folds_and_a_replays(floor, seed):
    chance = random.Random(seed)
    story = Story(chance, "s", "s/a", 12)
    floor.send(story.records, "records")
    before = rules(floor)
    async with Database(floor.database_url) as database, database.connection(None) as connection:
        async with scratch(connection, "once", "test"), scratch(connection, "steps", "test"):
            # These tables hold the names, and have yet to count some of them.
            await advance(connection, "steps", len(story.records) // 2)
            await settle(connection, "steps")
            position = await advance(connection, "steps", len(story.records))
            redact_some(floor, story, chance)
            head = await read_head(connection)
            while position < head:
                position = await advance(connection, "steps", min(head, position + 3))
                await refresh(connection, "steps", chance.choice(["count", "judge"]))
            await settle(connection, "steps")
            await replay(connection, "once", head)
            await assert_same_tables(connection, "steps", "once")
        assert (await verify(connection)).differences == []
    assert rules(floor) != before
    history = History(story.records)
    judging.assert_counts(floor, "s", history)
    judging.assert_milestone(floor, "s", history)


async def test_verify_finds_no_fault_in_tables_that_have_yet_to_see_a_redaction(start_floor):
    floor, other = start_floor(), start_floor()
    for each in (floor, other):
        each.send([repaired("mine", case_id="c")])
        assert rules(each) == [{"mine": 1}]
    other.post("events/1/redact", {"reason": "a key"})
    redaction = parse_record(other.request("GET", "records", after=1).body.strip())
    floor.stop()
    async with Database(floor.database_url) as database, database.connection(None) as connection:
        await append(connection, [Delivery("http", None, [redaction], [])], now())
        assert await verify(connection) == (2, [], [])


def test_failures_with_a_tag_come_in_full_pages_and_in_the_usual_order(shared_floor, repo):
    def tags(number):
        return ["x", "de"] if number % 150 == 7 else ["DE", "de-AT"] if number % 2 else None

    def pages(**params):
        page = shared_floor.get("failures", repo=repo, **params)
        rest = pages(**params | {"cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return [[row["case_id"] for row in page["failures"]], *rest]

    failed = {"repo": repo, "outcome": "fail"}
    shared_floor.send(event(case_id=f"{n:03}", tags=tags(n), **failed) for n in range(600))
    shared_floor.send([event(case_id="457", trial=2, tags=["de"], **failed)])
    assert pages(tag="de", limit=3) == [["457", "007", "157"], ["307"]]
    assert pages(tag="de", limit=2) == [["457", "007"], ["157", "307"]]
    assert pages(tag="fr") == [[]]
    assert list(map(len, pages(limit=300))) == [300, 300]

    _, second = shared_floor.get("failures", repo=repo, tag="de", limit=2)["failures"]
    assert second["tags"] == ["x", "de"]
    shared_floor.post(f"events/{second['position']}/redact", {"reason": "a key"})
    assert pages(tag="de") == [["457", "157", "307"]]
