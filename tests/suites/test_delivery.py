"""What a command's exit status says when the floor that it was told did not get the results."""

from pathlib import Path

import pytest

from tests.suites.plugin.configs import entry, obeys
from tests.support.scripted_floor import ScriptedFloor, reply, stores
from tests.support.scripted_model import ScriptedModel

EXAMPLES = Path(__file__).parents[2] / "examples"
SCORES = EXAMPLES / "eval-gate" / "baseline.json"
EVAL_GATE = ["eval-gate", "--scores", SCORES, "--baseline", SCORES]
IMPORT = ["import", "junit", "j.xml", "--branch", "main"]
JUNIT = "<testsuite><testcase classname='k' name='a'>{}</testcase></testsuite>"


@pytest.fixture
def away():
    with ScriptedFloor(then=reply(503, Retry_After=3600)) as floor:
        yield floor.url


@pytest.mark.parametrize(
    "words",
    [
        ["test"],
        ["tune", "--try", "overlay.yaml"],
        ["smoke", EXAMPLES / "smoke" / "anvil.yaml"],
        ["probe", EXAMPLES / "probe" / "tickets.yaml"],
        ["bench", "--tasks", "tasks.yaml", "--repetitions", 1],
        EVAL_GATE,
    ],
    ids=lambda words: words[0],
)
def test_a_suite_that_only_spooled_exits_3_in_ci_unless_that_is_ok(
    command, away, monkeypatch, words
):
    cases = [{"case_id": f"c{n}", "prompt": f"Do thing {n}"} for n in range(40)]
    Path("overlay.yaml").write_text("tools: {a: {description: Does things.}}")
    Path("tasks.yaml").write_text("perturbation: [{id: p, wordings: [A?, B?], answer: C}]")
    with ScriptedModel(lambda asked: "No.") as model:
        asking = [] if words is EVAL_GATE else ["--model", "m", "--endpoint", model.url]
        words = [*words, *asking, "--url", away]
        own = command(*words, config=[entry("a", cases=cases)]).status
        monkeypatch.setenv("CI", "true")
        ended = command(*words)
        assert (own in (0, 1), ended.status, "--spool-ok" in ended.err) == (True, 3, True)
        assert command(*words, "--spool-ok").status == own


def test_spool_ok_excuses_neither_a_refusal_nor_a_loss(command, cli, away, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert command(*EVAL_GATE).status == 0
    with ScriptedFloor() as floor:
        assert command(*EVAL_GATE, "--url", floor.url).status == 0
    with ScriptedFloor(then=reply(401)) as floor:
        assert command(*EVAL_GATE, "--url", floor.url, "--spool-ok").status == 3
    Path("file").touch()
    no_spool = {"CI": "true", "GRANITE_FLOOR_SPOOL_DIR": "file/spool"}
    assert cli(*EVAL_GATE, "--url", away, "--spool-ok", env=no_spool).returncode == 3


def test_what_earlier_runs_left_in_the_spool_fails_no_job(command, monkeypatch):
    with ScriptedFloor(then=reply(503)) as floor, ScriptedModel(obeys) as model:
        command(*EVAL_GATE, "--url", floor.url)
        monkeypatch.setenv("CI", "true")
        floor.then = lambda request: (stores if "events" in request.path else reply(503))(request)
        flags = ["--url", floor.url, "--model", "m", "--endpoint", model.url, "--only", "a"]
        assert command("test", *flags, config=[entry("a")]).status == 0


def test_an_import_that_only_spooled_exits_3_anywhere_and_does_not_count(command, away):
    Path("j.xml").write_text(JUNIT.format(""))
    ended = command(*IMPORT, "--url", away)
    assert (ended.status, "does not count" in ended.out) == (3, True)
    ended = command(*IMPORT, "--url", away, "--spool-ok", "--json")
    assert (ended.status, ended.json["runs"][0]["main_line"]) == (0, False)


def test_an_import_of_conflicts_does_not_count(command, shared_floor):
    def counts(inside):
        Path("j.xml").write_text(JUNIT.format(inside))
        ended = command(*IMPORT, "--url", shared_floor.url, "--run-id", "7", "--json")
        return ended.json["runs"][0]["main_line"]

    assert [counts(""), counts(""), counts("<failure/>")] == [True, True, False]
