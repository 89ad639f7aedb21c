import json
import shutil
import subprocess
from pathlib import Path

import pytest

from floor_emitter import Client
from tests.support.scripted_floor import ScriptedFloor, reply, stores

DATA = Path(__file__).parents[3] / "shared" / "data"
public_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public data is not in ../shared/data"
)
UNTIMED = (
    "<testsuite name='s'><testcase name='a'/><testcase name='b'><failure/></testcase></testsuite>"
)

GRANITE, MINI = "ibm-granite_granite-20b-functioncalling", "gpt-4o-mini-2024-07-18-FC"
BFCL = {
    GRANITE: {
        "simple": (361, 400),
        "multiple_function": (181, 200),
        "parallel_function": (170, 200),
        "relevance": (212, 240),
    },
    MINI: {
        "simple": (366, 400),
        "multiple_function": (184, 200),
        "parallel_function": (179, 200),
        "relevance": (187, 240),
    },
    "Qwen_Qwen3-4B-Instruct-2507": {
        "simple_python": (374, 400),
        "multiple": (182, 200),
        "parallel": (176, 200),
        "irrelevance": (204, 240),
        "live_simple": (202, 258),
    },
    "glyphh-ada-1.1": {
        "simple_python": (378, 400),
        "live_simple": (217, 258),
        "multi_turn_base": (121, 200),
    },
}


