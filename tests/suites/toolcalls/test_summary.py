"""What the summary of `test` says, and where it is written."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from floor_cli.main import main
from floor_cli.render.job_summary import add_to_job_summary
from floor_cli.render.output import Page
from tests.suites.plugin.configs import cable, entry, obeys
from tests.suites.toolcalls.test_proof import tool
from tests.support.scripted_model import OVERFLOW, call

MARKUP = "<script>alert(1)</script> [x](http://a.b) @team"


def test_a_failures_line_has_its_kind_its_prompt_its_call_and_each_wrong_argument(run_test):
    config = cable(expected_tool_args={"amps": 16, "metal": "cu"})
    shown = run_test(config, call("cable_size", amps=5, metal="al")).out
    [line] = [line for line in shown.splitlines() if line.startswith("- cable.size 16A")]
    for part in ("(wrong-value)", "amps: expected 16", "metal: expected", '"Size it"', '"amps": 5'):
        assert part in line
    assert "cable.size  any" in shown


@pytest.mark.parametrize("flag", [None, "--json", "--markdown"])
def test_a_pipe_gets_a_line_for_each_case_but_never_among_json_or_markdown(run_test, flag):
    ran = run_test([entry("a"), entry("b")], call("a"), *filter(None, [flag]))
    lines = "[1/2] m: a c: pass\n[2/2] m: b c: fail (wrong-tool)\n"
    told, other = (ran.err, ran.out) if flag else (ran.out, ran.err)
    assert (told.startswith(lines), "1/2\\] m" in other or "1/2] m" in other) == (True, False)


def test_a_passs_reply_is_in_the_file_alone_and_sending_that_is_no_conflict(
    run_test, command, floor
):
    ran = run_test([entry("a"), entry("b")], call("a"), "--url", floor.url)
    assert all('"name": "a"' in e["replay_bundle"]["granite_response"] for e in ran.events)
    sent = command("emit", "events.jsonl", "--url", floor.url, "--json").json
    assert (sent["duplicates"], sent["conflicts"]) == (2, 0)
    stored = [row["event"] for row in floor.get("events")["events"]]
    assert ["replay_bundle" in event for event in stored] == [False, True]


def test_each_tag_has_its_own_rate(run_test):
    config = [tool("a", 3, tags=["de", "dates"]), tool("b", 1, tags=["de"]), tool("c", 1)]
    tags = json.loads(run_test(config, call("a"), "--json").out)["tags"]
    assert [(each["tag"], each["pass_rate"]) for each in tags] == [("dates", 1), ("de", 0.75)]
    rows = [line.split()[:3] for line in run_test(config, call("a")).out.splitlines()]
    assert ["de", "3/4", "75.0%"] in rows


def test_repeats_say_how_many_cases_passed_every_trial(run_test):
    def script(asked):
        return (
            "No." if asked.prompt == "c" or (asked.prompt, asked.seed) == ("b", 2) else obeys(asked)
        )

    config = [entry("a"), entry("b"), entry("c")]
    assert (
        "1 of 3 cases passed every trial, 1 some, and 1 none"
        in run_test(config, script, "--repeat=3").out
    )
    assert (
        json.loads(run_test(config, script, "--repeat=3", "--json").out)["passed_every_trial"] == 1
    )


def test_the_page_has_every_result_and_no_markup_from_users_or_the_model(run_test):
    config = [entry("a"), entry("b", cases=[{"case_id": MARKUP, "prompt": MARKUP}])]
    script = [call("a", said="passing"), f"</td>{MARKUP}\ud83d"]
    run_test(config, script, "--html", "out/run.html", "--json", "--repo", MARKUP)
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(Path("out/run.html").read_text("utf-8"))
    assert tags.isdisjoint({"script", "a", "link", "img"})
    assert f"{MARKUP}: 1/2 passed (50.0%) with m" in texts
    assert f"</td>{MARKUP}\\ud83d" in texts
    assert '{"name": "a", "arguments": {"said": "passing"}}' in texts


@pytest.mark.parametrize("flags", [[], ["--json"], ["--markdown"]])
def test_the_step_summary_gets_the_markdown_once_whatever_is_printed(run_test, monkeypatch, flags):
    markdown = run_test([entry("a")], MARKUP, "--markdown", "--run-id=7").out
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    run_test([entry("a")], MARKUP, "--run-id=7", *flags)
    written = Path("summary.md").read_text()
    assert written.count("0/1 passed") == 1
    assert written.partition("\n- ")[2] == markdown.partition("\n- ")[2]
    assert "\\<script\\>" in written


def test_a_step_summary_that_is_too_long_loses_rows_and_keeps_its_verdict(tmp_path, monkeypatch):
    (summary := tmp_path / "summary.md").write_text("x" * 600_000)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    page = Page()
    page.bullets(["ü" * 500] * 1_000)
    page.text("The verdict.")
    add_to_job_summary(page)
    assert summary.stat().st_size <= 1024 * 1024
    assert summary.read_text("utf-8").endswith("more, which the step's log has.\n\nThe verdict.\n")


@pytest.mark.parametrize(
    ("config", "answer", "step", "tunes"),
    [
        ([tool("a", 5), tool("b", 5)], call("a"), "what tells a from b", False),
        ([tool("a", 30), tool("b", 30)], call("a"), "what tells a from b", True),
        ([tool("a", 5), tool("b", 5)], "No.", "when to call a, b", False),
        (cable(), call("cable_size", amps=5), "what to give as amps of cable.size", False),
        (cable(), OVERFLOW, "offer fewer tools", False),
    ],
)
def test_the_next_step_fits_the_failures_and_is_tune_only_where_that_would_run(
    run_test, config, answer, step, tunes
):
    last = run_test(config, answer).out.splitlines()[-1]
    assert (step in last, "tune" in last, "add cases" in last) == (True, tunes, False)


def test_failures_that_a_rule_would_cure_are_counted_and_lead_to_repair(run_test):
    shown = run_test([tool("a", 2), tool("b", 1)], call("A")).out
    assert "a rule would have cured 2 of 3 failures" in shown
    assert "Next: run with --repair" in shown


@pytest.mark.parametrize(("repaired", "is_proven"), [(1, True), (2, False)])
def test_repaired_passes_are_shown_apart_and_prove_no_more_than_on_the_floor(
    run_test, floor, repaired, is_proven
):
    def misspells(asked):
        return call("A" if int(asked.prompt.split()[1]) < repaired else "a")

    config = [tool("a", 20)]
    found = json.loads(run_test(config, misspells, "--repair", "--json", "--url", floor.url).out)
    assert (found["passed"], found["passed_raw"]) == (20, 20 - repaired)
    assert found["repairs"] == [
        {"tool": "a", "rule_id": "namespace-prefix-restore", "results": repaired}
    ]
    [on_floor] = floor.get("milestone")["tools"]
    assert found["evidence"][0]["proven"] == on_floor["proven"] == is_proven
    shown = run_test(config, misspells, "--repair", "--junit=j.xml").out
    assert f"(100.0%) with m after repairs, and {20 - repaired}/20" in shown
    assert ("Every tool has what proof takes" in shown) == is_proven
    assert main(["import", "junit", "j.xml", "--events", "back.jsonl"]) == 0
    assert Path("back.jsonl").read_text().count('"outcome_raw":"fail"') == repaired
