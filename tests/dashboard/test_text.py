"""Whatever was sent is shown as it was sent, and stays text."""

import json
import re
from typing import NamedTuple

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from floor_cli.demo.reports import reports
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND
from floor_contract.records.reports.base import Report
from floor_contract.times import now
from tests.dashboard.visitor import PHONE, recent

MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>/?#%&"
FREE_TEXT = {"model", "name", "prompt", "response", "reply", "say", "detail", "expected", "cpu"}
FREE_TEXT |= {"candidate_id", "rollback_model", "notes", "problems", "warnings", "required"}
FREE_TEXT |= {"description", "tool", "base", "file", "skipped"}


class Digits(NamedTuple):
    text: str


def marked(value, key=None):
    """A report with markup added to each of its free texts."""
    if isinstance(value, dict):
        return {name: marked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [marked(item, key) for item in value]
    return value + MARKUP if isinstance(value, str) and key in FREE_TEXT else value


@pytest.fixture(scope="module")
def hostile(start_module_floor):
    floor = start_module_floor()
    names = dict.fromkeys(("repo", "tool", "model", "case_id", "chunk_id", "commit"), MARKUP)
    fail = names | {
        "outcome": "fail",
        "fail_detail": MARKUP,
        "called_tool": MARKUP,
        "fail_sub_category": MARKUP,
        "replay_bundle": {"user_prompt": MARKUP, "granite_output": MARKUP, MARKUP: MARKUP},
        "multiturn": {"step_count": 1, "failed_at_step": 1, "expected_tools": [MARKUP]},
        "applied_repairs": [{"rule_id": MARKUP, "audit_reason": MARKUP}],
    }
    floor.send(
        [
            recent(3, run_id=f"first{MARKUP}", **fail),
            recent(2, run_id=f"base{MARKUP}", **names),
            recent(1, run_id=MARKUP, **fail),
            recent(1, run_id=MARKUP, persona="admin", **names),
            recent(1, run_id=MARKUP, target_host=MARKUP, **names | {"tool": f"host{MARKUP}"}),
            recent(mode="wild", outcome="fail", **names | {"tool": "constructor"}),
            recent(1, run_id="..", **names | {"tool": "constructor", "case_id": "__proto__"}),
        ]
    )
    assert floor.post("events", recent(**names, persona=MARKUP)).status == 422
    bodies = [msgspec.to_builtins(body) for _, body in reports(now()) if isinstance(body, Report)]
    floor.send([new_record(REPORT_KIND, marked(x), x["report_id"]) for x in bodies], "records")
    return floor


def test_markup_in_any_name_or_text_stays_text_on_every_page(hostile, visit):
    reader = visit(hostile, **PHONE)
    plain = ("tools", "states", "personas", "failures", "flaky", "runs", "events", "models")
    plain += ("real_use",)
    suites = ("promotion", "eval_gate", "bench", "probe", "tune", "forge")
    for params in [
        {},
        *({"page": page} for page in (*plain, *suites, "health")),
        {"page": "tool", "repo": MARKUP, "tool": MARKUP},
        {"page": "tool", "target_host": MARKUP, "tool": f"host{MARKUP}"},
        {"page": "event", "position": 1},
        {"page": "run", "run_id": MARKUP},
        {"page": "run", "run_id": ".."},
        {"page": "compare", "base": f"base{MARKUP}", "head": MARKUP},
        {"page": "review", "report_id": "demo-smoke-anvil-3"},
        {"page": "eval_gate", "report_id": "demo-anvil-v2b-gate"},
        {"page": "bench_report", "report_id": "demo-small-3b-bench", "task": "code-1"},
        {"page": "probe", "report_id": "demo-probe", "test": "T3"},
        {"page": "tune", "report_id": "demo-tune"},
        {"page": "forge", "report_id": "demo-forge"},
    ]:
        reader.open(**params)
        assert MARKUP in reader.main.inner_text(), params
        assert reader.main.locator("img, script, .notice").count() == 0, params
        assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), params


def test_links_work_whatever_the_names_hold(hostile, visit):
    reader = visit(hostile).open()
    reader.follow(MARKUP, within=reader.card("Fix first"))
    reader.follow(MARKUP, within=reader.card("Cases"))
    expect(reader.card("Prompt and output").locator("pre:visible")).to_have_text([MARKUP, MARKUP])