@pytest.fixture
def imported(cli):
    def run(*args, **options):
        done = cli("import", *map(str, args), "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@public_data
def test_the_leaderboards_totals_and_statistics_come_out_of_the_api(floor, imported, tmp_path):
    client = Client(floor.url)
    summary = imported("bfcl", DATA / "bfcl/v1", DATA / "bfcl/v4", "--url", floor.url)
    runs = {run["model"]: run["run_id"] for run in summary["runs"]}
    for model, expected in BFCL.items():
        rows = list(client.rows("runs", run_id=runs[model]))
        assert {row["repo"]: (row["passed"], row["total"]) for row in rows} == {
            f"bfcl/{category}": figures for category, figures in expected.items()
        }
        assert {(row["scope"], row["complete"]) for row in rows} == {("benchmark", True)}

    (granite,) = client.rows("models", repo="bfcl/simple", model=GRANITE)
    assert [round(granite[f"by_case_{end}"], 4) for end in ("low", "high")] == [0.8695, 0.9279]
    assert granite["latency_ms"]["p50"] is None
    changes = client.get("compare", base=runs[MINI], head=runs[GRANITE], repo="bfcl/simple")
    assert [len(changes[name]) for name in ("regressed", "fixed", "added")] == [30, 25, 0]
    assert round(changes["p_value"], 4) == 0.5901
    changes = client.get(
        "compare", base=runs[list(BFCL)[2]], head=runs["glyphh-ada-1.1"], repo="bfcl/live_simple"
    )
    assert changes["added"] == changes["removed"] == []

    copy = shutil.copytree(DATA / "bfcl", tmp_path / "elsewhere")
    another_machine = {"GRANITE_FLOOR_SPOOL_DIR": str(tmp_path / "spool-2")}
    again = imported("bfcl", "v4", "v1", "--url", floor.url, cwd=copy, env=another_machine)
    assert (again["stored"], again["duplicates"], again["conflicts"]) == (0, 4236, 0)


@public_data
def test_real_junit_reports_give_their_totals(floor, imported):
    expected = {
        "jest-junit.xml": (1, 4, 1),
        "pytest.xml": (6, 2, 2),
        "surefire.xml": (2, 2, 1),
        "surefire-flaky.xml": (1, 0, 0),
    }
    for name, figures in expected.items():
        summary = imported("junit", DATA / "junit" / name, "--repo", name, "--url", floor.url)
        (run,) = Client(floor.url).rows("runs", repo=name)
        assert (run["passed"], run["failed"], summary["skipped"]) == figures


def test_importing_again_on_another_day_and_machine_changes_nothing(floor, imported, cli, tmp_path):
    (report := tmp_path / "report.xml").write_text(UNTIMED)
    assert imported("junit", report, "--url", floor.url, "--timestamp", "2026-01-02")["stored"] == 2
    another_machine = {"GRANITE_FLOOR_SPOOL_DIR": str(tmp_path / "spool-2")}
    again = imported("junit", report, "--url", floor.url, env=another_machine)
    assert (again["stored"], again["duplicates"], again["conflicts"]) == (0, 2, 0)
    assert "unknown-cause (1)" in cli("report", "--url", floor.url).stdout


def test_with_no_server_it_says_so_and_writes_the_same_events_each_time(imported, cli, tmp_path):
    (report := tmp_path / "report.xml").write_text(UNTIMED)
    first, second = tmp_path / "1.jsonl", tmp_path / "2.jsonl"
    assert imported("junit", report, "--events", first)["failed"] == 1
    assert "Nothing was sent" in cli("import", "junit", str(report), "--events", str(second)).stdout
    assert first.read_text() == second.read_text() != ""


ON_MAIN = {"GITHUB_SHA": "aaa", "GITHUB_REF": "refs/heads/main"}
PULL_REQUEST = {"GITHUB_SHA": "bbb", "GITHUB_HEAD_REF": "main"}


def test_the_cis_variables_reach_the_events_and_only_flags_the_run_id(imported, tmp_path):
    (report := tmp_path / "report.xml").write_text(UNTIMED)

    def origin(*flags, env):
        [run] = imported("junit", report, "--events", tmp_path / "e", *flags, env=env)["runs"]
        event = json.loads((tmp_path / "e").read_text().splitlines()[0])
        return run["run_id"], event.get("commit"), event.get("branch"), run["main_line"]

    plain, *rest = origin(env={})
    assert rest == [None, None, True]
    assert origin(env=PULL_REQUEST) == (plain, "bbb", "pull-request/main", False)
    flagged, *rest = origin("--branch", "main", env=PULL_REQUEST)
    assert (flagged != plain, rest) == (True, ["bbb", "main", True])


@pytest.mark.parametrize("first", [{}, ON_MAIN])
def test_importing_again_in_another_ci_job_changes_nothing(shared_floor, imported, tmp_path, first):
    (report := tmp_path / "report.xml").write_text(UNTIMED)
    flags = ["junit", report, "--url", shared_floor.url, "--repo", tmp_path.name]
    imported(*flags, env=first)
    again = imported(*flags, env=PULL_REQUEST | {"GRANITE_FLOOR_SPOOL_DIR": tmp_path / "spool-2"})
    assert (again["stored"], again["duplicates"], again["conflicts"]) == (0, 2, 0)
    assert any("imported before" in note for note in again["runs"][0]["notes"])


def test_a_pull_request_that_reuses_a_run_id_adds_nothing_to_main(shared_floor, imported, tmp_path):
    flags = ["junit", tmp_path / "report.xml", "--url", shared_floor.url, "--run-id", "7"]
    (tmp_path / "report.xml").write_text(UNTIMED)
    imported(*flags, env=ON_MAIN)
    (tmp_path / "report.xml").write_text(UNTIMED.replace("'b'", "'c'"))
    imported(*flags, env=PULL_REQUEST)
    stored = [row["event"] for row in Client(shared_floor.url).rows("events", run_id="7")]
    assert [event["branch"] for event in stored] == ["main", "main", "pull-request/main"]


def test_a_spooled_import_does_not_count_yet_nor_make_the_next_one_conflict(imported, tmp_path):
    (report := tmp_path / "report.xml").write_text(UNTIMED)
    with ScriptedFloor(then=reply(503, Retry_After=3600)) as floor:
        said = imported("junit", report, "--url", floor.url, "--spool-ok", env=ON_MAIN)
        assert (said["spooled"], said["runs"][0]["main_line"]) == (2, False)
        floor.requests.clear()
        floor.then = lambda request: stores(request) if request.lines else reply(401)
        imported("junit", report, "--url", floor.url, env=PULL_REQUEST)
    assert floor.lines[:2] == floor.lines[2:] != []


def test_one_bad_file_stops_the_import_before_anything_is_sent(cli, tmp_path):
    (tmp_path / "a.xml").write_text(UNTIMED)
    (tmp_path / "b.xml").write_text(UNTIMED[:-3])
    with ScriptedFloor() as floor:
        done = cli("import", "junit", str(tmp_path), "--url", floor.url)
    assert (done.returncode, floor.requests) == (2, [])
    assert "b.xml:1: not well-formed" in done.stderr


def test_a_namesake_with_a_time_of_its_own_makes_no_conflict(floor, cli, tmp_path):
    case = '<testcase classname="k" name="a"/>'
    (tmp_path / "r.xml").write_text(
        f'<testsuites><testsuite timestamp="2026-01-01T00:00:00">{case}</testsuite>'
        f"<testsuite>{case}</testsuite></testsuites>"
    )
    command = ["import", "junit", tmp_path / "r.xml", "--url", floor.url, "--json"]
    assert [json.loads(cli(*command).stdout)["duplicates"] for _ in range(2)] == [0, 2]


def test_a_time_that_was_sent_stands_even_where_the_floor_cannot_be_asked(floor, cli, tmp_path):
    (tmp_path / "r.xml").write_text('<testsuite name="s"><testcase name="a"/></testsuite>')

    def imported(day, *flags):
        cli("import", "junit", "r.xml", "--events", "e", "--timestamp", day, *flags, cwd=tmp_path)
        return json.loads((tmp_path / "e").read_text())["timestamp"][:10]

    assert imported("2026-01-01") == "2026-01-01"
    assert imported("2026-02-01", "--url", floor.nats_url) == "2026-02-01"
    assert imported("2026-03-01", "--url", floor.nats_url) == "2026-02-01"


def test_events_never_overwrite_a_report_in_the_folder(cli, tmp_path):
    text = '<testsuite name="s"><testcase name="a"/></testsuite>'
    (report := tmp_path / "r.xml").write_text(text)
    assert cli("import", "junit", tmp_path, "--events", report).returncode == 2
    assert report.read_text() == text


def test_results_in_a_checkout_off_the_main_line_do_not_count(shared_floor, imported, tmp_path):
    def git(*arguments):
        who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", "-C", checkout, *who, *arguments], check=True, capture_output=True)

    def standing(*flags):
        said = imported("junit", tmp_path, "--repo", tmp_path.name, *flags)
        return said["runs"][0]["branch"], said["runs"][0]["main_line"], said["duplicates"]

    (checkout := tmp_path / "checkout").mkdir()
    (checkout / "report.xml").write_text(UNTIMED)
    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "first")
    assert standing() == (None, True, 0)
    git("switch", "-c", "feature")
    assert standing("--branch", "main") == ("main", True, 0)
    assert standing("--url", shared_floor.url) == ("feature", False, 0)
    git("switch", "--detach")
    assert standing() == ("detached-head", False, 0)
    assert standing("--url", shared_floor.url) == ("feature", False, 2)


def test_a_run_of_conflicts_does_not_say_that_it_counts(shared_floor, imported, tmp_path):
    flags = ["junit", tmp_path / "r.xml", "--url", shared_floor.url, "--run-id", tmp_path.name]
    (tmp_path / "r.xml").write_text(UNTIMED)
    assert imported(*flags)["runs"][0]["main_line"]
    (tmp_path / "r.xml").write_text(UNTIMED.replace("<failure/>", ""))
    [run] = imported(*flags)["runs"]
    assert (run["main_line"], "conflicts" in run["why"]) == (False, True)
