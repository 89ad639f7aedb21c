import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from floor_cli.main import main
from tests.support.bubblewrap import bubblewrap  # noqa: F401
from tests.support.scripted_model import ScriptedModel


@dataclass
class Ran:
    status: int
    out: str
    err: str
    asked: list
    folder: Path

    @property
    def reports(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def report(self):
        (only,) = self.reports
        return only

    def samples(self, task_id):
        return next(task for task in self.report["tasks"] if task["id"] == task_id)["samples"]


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, against a scripted server whose model is `m`."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr("floor_suites.runtimes.transport._RETRIES", 0)

    def run(script, *flags, tasks=None, dialect="openai", as_json=True, out="out"):
        flags = [*map(str, flags), *(["--json"] if as_json else [])]
        flags += [] if "--model" in flags else ["--model", "m"]
        flags += ["--out", str(tmp_path / out)] if out else []
        if tasks is not None:
            (tmp_path / "tasks.json").write_text(json.dumps(tasks, indent=1))
            flags += ["--tasks", str(tmp_path / "tasks.json")]
        with ScriptedModel(script, dialect) as server:
            status = main(["bench", "--endpoint", server.url, *flags])
        printed = capsys.readouterr()
        return Ran(status, printed.out, printed.err, server.asked, tmp_path / (out or "state"))

    return run