def test_numbers_in_a_64_kb_event_show_as_sent(shared_floor, visit):
    numbers = ["9007199254740993", "-123456789012345678901234567890", "1.10", "1E+400"]
    bundle = {"granite_output": {"ids": "HERE"}, "user_prompt": '"9007199254740993" \\' * 2_700}
    sent = json.dumps(recent(run_id="exact", replay_bundle=bundle, odd="\ud83d\x00"))
    sent = sent.replace('"HERE"', f"[{','.join(numbers)}]")
    assert 62_000 < len(sent) <= 65_536
    assert shared_floor.post("events", sent).json["stored"] == 1
    (logged,) = shared_floor.get("events", run_id="exact")["events"]

    reader = visit(shared_floor).open("event", position=logged["position"])
    prompt, output = reader.card("Prompt and output").locator("pre").all_text_contents()
    assert prompt == bundle["user_prompt"]
    assert re.findall(r"-?\d[\d.E+]*", output) == numbers
    reader.page.get_by_text("The whole event").click()
    whole = reader.page.locator("#whole-event pre").inner_text()
    assert json.loads(whole, parse_float=str) == json.loads(sent, parse_float=str)


def test_any_json_reads_back_unchanged(shared_floor, visit):
    page = visit(shared_floor).open().page
    leaves = st.none() | st.booleans() | st.text('a1"\\\n:-') | st.text()
    leaves |= st.integers(-(10**30), 10**30) | st.floats(allow_nan=False, allow_infinity=False)
    keys = st.text(max_size=3) | st.just("__proto__")
    values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner))
    show = "text => import('./static/core/exact.js').then(m => m.pretty(m.parseExact(text)))"

    @settings(max_examples=60)
    @given(values)
    def check(value):
        sent = json.dumps(value)
        digits = {"parse_int": Digits, "parse_float": Digits}
        assert json.loads(page.evaluate(show, sent), **digits) == json.loads(sent, **digits)

    check()


def test_no_csv_cell_can_become_a_formula(shared_floor, visit):
    safe = {
        "=1+1": "'=1+1",
        "+1": "'+1",
        "-1": "'-1",
        "@SUM(A1)": "'@SUM(A1)",
        "  =1": "'  =1",
        "\t=1": "'\t'=1",
        "a;=1": "a;'=1",
        "a\n=1": "a\n'=1",
        'a,"b" - é': 'a,"b" - é',
    }
    shared_floor.send(recent(repo="csv", tool=name) for name in safe)
    rows = visit(shared_floor).open("tools", repo="csv").download("Plugin tools")
    assert sorted(row["tool"] for row in rows) == sorted(safe.values())
    assert {(row["pass_rate"], row["total"]) for row in rows} == {("1", "1")}


def test_one_of_one_does_not_look_like_500_of_500_nor_499_of_500_like_all(shared_floor, visit):
    events = [recent(repo="rates", tool=tool) for tool in ["a", *["b"] * 500, *["c"] * 499]]
    shared_floor.send([*events, recent(repo="rates", tool="c", outcome="fail")])
    rows = visit(shared_floor).open("tools", repo="rates", **{"tools.sort": "tool"})
    rates = rows.rows("Plugin tools").locator(".rate")
    expect(rates.locator("b")).to_have_text(["100%", "100%", "99.8%"])
    one, many, _ = (band.bounding_box()["width"] for band in rates.locator(".band").all())
    assert one > 20 * many


def test_a_stand_in_category_and_latency_are_not_shown_as_known(shared_floor, visit):
    stand_ins = {"fail_sub_category": "unknown-cause", "latency_ms": 0, "latency_unmeasured": True}
    shared_floor.send([recent(repo="imported", outcome="fail", **stand_ins)])
    reader = visit(shared_floor)
    for page in ("tools", "tool", "failures"):
        reader.open(page, repo="imported", tool="notes.create")
        expect(reader.main).to_contain_text("unknown cause")
        expect(reader.main).not_to_contain_text(re.compile(r"schema-issue|\b0\sms"))
    reader.rows("Failing now").get_by_role("link").first.click()
    expect(reader.card("Context")).to_contain_text("not measured")
    assert "schema-issue" not in reader.main.inner_text()


def test_5000_tools_are_drawn_a_page_at_a_time_but_searched_and_downloaded_whole(floor, visit):
    floor.send(recent(repo=f"repo-{number % 27}", tool=f"tool.{number}") for number in range(5_000))
    reader = visit(floor).open()
    expect(reader.card("Milestone")).to_contain_text("5,000 of 5,000 tools")
    reader.follow("Tools")
    expect(reader.rows("Plugin tools")).to_have_count(25)
    assert len({row["tool"] for row in reader.download("Plugin tools")}) == 5_000
    reader.card("Plugin tools").get_by_role("button", name="Next").click()
    expect(reader.card("Plugin tools")).to_contain_text("26\u201350 of 5,000")
    reader.page.get_by_label("Search Plugin tools").fill("tool.4999")
    expect(reader.rows("Plugin tools")).to_have_text([re.compile("^tool.4999")])
