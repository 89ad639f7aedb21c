"""What a run leaves behind, and what the next run makes of it."""

import json
import os
import signal
import subprocess
import sys
import threading

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_cli.render.bench_progress import Estimate
from floor_contract import VERSION
from floor_contract.limits import MAX_RECORD_BYTES
from floor_suites.bench.journal import folder_name, open_journal
from tests.suites.bench.scripts import factual
from tests.support.reports import parse_report
from tests.support.scripted_model import DIGEST, HANG, Raw, Says, ScriptedModel

TASKS = factual("a", "b")


def steady(asked):
    return "3" if asked.model == "j" else f"{asked.prompt} {asked.seed}"


def kept(folder):
    _, *entries = map(json.loads, (folder / "replies.jsonl").read_text().splitlines())
    return [entry["reply"]["content"] for entry in entries]


def test_out_gets_the_report_every_raw_reply_and_a_summary(bench):
    raw = "<think>hm</think>half a pair \ud83d, a NUL \0"
    ran = bench(raw, "--model", "a|b<i>", tasks=TASKS)
    folder = ran.folder / folder_name("a|b<i>")
    assert json.loads((folder / "report.json").read_text()) == ran.report
    assert kept(folder) == [raw] * 6
    assert ran.samples("a")[0]["reply"] == "half a pair \ufffd, a NUL \ufffd"
    summary = (ran.folder / "summary.md").read_text()
    assert "| category | a\\|b\\<i\\> |" in summary
    assert "| factual | unscored |" in summary
    assert ran.report["environment"]["task_pack"]["hash"].removeprefix("sha256:") in summary


def test_the_environment_holds_what_is_known_and_null_for_the_rest(bench):
    ollama = bench("Hm.", tasks=TASKS, dialect="ollama").report["environment"]
    assert ollama["granite_floor"] == VERSION
    assert ollama["runtime_version"] == "ollama 0.24.0"
    assert ollama["weights_digest"] == f"sha256:{DIGEST}"
    assert ollama["ram_bytes"] == os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    assert os.uname().release in ollama["kernel"]
    other = bench("Hm.", tasks=TASKS).report["environment"]
    assert (other["weights_digest"], other["chainforge"], other["judge"]) == (None, None, None)


def test_a_gpu_is_recorded_with_its_driver_and_memory(bench, tmp_path, monkeypatch):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'Card A, 550.54, 8192'\necho 'Card B, 550.54, [N/A]'")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bench("Hm.", tasks=TASKS).report["environment"]["gpus"] == [
        {"name": "Card A", "driver": "550.54", "vram_bytes": 8 * 1024**3},
        {"name": "Card B", "driver": "550.54", "vram_bytes": None},
    ]


def test_a_pack_has_a_commit_only_while_it_is_as_committed(bench, tmp_path):
    def git(*words):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        return subprocess.check_output(["git", "-C", tmp_path, *who, *words], text=True).strip()

    def pack(tasks):
        return bench("Hm.", tasks=tasks).report["environment"]["task_pack"]

    git("init", "-q")
    untracked = pack(TASKS)
    git("add", "tasks.json")
    git("commit", "-qm", "Add tasks", "--no-gpg-sign")
    committed, changed = pack(TASKS), pack(factual("c"))
    assert [each["commit"] for each in (untracked, committed, changed)] == [
        None,
        git("rev-parse", "HEAD"),
        None,
    ]
    assert untracked["hash"] == committed["hash"] != changed["hash"]


def test_a_runtimes_fault_is_no_score_and_resume_asks_only_for_the_rest(bench):
    def failing(asked):
        return Raw(500) if (asked.prompt, asked.seed) == ("Tell me of b.", 43) else steady(asked)

    broken = bench(failing, "--judge", "j", tasks=TASKS)
    assert (broken.status, broken.report["verdict"]) == (3, "INCOMPLETE")
    assert [sample["unscored"] for sample in broken.samples("b")] == [None, "not-run", "not-run"]
    assert "answered 500" in broken.err

    with (broken.folder / "m" / "replies.jsonl").open("a") as journal:
        journal.write('{"at": "cut short by a cra')
    resumed = bench(steady, "--judge", "j", "--resume", tasks=TASKS)
    assert [(each.model, each.seed) for each in resumed.asked] == [
        ("m", 43),
        ("m", 44),
        ("j", 43),
        ("j", 44),
    ]
    whole = bench(steady, "--judge", "j", tasks=TASKS, out="whole")
    assert (resumed.status, resumed.report["categories"]) == (0, whole.report["categories"])

    finished = bench(steady, "--judge", "j", "--resume", tasks=TASKS)
    assert (finished.asked, finished.report) == ([], resumed.report)


