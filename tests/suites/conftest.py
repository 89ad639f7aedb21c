import json
import signal
from typing import NamedTuple

import pytest

from floor_cli.main import main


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

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
