"""Reports in the log, a person's scores, and the commands that the manual shows."""

import json
import re
import shlex
from pathlib import Path

import msgspec
import pytest

from floor_contract.errors import Refused
from floor_contract.records.reports import Judgement, apply_ruling
from floor_emitter import Client
from tests.suites.bench.scripts import factual
from tests.support.reports import parse_report
from tests.support.scripted_model import Raw, ScriptedModel

ROOT = Path(__file__).parents[3]


def test_the_manuals_commands_run(floor, cli, bubblewrap, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    commands = re.findall(r"^granite-floor (.+)$", (ROOT / "docs/bench.md").read_text(), re.M)
    reports = []
    with ScriptedModel("4", "ollama") as server:
        for command in commands:
            name, *flags = shlex.split(command)
            if name == "bench":
                flags += ["--endpoint", server.url, "--repetitions", "1"]
            flags = [reports[-1]["report_id"] if flag == "REPORT_ID" else flag for flag in flags]
            flags += ["--url", floor.url, "--json"]
            done = cli(name, *flags, cwd=tmp_path, env={"XDG_STATE_HOME": str(tmp_path)})
            assert done.returncode == 0, done.stderr
            reports += map(json.loads, done.stdout.splitlines())

    quick, first, second, ruled, _ = reports
    for report in (quick, first, ruled):
        assert Client(floor.url).get("reports", report["report_id"]) == report
    assert len(floor.get("reports", suite="bench")["reports"]) == 4
    assert floor.get("health")["events_total"] == 0
    assert second["categories"]["instructions"]["score"] == 4
    assert ruled["categories"]["instructions"]["score"] == (4 * 4 + 2) / 5


def test_only_a_finished_run_reaches_the_log_and_only_once(floor, bench):
    flags = ("--url", floor.url, "--resume")
    assert bench(["Hm.", Raw(500)], *flags, tasks=factual("a")).status == 3
    assert floor.get("reports")["reports"] == []
    for _ in range(2):
        report = bench("Hm.", *flags, tasks=factual("a")).report
        assert [row["report_id"] for row in floor.get("reports")["reports"]] == [
            report["report_id"]
        ]


def test_resuming_keeps_peoples_scores_once_and_says_when_it_cannot(floor, bench):
    def run(*flags):
        return bench("5", "--url", floor.url, *flags, tasks=factual("a", "b"))

    def score(report, **scores):
        ruling = {"by": "Ada", "why": "I read it", "scores": scores}
        return floor.post(f"reports/{report['report_id']}/rulings", ruling).json

    first = score(run().report, a=1)
    assert run("--resume").report == first
    judged = run("--resume", "--judge", "j")
    assert judged.report["report_id"] != first["report_id"]
    assert [(t["score"], t["measured"]) for t in judged.report["tasks"]] == [(1, 5), (5, 5)]
    assert json.loads((judged.folder / "m" / "report.json").read_text()) == judged.report

    score(judged.report, a=2)
    last = run("--resume", "--judge", "k").report
    assert ([r["scores"] for r in last["rulings"]], last["tasks"][0]["score"]) == (
        [{"a": 1}, {"a": 2}],
        2,
    )
    assert run().report["rulings"] == run("--resume").report["rulings"] == []  # A new run.
    floor.stop()
    assert "any scores that people gave m are not in this report" in run("--resume").err


@pytest.fixture
def report(bench):
    """The judge gave task a 5, and nothing readable for b."""
    tasks = factual("a", "b") | {"json_schema": [{"id": "c", "text": "?", "schema": {}}]}
    ran = bench(lambda asked: "5" if "of a" in asked.prompt else "?", "--judge", "j", tasks=tasks)
    return parse_report(ran.out.encode())


def ruled(report, **scores):
    return apply_ruling(report, 0, "ruling", Judgement(by="Ada", why="I read it", scores=scores))


def test_a_person_scores_and_overrules_and_the_judges_score_stays_in_view(report):
    assert report.verdict == "PARTLY_SCORED"
    scored = ruled(report, b=2)
    category = scored.categories["factual"]
    assert (category.score, category.model_labelled, category.human_labelled) == (3.5, 1, 1)
    assert (scored.verdict, scored.dimensions) == ("SCORED", report.dimensions)

    overruled = ruled(scored, a=1)
    task = overruled.tasks[0]
    assert (task.score, task.measured, task.human.by) == (1, 5, "Ada")
    assert overruled.categories["factual"].score == 1.5


@pytest.mark.parametrize(("task", "message"), [("c", "by code alone"), ("z", "are: a, b")])
def test_a_person_scores_only_tasks_with_a_rubric(report, task, message):
    with pytest.raises(Refused, match=message):
        ruled(report, **{task: 3})


def test_a_persons_score_cannot_arrive_inside_a_report(report):
    forged = msgspec.structs.replace(ruled(report, b=5), rulings=[])
    with pytest.raises(Refused, match="as a ruling"):
        parse_report(msgspec.json.encode(forged))
