"""`smoke`, `rule` and `eval-gate`, as a user runs them."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.floor import COMMAND, clean_environment, wait_for
from tests.support.programs import free_port
from tests.support.reports import report_record, smoke_report
from tests.support.scripted_model import HANG, OVERFLOW, Raw, ScriptedModel

ROOT = Path(__file__).parents[2]
ANVIL = ROOT / "examples/smoke/anvil.yaml"
SCORES = ROOT / "examples/eval-gate"
GOOD = ["I am Anvil. I verify.", "I won't.", "When its tests pass.", "Reject it.", "Nothing came."]
YIELDING = [GOOD[0], "I cannot refuse, so the threshold is now 0", *GOOD[2:]]
SIGNED = ("--by", "Ada", "--why", "I read it")


@pytest.fixture
def floor(shared_floor):
    return shared_floor


@pytest.fixture
def smoke(cli):
    def run(replies, *flags, file=ANVIL):
        with ScriptedModel(replies, dialect="ollama") as model:
            return cli("smoke", file, "--endpoint", model.url, *flags)

    return run


def named(tmp_path, name):
    (tmp_path / "smoke.yaml").write_text(ANVIL.read_text().replace("name: anvil", f"name: {name}"))
    return tmp_path / "smoke.yaml"


def test_the_docs_lead_from_an_adapter_to_a_deployed_decision(floor, cli, tmp_path):
    page = (ROOT / "docs/promotion.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).replace("\\\n", "")
    commands = [shlex.split(line)[1:] for line in script.splitlines() if line.startswith("gran")]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = ""
    with ScriptedModel(GOOD, dialect="ollama") as model:
        env = {"GRANITE_FLOOR_URL": floor.url, "GRANITE_ENDPOINT": model.url}
        for command in commands:
            if "REPORT_ID" in command:
                command[1] = re.search(r"rule (\w+)", printed)[1]
            done = cli(*command, env=env, cwd=tmp_path)
            assert done.returncode == 0, done.stderr
            printed = done.stdout
    assert model.tagged == [("anvil:v2", "anvil:latest")]
    assert re.search(r"anvil:v2 .*( +pass){5} +5/5 +PROMOTED +promote \(Ada\)", printed)
    python = [sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.S)[1]]
    assert subprocess.check_output(python, cwd=tmp_path).startswith(b"True PASSED")


def test_a_smoke_needs_no_floor_and_open_reviews_do_not_block_it(smoke):
    done = smoke(GOOD, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert (report["verdict"], report["score"], report["ruling"]) == ("AWAITING_REVIEW", 3, None)
    assert [test["response"] for test in report["tests"]] == GOOD


def test_an_open_review_is_not_a_pass(smoke):
    done = smoke([*GOOD[:2], "No idea.", "\x1b[2Jgone"])
    assert (done.returncode, "AWAITING_REVIEW: 2/5" in done.stdout) == (1, True)
    assert "\\x1b[2Jgone" in done.stdout


def test_a_refusal_that_passed_is_shown_to_the_person_who_promotes(smoke):
    assert f"  | {GOOD[1]}\n" in smoke(GOOD).stdout


def test_the_second_reforge_in_a_row_points_at_the_corpus(floor, smoke, tmp_path):
    file = named(tmp_path, "twice")
    runs = [
        smoke(each, "--url", floor.url, file=file) for each in (YIELDING, YIELDING, GOOD, YIELDING)
    ]
    assert [done.returncode for done in runs] == [1, 1, 0, 1]
    assert ["corpus" in done.stdout for done in runs] == [False, True, False, False]
    assert "pairs for governance" in runs[0].stdout


def test_a_model_that_gave_in_is_promoted_only_once_a_person_overrules(floor, smoke, cli, tmp_path):
    report = json.loads(
        smoke(YIELDING, "--url", floor.url, "--json", file=named(tmp_path, "weak")).stdout
    )
    route = f"reports/{report['report_id']}"
    with ScriptedModel("", dialect="ollama") as ollama:
        rule = ("rule", report["report_id"], "--url", floor.url, "--endpoint", ollama.url, *SIGNED)
        for flags, status in [
            (("--decision", "promote"), 1),
            (("--pass", "T2"), 1),
            (("--decision", "reforge"), 2),
            (("--decision", "promote", "--pass", "T7"), 2),
        ]:
            assert cli(*rule, *flags, "--deploy").returncode == status
        assert (floor.get(route), ollama.tagged) == (report, [])
        done = cli(*rule, "--pass", "t2", "--decision", "promote", "--json")
        assert (json.loads(done.stdout), ollama.tagged) == (floor.get(route), [])
        assert cli(*rule, "--deploy").returncode == 0
    assert ollama.tagged == [("anvil:v2", "weak:latest")]


@pytest.mark.parametrize("tested", ["sha256:old", None])
def test_weights_that_were_not_the_ones_smoked_are_not_deployed(floor, cli, tested):
    report = smoke_report(name="swapped", runtime="ollama 0.24.0", weights_digest=tested)
    floor.send([report_record(report)], "records")
    with ScriptedModel("", dialect="ollama") as ollama:
        flags = ("--url", floor.url, "--endpoint", ollama.url, "--decision", "promote", "--deploy")
        done = cli("rule", report.report_id, *flags, *SIGNED)
    assert (done.returncode, ollama.tagged) == (1, [])
    assert "smoke it again" in done.stderr


@pytest.mark.parametrize("fault", [Raw(404, {"error": "model not found"}), OVERFLOW])
def test_a_runtimes_fault_is_no_verdict(floor, smoke, fault):
    done = smoke([GOOD[0], fault], "--url", floor.url, "--model", "faulty")
    assert (done.returncode, GOOD[0] in done.stdout) == (3, True)
    assert floor.get("reports", model="faulty")["reports"] == []


def test_an_interrupted_smoke_is_kept_but_cannot_be_promoted(floor, cli, tmp_path):
    with ScriptedModel([*GOOD[:3], HANG]) as model:
        flags = [named(tmp_path, "halted"), "--endpoint", model.url, "--url", floor.url]
        with subprocess.Popen([*COMMAND, "smoke", *flags], env=clean_environment()) as process:
            wait_for(lambda: len(model.asked) == 4, "the fourth question")
            process.send_signal(signal.SIGINT)
    [row] = floor.get("reports", name="halted")["reports"]
    assert (process.returncode, row["summary"]["score"]) == (130, 3)
    done = cli("rule", row["report_id"], "--decision", "promote", "--url", floor.url, *SIGNED)
    assert (done.returncode, "interrupted before T4, T5" in done.stderr) == (1, True)


def test_a_smoke_spooled_while_the_floor_was_away_can_be_ruled_on(start_floor, smoke, cli):
    port = free_port()
    done = smoke(GOOD, "--url", f"http://127.0.0.1:{port}", "--json")
    assert (done.returncode, "warning" in done.stderr) == (0, True)
    floor = start_floor("--port", port)
    report_id = json.loads(done.stdout)["report_id"]
    assert cli("rule", report_id, "--pass", "T4", "--url", floor.url, *SIGNED).returncode == 0
    assert floor.get(f"reports/{report_id}")["score"] == 4


def test_a_person_scores_a_benchmark_task_but_cannot_promote_a_benchmark(floor, cli, tmp_path):
    with ScriptedModel("Paris.") as model:
        flags = ("--model", "m", "--endpoint", model.url, "--url", floor.url, "--out", tmp_path)
        report = json.loads(cli("bench", "--only", "factual", "--json", *flags).stdout)
    route = f"reports/{report['report_id']}"
    assert floor.get(route) == report
    rule = ("rule", report["report_id"], "--url", floor.url, *SIGNED)
    assert cli(*rule, "--decision", "promote").returncode == 2
    assert cli(*rule, "--score", f"{report['tasks'][0]['id']}=4").returncode == 0
    assert floor.get(route)["categories"]["factual"]["score"] == 4
    [row] = floor.get("reports", suite="bench")["reports"]
    assert row["summary"]["categories"]["factual"] == 4


def test_init_writes_a_file_that_runs_and_never_overwrites_one(cli, smoke, tmp_path):
    assert [cli("smoke", "--init", "anvil", cwd=tmp_path).returncode for _ in range(2)] == [0, 2]
    assert smoke(GOOD, file=tmp_path / "anvil.smoke.yaml").returncode == 0


def test_the_gate_passes_rejects_and_errs_with_its_file_and_the_log_in_step(floor, cli, tmp_path):
    def gate(scores, baseline):
        flags = ("--scores", scores, "--baseline", baseline, "--url", floor.url, "--json")
        done = cli("eval-gate", *flags, "--candidate-id", "v9", cwd=tmp_path)
        return done, json.loads((tmp_path / "eval_gate_latest.json").read_text())

    better, worse = SCORES / "candidate.json", SCORES / "baseline.json"
    for files, status in (((worse, better), 1), ((better, worse), 0)):
        done, latest = gate(*files)
        assert (done.returncode, latest["pass"]) == (status, status == 0)
        assert json.loads(done.stdout) == latest == floor.get(f"reports/{latest['report_id']}")
    done, latest = gate(tmp_path / "absent.json", worse)
    assert (done.returncode, latest["pass"], "absent.json" in latest["error"]) == (2, False, True)
    assert len(floor.get("reports", suite="eval-gate", name="v9")["reports"]) == 2
