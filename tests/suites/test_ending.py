"""A run that was interrupted or half measured never ends as a pass, whatever its suite."""

import json
import os
import signal
from argparse import Namespace
from pathlib import Path

import pytest

from floor_cli.concluding import conclude
from floor_contract.errors import Refused, Unreachable
from floor_suites.ending import Ending
from tests.cli.test_promotion import ANVIL, GOOD, SCORES
from tests.suites.cases import test_cases
from tests.suites.plugin.configs import entry, obeys
from tests.suites.tune import test_tune
from tests.support.scripted_floor import ScriptedFloor
from tests.support.scripted_model import HANG, Raw, ScriptedModel

PING = {"expected": "b", "turns": [{"say": "a", "lines": ["b"]}]}
FILES = {
    "probe.json": {"name": "p", "spec": "try.json", "tests": [PING | {"id": n} for n in "AB"]},
    "try.json": {"tools": test_tune.MAGIC},
    "tasks.json": {"factual": [{"id": "a", "prompt": "Why?"}]},
}
TUNE = ["tune", "--try", "try.json"]
BENCH = ["bench", "--tasks", "tasks.json", "--out", "out"]
# For each suite that asks a model: its words, its config, and a model that passes.
ASKING = {
    "test": (["test"], [entry("a"), entry("b")], obeys),
    "tune": (TUNE, test_tune.config(30), test_tune.needs_the_word),
    "cases": (["cases", "--writer", "w", "--per-tool", 2], test_cases.CONFIG, test_cases.able),
    "smoke": (["smoke", ANVIL], None, GOOD),
    "probe": (["probe", "probe.json"], None, "b"),
    "bench": (BENCH, None, "Because."),
    "bench's judge": ([*BENCH, "--judge", "j"], None, "5"),
}
EVAL_GATE = ["eval-gate", "--baseline", SCORES / "baseline.json", "--scores"]
# For each of the others: its words but for the file that it reads, and a file that passes.
READING = {
    "eval-gate": (EVAL_GATE, (SCORES / "baseline.json").read_text()),
    "import": (["import", "junit"], "<testsuite><testcase classname='k' name='a'/></testsuite>"),
    "lint": (["lint", "--tools"], json.dumps([{"name": "a", "inputSchema": {"type": "object"}}])),
}
SIGNALS = [signal.SIGINT, signal.SIGTERM]


@pytest.fixture
def ask(command):
    def run(model, words, config=None):
        for name, content in (FILES | {"granite-test.config.json": config}).items():
            Path(name).write_text(json.dumps(content))
        return command(*words, "--model", "m", "--endpoint", model.url)

    return run


@pytest.mark.parametrize("stop", [*SIGNALS, "outage"], ids=lambda stop: getattr(stop, "name", stop))
@pytest.mark.parametrize("suite", ASKING)
def test_a_run_that_would_pass_does_not_if_it_lacks_its_last_reply(
    ask, monkeypatch, tmp_path_factory, suite, stop
):
    words, config, passes = ASKING[suite]
    with ScriptedModel(passes) as whole:
        assert ask(whole, words, config).status == 0

    def stops(asked):
        if len(model.asked) < len(whole.asked):
            return passes(asked) if callable(passes) else passes
        if stop not in SIGNALS:
            return Raw(503)
        os.kill(os.getpid(), stop)
        return HANG

    monkeypatch.chdir(tmp_path_factory.mktemp("afresh"))
    with ScriptedModel(stops) as model:
        assert ask(model, words, config).status == (130 if stop in SIGNALS else 3)


@pytest.mark.parametrize("stop", SIGNALS, ids=lambda stop: stop.name)
@pytest.mark.parametrize("suite", READING)
def test_a_signal_while_the_files_are_read_leaves_no_pass(command, monkeypatch, suite, stop):
    words, passes = READING[suite]
    Path("file.json").write_text(passes)
    assert command(*words, "file.json").status == 0
    opens = Path.open

    def interrupted(path, *arguments, **options):
        if path.name == "file.json":
            signal.raise_signal(stop)
        return opens(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", interrupted)
    assert command(*words, "file.json").status == 130
    answers = [json.loads(path.read_text())["pass"] for path in Path().glob("eval_gate_*")]
    assert answers == [False, False] * (suite == "eval-gate")


def test_a_signal_while_the_report_is_sent_shows_it_and_is_no_pass(command, monkeypatch):
    monkeypatch.setattr("atexit.register", lambda _: None)

    def interrupts(request):
        os.kill(os.getpid(), signal.SIGTERM)
        return b""

    with ScriptedFloor(interrupts) as floor:
        ended = command(*EVAL_GATE, SCORES / "baseline.json", "--url", floor.url)
    assert (ended.status, "PASSED" in ended.out) == (130, True)


def test_a_bad_url_leaves_no_earlier_pass_of_the_eval_gate(command):
    command(*EVAL_GATE, SCORES / "baseline.json")
    assert command(*EVAL_GATE, SCORES / "baseline.json", "--url", "floor").status == 2
    assert json.loads(Path("eval_gate_latest.json").read_text())["pass"] is False


def test_a_report_that_is_too_large_to_send_is_shown_and_is_no_pass(command, monkeypatch):
    def too_large(record):
        raise Refused("too-large", "it is over the limit")

    monkeypatch.setattr("floor_suites.reporting.checked", too_large)
    with ScriptedFloor() as floor:
        ended = command(*EVAL_GATE, SCORES / "baseline.json", "--url", floor.url)
    assert (ended.status, "PASSED" in ended.out, "was not sent" in ended.err) == (1, True, True)


def test_a_run_that_cannot_start_leaves_no_passes_of_an_earlier_one(ask):
    words = ["test", "--junit", "junit.xml", "--events", "events.jsonl"]
    with ScriptedModel(obeys) as model:
        assert ask(model, words, [entry("a")]).status == 0
        assert ask(model, words, {"tools": 7}).status == 2
    assert [Path(name).read_text() for name in words[2::2]] == ["", ""]


def test_a_search_that_spent_its_budget_is_still_judged_by_a_whole_test(ask):
    def leaves_more_to_try(asked):
        return "No." if "number 2" in asked.prompt else test_tune.needs_the_word(asked)

    with ScriptedModel(leaves_more_to_try) as model:
        assert ask(model, TUNE, test_tune.config(30)).status == 0
        test_tune.OUT.unlink()
        ended = ask(model, [*TUNE, "--budget", len(model.asked) - 1], test_tune.config(30))
    assert (ended.status, "BETTER" in ended.out, "--budget" in ended.err) == (0, True, True)
    assert test_tune.OUT.exists()


def test_a_probe_that_skipped_every_test_is_no_pass(ask):
    tests = [PING | {"id": "A", "requires": "luck"}, PING | {"id": "B"}]
    Path("own.json").write_text(json.dumps(FILES["probe.json"] | {"tests": tests}))
    with ScriptedModel("b") as model:
        assert ask(model, ["probe", "own.json"]).status == 0
        ended = ask(model, ["probe", "own.json", "--only", "A"])
    assert (ended.status, "every test was skipped" in ended.err) == (1, True)


def test_a_suite_that_names_no_cause_for_a_gap_still_cannot_pass():
    with pytest.raises(Unreachable, match="1 of the planned results"):
        conclude(Namespace(), lambda outlets: Ending(None, True, unmeasured=1), lambda *_: None)
