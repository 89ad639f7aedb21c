import json
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from floor_cli.main import main
from floor_suites.toolcalls.runner import WARM_UP_PROMPT
from tests.support.scripted_model import Asked, ScriptedModel


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """Runs a command in this process and in an empty folder, after writing any `config` there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("floor_emitter.transport.retries.sleep", lambda seconds: None)

    def run(*arguments, config=None):
        if config is not None:
            (tmp_path / "granite-test.config.json").write_text(json.dumps(config))
        return Ended(main(list(map(str, arguments))), *capsys.readouterr())

    return run


@dataclass
class Ran:
    status: int
    out: str
    err: str
    events: list[dict]
    # Requests for cases, and all requests with the warm-ups among them.
    asked: list[Asked]
    model: ScriptedModel

    @property
    def event(self):
        [event] = self.events
        return event

    @property
    def verdict(self):
        return self.event["fail_category"], self.event.get("fail_sub_category")


@pytest.fixture
def run_test(command, tmp_path):
    """`granite-floor test` in this process, against a scripted model.

    `config` is a value or a file's path. A list as `script` answers the cases' requests in turn.
    """

    def run(config, script="", *flags, dialect="openai", warm_up="Hi"):
        if isinstance(config, dict | list):
            (tmp_path / "granite-test.config.json").write_text(json.dumps(config))
            config = "granite-test.config.json"
        asked = []

        def answer(request):
            if request.prompt == WARM_UP_PROMPT:
                return warm_up(request) if callable(warm_up) else warm_up
            asked.append(request)
            if isinstance(script, list):
                return script[min(len(asked), len(script)) - 1]
            return script(request) if callable(script) else script

        events = tmp_path / "events.jsonl"
        events.unlink(missing_ok=True)
        with ScriptedModel(answer, dialect) as model:
            options = ["--model", "m", "--endpoint", model.url, "--events", events, *flags]
            ended = command("test", config, *options)
        lines = events.read_bytes().splitlines() if events.exists() else []
        return Ran(*ended, list(map(json.loads, lines)), asked, model)

    return run