def test_a_model_that_never_answers_gets_no_report_and_stops_no_other(bench):
    def script(asked):
        return Raw(500) if asked.model == "dead" else "Hm."

    ran = bench(script, "--model", "dead", "--model", "live", tasks=factual(*"abcde"))
    assert (ran.status, ran.report["model"]) == (3, "live")
    assert sum(asked.model == "dead" for asked in ran.asked) == 3


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.server
def test_a_stopped_run_resumes_without_out(tmp_path, how):
    stuck = threading.Event()

    def script(asked):
        if asked.seed == 44 and not stuck.is_set():
            stuck.set()
            return HANG
        return "billing"

    with ScriptedModel(script) as server:
        command = [sys.executable, "-m", "floor_cli", "bench", "--model", "m", "--json"]
        command += ["--endpoint", server.url, "--only", "ticket-queue"]
        options = {
            "env": {"HOME": str(tmp_path)},
            "text": True,
            "stdout": subprocess.PIPE,
        }
        with subprocess.Popen(command, **options) as first:
            assert stuck.wait(120)
            first.send_signal(how)
            printed = first.communicate()[0]
        if how != signal.SIGKILL:
            assert (first.returncode, json.loads(printed)["verdict"]) == (130, "INCOMPLETE")
        resumed = subprocess.run([*command, "--resume"], **options, check=True)
    assert [asked.seed for asked in server.asked] == [42, 43, 44, 44]
    assert [s["reply"] for s in json.loads(resumed.stdout)["tasks"][0]["samples"]] == [
        "billing"
    ] * 3


@pytest.mark.parametrize(
    ("flags", "changes", "named"),
    [
        (("--seed", 1), {}, "seed was 42, is 1"),
        ((), {"tasks": factual("a")}, "task_pack was"),
        ((), {"dialect": "ollama"}, "weights_digest was"),
    ],
)
def test_replies_from_other_conditions_are_never_mixed_in(bench, flags, changes, named):
    bench(steady, tasks=TASKS)
    ran = bench(steady, "--resume", *flags, **{"tasks": TASKS} | changes)
    assert (ran.status, ran.asked, named in ran.err) == (2, [], True)


def test_another_judge_judges_afresh(bench):
    bench(steady, "--judge", "j", tasks=TASKS)
    ran = bench("5", "--judge", "k", "--resume", tasks=TASKS)
    assert (len(ran.asked), ran.report["categories"]["factual"]["score"]) == (6, 5)


def test_a_second_run_keeps_the_first_and_says_where_the_runtime_did_not_repeat_itself(bench):
    def drifting(asked):
        return "Other." if (asked.prompt, asked.seed) == ("Tell me of b.", 43) else steady(asked)

    first, second = bench(steady, tasks=TASKS), bench(steady, tasks=TASKS)
    assert first.report["agreement"] is None
    assert (second.report["agreement"]["compared"], second.report["agreement"]["differing"]) == (
        6,
        [],
    )
    assert json.loads((first.folder / "m/earlier/0001/report.json").read_text()) == first.report

    third = bench(drifting, "--against", first.folder, tasks=TASKS, out="elsewhere").report
    assert third["agreement"]["differing"] == ["b, seed 43"]
    assert any("did not repeat itself: 1 of 6" in note for note in third["notes"])


def test_two_runs_never_write_to_one_folder(bench, tmp_path):
    with open_journal(tmp_path / "out" / "m", {}, resume=False):
        ran = bench(steady, tasks=TASKS)
    assert (ran.status, ran.asked, "another run" in ran.err) == (2, [], True)


def test_each_model_may_have_a_server_of_its_own(bench):
    with ScriptedModel("There.", "ollama") as other:
        ran = bench(
            "Here.", "--model", "m", "--model", f"n@q4@{other.url}", tasks=TASKS, as_json=False
        )
    assert ({a.model for a in ran.asked}, {a.model for a in other.asked}) == ({"m"}, {"n@q4"})
    assert "ollama 0.24.0" in ran.out.partition("Where the environments differ")[2]


def test_replies_cut_off_at_our_limit_are_pointed_out(bench):
    ran = bench(Says("And so", cut_off=True), "--max-tokens", 9, tasks=TASKS)
    assert {asked.max_tokens for asked in ran.asked} == {9}
    assert any("6 of 6 replies were cut off" in note for note in ran.report["notes"])


def test_a_report_of_huge_replies_fits_the_log_and_the_replies_stay_whole(bench):
    reply = "é" * 500_000
    ran = bench(reply, tasks=TASKS)
    body = msgspec.json.encode(ran.report)
    assert len(body) < MAX_RECORD_BYTES
    assert parse_report(body).text_limit == 16_000
    assert kept(ran.folder / "m") == [reply] * 6


@given(st.text(min_size=1), st.text(min_size=1))
def test_a_models_folder_is_its_own_and_stays_inside(one, other):
    name = folder_name(one)
    assert "/" not in name and not name.startswith(".") and len(name.encode()) < 100
    assert (name.lower() == folder_name(other).lower()) == (one == other)


def test_time_left_goes_by_the_pace_of_what_was_really_asked():
    estimate = Estimate(100)
    estimate.advance(40, asked=False)
    assert estimate.words(1) == "40% done"
    estimate.advance(10, asked=True)
    assert estimate.words(900) == "50% done, about 1 h 15 min left"
