"""A real user's prompt is kept nowhere, however its event spells it."""

import json

import pytest

from floor_contract import privacy
from floor_contract.event_parsing import parse_event
from tests.ingest.test_verdicts import publish
from tests.support.events import event
from tests.support.tables import tables_holding

HASH = '"user_prompt_hash": "9f"'
WORDS = '"user_prompt": "PRIVATE"'


def wild(members):
    return json.dumps(event(mode="wild"))[:-1] + f", {members}}}"


def bundle(*members):
    return f'"replay_bundle": {{{", ".join([HASH, *members])}}}'


HIDDEN = [
    wild(bundle(WORDS, '"user_prompt": null')),
    wild(bundle('"user_prompt": {"text": "PRIVATE"}', '"user_prompt": null')),
    wild(bundle(WORDS.replace("_", "\\u005F"), '"user_prompt": null')),
    wild(bundle(WORDS, '"user_prompt": null').replace("user_", "\\u0075ser_")),
    wild(f"{bundle(WORDS)}, {bundle()}"),
    wild(bundle(WORDS) + ', "r\\u0065play_bundle": null'),
    wild(bundle(f'"turns": [{{{WORDS}, "user_prompt": null}}]')),
    wild(bundle(f'"turn": {{{WORDS}}}', '"turn": null')),
    wild(f'{WORDS}, "user_prompt": null'),
    wild(f'{bundle(WORDS)}, "mode": "ci"'),
    wild(f'{bundle(WORDS)}, "mode": "ci", "replay_bundle": null').replace("wild", "w\\u0069ld"),
    wild(bundle(WORDS, '"user_prompt": null', '"half": "\\ud83d"', f'"long": {"9" * 5_000}')),
]


async def test_a_prompt_under_a_repeated_key_is_refused_whichever_way_it_comes(floor):
    enveloped = [json.dumps({"to": "@floor", "content": raw}) for raw in HIDDEN]
    enveloped += [f'{{"to": "@floor", "content": {raw}}}' for raw in HIDDEN]
    head = '"record_kind": "granite-floor.event.v1", "record_id": "a"'
    records = [f'{{{head}, "recorded_at": "2026-01-01T00:00Z", "body": {raw}}}' for raw in HIDDEN]
    for envelope in enveloped:
        assert floor.post("/api/messages", envelope).error["code"] == "privacy"
    floor.post("events", "\n".join(HIDDEN))
    floor.post("records", "\n".join(records))
    health = await publish(floor, [*HIDDEN, *enveloped, "\n".join(HIDDEN)])
    assert (health["events_total"], health["rejected_by_code"]) == (0, {"privacy": 8 * len(HIDDEN)})
    assert await tables_holding(floor, "PRIVATE") == set()


@pytest.mark.parametrize(
    "raw",
    [
        wild(bundle('"user_prompt": null', '"user_prompt": null')),
        wild(bundle('"note": "user_prompt"', '"note": "\\u0061"')),
        json.dumps(event(own="wild"))[:-1] + f", {bundle(WORDS, WORDS)}}}",
    ],
)
def test_a_repeated_key_that_hides_no_real_users_prompt_is_accepted(raw):
    assert parse_event(raw.encode()).raw == raw.encode()


def test_a_usual_event_is_decoded_only_once(monkeypatch):
    monkeypatch.setattr(privacy, "json", None)
    scripted = json.dumps(event(replay_bundle={"user_prompt": 'Say "größe"'}))
    modes = [parse_event(raw.encode()).event.mode for raw in (scripted, wild(bundle()))]
    assert modes == ["ci", "wild"]
