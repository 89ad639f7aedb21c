"""The files in tests/cases/, each with its right totals."""

import json
from pathlib import Path

import pytest

from floor_cli.main import main
from floor_contract.event_parsing import parse_event
from floor_contract.times import parse_time

CASES = Path(__file__).parents[2] / "cases"
ANSWERS = {
    f"{kind}/{name}": answer
    for kind in ("junit", "bfcl")
    for name, answer in json.loads((CASES / kind / "answers.json").read_text()).items()
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_file_imports_with_its_right_totals(name, tmp_path):
    written, answer = tmp_path / "events.jsonl", ANSWERS[name]
    assert main(["import", name.split("/")[0], str(CASES / name), "--events", str(written)]) == 0
    parsed = list(map(parse_event, written.read_bytes().splitlines()))
    assert len({each.identity for each in parsed}) == len(parsed)
    events = [each.event for each in parsed]
    got = {
        "passed": sum(event.outcome == "pass" for event in events),
        "failed": sum(event.outcome == "fail" for event in events),
        "tools": sorted({event.tool for event in events}),
        "case_ids": sorted({event.case_id for event in events}),
        "timed": sum(not event.latency_unmeasured for event in events),
    }
    assert {key: answer.get(key, value) for key, value in got.items()} == got
    if "timestamp" in answer:
        assert {each.time for each in parsed} == {parse_time(answer["timestamp"])}
