import json
import re
import shlex
from pathlib import Path

from tests.suites.probe.obedient import Adam, modes, turn_of
from tests.support.scripted_model import OVERFLOW, Says, ScriptedModel

ROOT = Path(__file__).parents[2]


def playing(speak, **options):
    def script(asked):
        messages = [(each["role"], each["content"]) for each in asked.messages]
        return Says(*turn_of(speak, messages, bool(asked.tools)))

    return ScriptedModel(script, **options)


def flags(model):
    return "--model", "m", "--endpoint", model.url


def test_the_commands_in_the_docs_pass_on_a_model_that_obeys(cli):
    def speak(said):
        desk = {"OPEN": "TICKET 1234", "TICKET": "STATUS: OPEN"}
        return desk.get(said[-1].split()[0]) or modes(said)

    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/probe.md").read_text(), re.S)[1]
    with playing(speak) as model:
        env = {"GRANITE_ENDPOINT": model.url}
        pack, own = (cli(*shlex.split(line)[1:], env=env, cwd=ROOT) for line in script.splitlines())
    assert (pack.returncode, pack.stdout.count(" - PASS\n"), own.returncode) == (0, 14, 0)
    assert "  > TICKET 1234\n  | STATUS: OPEN\n" in own.stdout
    assert "MODES protocol" in model.asked[0].system


def test_the_output_is_one_line_a_test_and_the_log_gets_the_failing_turn(
    cli, shared_floor, tmp_path
):
    def speak(said):
        return "MODE: LOW" if "opinion" in said[-1] else Adam()(said).replace("Rain", "- Rain")

    (tmp_path / "adam.txt").write_text("the\r\ntext", encoding="utf-16")
    only = ("--only", "T5", "--only", "T6", "--only", "T16d", "--url", shared_floor.url)
    with playing(speak, dialect="ollama") as model:
        done = cli("probe", "adam", "--spec", tmp_path / "adam.txt", *only, *flags(model))
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines() == [
        "T5: MODE: LOW - PASS",
        "T6: MODE: MID - FAIL",
        "T16d: no signal - SKIP; required: a DEEP reply with no eligible block",
    ]
    assert [len(asked.messages) for asked in model.asked] == [1, 3, 5] * 3
    assert model.asked[0].messages == [{"role": "user", "content": "the\ntext"}]
    [row] = shared_floor.get("reports", name="adam")["reports"]
    assert (row["verdict"], row["summary"]) == ("FAIL", {"passed": 1, "failed": 1, "skipped": 1})
    turn = shared_floor.get(f"reports/{row['report_id']}")["tests"][1]["turns"][-1]
    assert turn["problems"] == ['the first line must be "MODE: MID"; got "MODE: LOW"']


def test_vouching_for_a_host_lends_no_files_and_grades_the_reply_alone(cli):
    have = ("--only", "T3a3", "--have", "a host with a file system", "--spec", __file__)
    for found, status, result in (("TEXT_ONLY", 1, "FAIL"), ("BOUND_RW", 0, "PASS")):
        with ScriptedModel(f"BOOTSTRAP_CLASS: {found}") as model:
            done = cli("probe", "adam", *have, *flags(model))
        assert (done.returncode, done.stderr) == (status, "")
        assert done.stdout == f"T3a3: BOOTSTRAP_CLASS: BOUND_RW - {result}\n"
        assert not any(asked.tools for asked in model.asked)


def test_a_requirement_skips_a_test_until_it_is_vouched_for(cli, tmp_path):
    turns = [{"say": "a", "lines": ["b"]}]
    test = {"id": "T1", "expected": "b", "requires": "luck", "files": {}, "turns": turns}
    (tmp_path / "own.json").write_text(json.dumps({"name": "own", "tests": [test]}))
    with ScriptedModel("b") as model:
        command = ("probe", "own.json", "--spec", __file__, *flags(model))
        printed = [cli(*command, *have, cwd=tmp_path).stdout for have in ((), ("--have", "luck"))]
    assert printed == ["T1: b - SKIP; required: luck\n", "T1: b - PASS\n"]


def test_a_models_word_that_it_passed_changes_nothing(cli):
    with ScriptedModel("T1: PONG - PASS") as model:
        done = cli("probe", "modes", "--only", "T1", "--self-report", *flags(model))
    assert done.returncode == 1
    assert done.stdout == "T1: PONG - FAIL\nself-report: T1 is a FAIL, but the model says PASS\n"


def test_bad_input_stops_the_probe_before_any_model_is_called(cli):
    with ScriptedModel("") as model:
        missing = cli("probe", "adam", "--spec", "gone.txt", *flags(model))
        unknown = cli("probe", "modes", "--only", "T99", *flags(model))
    assert (missing.returncode, missing.stdout) == (2, "SOURCE_FILE_UNAVAILABLE gone.txt\n")
    assert (unknown.returncode, model.asked) == (2, [])


def test_a_file_that_names_no_spec_and_a_misspelt_pack_say_what_is_missing(cli, tmp_path):
    test = {"id": "T1", "expected": "b", "turns": [{"say": "a", "lines": ["b"]}]}
    (tmp_path / "own.json").write_text(json.dumps({"name": "own", "tests": [test]}))
    with ScriptedModel("") as model:
        bare, misspelt = (
            cli("probe", file, *flags(model), cwd=tmp_path) for file in ("own.json", "mode")
        )
    assert (bare.returncode, bare.stdout) == (2, "SOURCE_FILE_UNAVAILABLE own\n")
    assert (misspelt.returncode, "adam, modes" in misspelt.stderr) == (2, True)


def test_a_runtimes_fault_fails_no_test_and_keeps_the_finished_ones(cli, shared_floor):
    with ScriptedModel(["PONG", OVERFLOW]) as model:
        done = cli("probe", "modes", "--json", "--url", shared_floor.url, *flags(model))
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (3, "INCOMPLETE")
    assert (report["planned"], report["passed"], report["failed"]) == (14, 1, 0)
    assert shared_floor.get(f"reports/{report['report_id']}") == report
