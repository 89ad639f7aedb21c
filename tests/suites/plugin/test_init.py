"""From an MCP server to a gated pull request."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from floor_cli.main import main
from floor_suites.plugin.config import load_config
from floor_suites.programs.fetch import from_conda_forge
from tests.suites.plugin.configs import EXAMPLE, PAGED_SERVER, serve
from tests.support.scripted_floor import ScriptedFloor, reply
from tests.support.scripted_model import Raw, ScriptedModel, call

WORKFLOW = Path(".github/workflows/granite-floor.yml")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_starter_has_a_passable_case_for_each_of_the_servers_tools(run_test, capsys):
    assert (
        main(["init", "--mcp-command", shlex.join([sys.executable, f"{EXAMPLE}/server.py"])]) == 0
    )
    entries = load_config(Path("granite-test.config.yaml")).tools
    answers = {e.cases[0].prompt: call(e.tool, **e.cases[0].expected_tool_args) for e in entries}
    ran = run_test(".", lambda asked: answers[asked.prompt])
    assert (ran.status, len(ran.events), ran.err) == (0, 26, "")


@pytest.mark.parametrize("name", ["git_{}", "group{}.tool"])
@pytest.mark.parametrize("count", [11, 12])
def test_the_starter_offers_each_tool_among_rivals_and_proves_nothing(run_test, name, count):
    serve({name.format(number): {} for number in range(count)})
    assert main(["init", "--mcp-command", shlex.join(PAGED_SERVER)]) == 0
    ran = run_test(".", lambda asked: call(asked.prompt.removeprefix("Use ").rstrip(".")))
    assert (ran.status, len(ran.events), ran.err) == (0, count, "")
    assert all(e["tools_in_context"] > 1 and e["case_source"] == "starter" for e in ran.events)
    assert f"Not proven yet: {count} of {count} tools" in ran.out
    assert ran.out.splitlines()[-1].startswith("Next: add cases in your users' own words")


def test_the_starter_expects_nothing_impossible_and_skips_an_odd_schema(run_test, capsys):
    properties = {"code": {"type": "string", "pattern": "^[A-Z]+$"}, "n": {"type": "integer"}}
    serve({"odd": {"type": "objekt"}, "a": {"properties": properties, "required": ["code", "n"]}})
    assert main(["init", "--mcp-command", shlex.join(PAGED_SERVER)]) == 0
    assert "odd gets no case" in capsys.readouterr().err
    ran = run_test(".", call("a", code="AB", n=3))
    assert (ran.status, ran.event["tools_in_context"]) == (0, 2)


def test_with_no_server_the_starter_shows_the_form(run_test):
    assert main(["init"]) == 0
    assert run_test(".", call("notes_create", text="sample text")).status == 0


def test_nothing_is_overwritten(capsys):
    Path("granite-test.config.ts").write_text("mine")
    assert main(["init", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["written"] == [str(WORKFLOW.resolve())]
    WORKFLOW.write_text("mine too")
    assert main(["init"]) == 2
    assert (Path("granite-test.config.ts").read_text(), WORKFLOW.read_text()) == (
        "mine",
        "mine too",
    )


@pytest.mark.parametrize(
    "flags",
    [
        ["--install-from", "granite-floor"],
        ["--install-from", "git+https://example.com/a' || 'b"],
        ["--model", "${{ secrets.KEY }}"],
        ["--mcp-command", "node 'server.js"],
        ["--mcp-command", ""],
        ["no-such-folder"],
    ],
)
def test_bad_input_writes_nothing(tmp_path, flags):
    assert main(["init", *flags]) == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("flags", [[], ["--install-from", "git+https://example.com/gf.git@v1"]])
def test_actionlint_accepts_the_workflow_of_a_plugin_in_a_subfolder(flags):
    subprocess.run(["git", "init", "--quiet"], check=True)
    Path("my plugin").mkdir()
    Path("pnpm-lock.yaml").touch()
    assert main(["init", "my plugin", "--model", 'odd: "name" #1', *flags]) == 0
    [written] = WORKFLOW.parent.iterdir()
    actionlint = shutil.which("actionlint") or from_conda_forge("actionlint") / "bin/actionlint"
    linted = subprocess.run([actionlint, written], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
    job = yaml.safe_load(written.read_text())["jobs"]["tool-calls"]
    assert job["env"]["MODEL"] == 'odd: "name" #1'
    assert job["defaults"]["run"]["working-directory"] == "my plugin"
    assert "pnpm install" in job["steps"][2]["run"]


def run_job(run_id, branch, floor_url, answers):
    """The workflow's own Test and Gate steps, as GitHub's bash would run them."""
    job = yaml.safe_load(WORKFLOW.read_text())["jobs"]["tool-calls"]
    steps = {step.get("name"): step.get("run") for step in job["steps"]}
    summary = Path(f"summary-{run_id}.md")

    def script(asked):
        tool = asked.prompt.removeprefix("Does ").rstrip(".")
        return answers.get(tool) or call(tool)

    with ScriptedModel(script) as model:
        env = os.environ | job["env"]
        env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}",
            "RUN_ID": run_id,
            "GITHUB_REF_NAME": branch,
            "GITHUB_STEP_SUMMARY": str(summary),
            "GRANITE_ENDPOINT": model.url,
            "GRANITE_FLOOR_URL": floor_url,
        }
        for name in ["Test", "Gate"] if floor_url else ["Test"]:
            step = subprocess.run(["bash", "-eo", "pipefail", "-c", steps[name]], env=env)
            if step.returncode:
                return f"{name} failed with {step.returncode}", summary.read_text()
    return "passed", summary.read_text()


def test_the_workflow_stops_a_pull_request_only_for_what_it_broke(floor):
    assert main(["init", "--mcp-command", shlex.join(PAGED_SERVER)]) == 0
    known = {"notes.find": "I would rather not."}
    assert run_job("1-1", "main", floor.url, known)[0] == "passed"
    outcome, summary = run_job("2-1", "topic", floor.url, known | {"notes.delete": "Nor this."})
    assert outcome == "Gate failed with 1"
    assert "1/3 passed" in summary
    assert "notes.delete" in summary.partition("Regressed")[2]
    assert "notes.find" not in summary.partition("Regressed")[2]


@pytest.mark.parametrize(("answer", "status"), [("No.", 1), (Raw(401), 3)])
def test_with_no_floor_the_test_step_decides(answer, status):
    assert main(["init"]) == 0
    outcome, _ = run_job("1-1", "main", "", {'Save a note: text "sample text"': answer})
    assert outcome == f"Test failed with {status}"


def test_failed_cases_that_never_reach_the_floor_fail_the_test_step(monkeypatch):
    assert main(["init"]) == 0
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    with ScriptedFloor(then=reply(503, Retry_After=3600)) as away:
        outcome, summary = run_job("1-1", "main", away.url, {})
    assert (outcome, "does not count" in summary) == ("Test failed with 3", True)
