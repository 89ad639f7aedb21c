import json
import re
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import Refused
from floor_contract.event_parsing import parse_event
from floor_contract.event_schema import event_schema
from tests.support.events import event

LINES = (Path(__file__).parents[1] / "cases/timestamps.jsonl").read_text().splitlines()
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def wild(timestamp):
    return parse_event(json.dumps(event(case_id="c", mode="wild", timestamp=timestamp)).encode())


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["timestamp"])
def test_a_timestamp_names_its_instant_or_is_refused_with_the_reason(case):
    fits = jsonschema.Draft202012Validator(event_schema()).is_valid(
        event(timestamp=case["timestamp"])
    )
    assert fits == (case["want"] != "invalid")
    if fits:
        got, want = wild(case["timestamp"]), wild(case["want"])
        assert (got.time, got.identity) == (want.time, want.identity)
    else:
        with pytest.raises(Refused, match=case.get("says", "must be an RFC 3339 time")) as refusal:
            wild(case["timestamp"])
        assert refusal.value.field == "timestamp"


@given(
    seconds=st.integers(86_400, 2**36),
    decimals=st.text("019", max_size=12),
    offset=st.sampled_from([0, 120, -60, 330, -570]),
    spelling=st.tuples(st.sampled_from("Tt "), st.sampled_from(".,"), st.sampled_from([":", ""])),
    is_short=st.booleans(),
)
def test_every_spelling_of_an_instant_is_one_wild_result(
    seconds, decimals, offset, spelling, is_short
):
    separator, point, colon = spelling
    moment = EPOCH + timedelta(seconds=seconds)
    local = moment.astimezone(timezone(timedelta(minutes=offset))).isoformat(separator)
    zone = re.sub(":00$", "", local[19:]) if is_short else local[19:]
    spelled = wild(local[:19] + (decimals and point + decimals) + zone.replace(":", colon))
    assert spelled.time == seconds * 10**6 + int(decimals[:6].ljust(6, "0"))
    assert spelled.identity == wild(f"{moment:%Y-%m-%dT%H:%M:%S}.{decimals}0Z").identity


def test_a_wild_identity_with_nanoseconds_is_the_one_in_older_logs():
    assert (
        wild("2026-05-04T13:30:00.123456789+02:00").identity.hex()
        == "927346baae3e6e5a42f1d6fb601752ae26124271ca671642"
    )
