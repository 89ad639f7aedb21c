"""llama.cpp's own converter and server, on a tiny random model."""

import hashlib
import json
import re
import shutil
import signal
import subprocess
import sys

import numpy
import psutil
import pytest
from safetensors.numpy import save_file

from floor_contract.errors import BadInput
from floor_suites.runtimes import Message
from floor_suites.runtimes.transport import Transport
from floor_suites.weights.converting import converted, to_gguf
from floor_suites.weights.naming import beside
from floor_suites.weights.serving import served
from tests.support.floor import wait_for
from tests.support.tiny_model import tiny_model

pytestmark = pytest.mark.server
HELLO = [Message("user", "Hello.")]
CASES = [{"case_id": "one", "prompt": "Ping it.", "expected_tool_args": {}}]
PING = {"tool": "ping", "description": "Ping", "parameters": {"type": "object"}, "cases": CASES}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "granite-test.config.json"
    path.write_text(json.dumps({"tools": [PING]}))
    return path


def test_a_file_is_served_to_us_alone_and_only_for_the_block(gguf):
    with served(gguf, print) as runtime:
        assert runtime.chat(HELLO, max_tokens=3).completion_tokens == 3
        assert runtime.weights_digest() == f"sha256:{hashlib.sha256(gguf.read_bytes()).hexdigest()}"
        stranger = Transport(runtime.endpoint, None, 5)
        assert stranger.request("/completion", {"prompt": "a", "n_predict": 1}).status == 401
    assert not stranger.is_listening()


def test_a_hybrid_is_converted_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tiny_model(tmp_path / "hybrid", hybrid=True)
    first = converted(folder, print)
    assert converted(folder, pytest.fail) == first
    with served(first, print) as runtime:
        assert runtime.chat(HELLO, max_tokens=3).completion_tokens == 3
    old = first.read_bytes()
    assert converted(tiny_model(folder, hybrid=True, seed=1), print).read_bytes() != old
    assert not first.exists()


def test_a_models_own_code_is_never_run(folder, tmp_path):
    """The converter trusts the tokenizer of this architecture."""
    own = shutil.copytree(folder, tmp_path / "own")
    save_file({"model.norm.weight": numpy.ones(64, "float32")}, own / "model.safetensors")
    (own / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name, change in {
        "config.json": {"architectures": ["DreamModel"], "model_type": "Dream"},
        "tokenizer_config.json": {"auto_map": {"AutoTokenizer": ["mine.Mine", None]}},
    }.items():
        (own / name).write_text(json.dumps(json.loads((own / name).read_text()) | change))
    with pytest.raises(BadInput, match="needs its own code"):
        to_gguf(own, tmp_path / "own.gguf", print)
    assert list(tmp_path.iterdir()) == [own]


@pytest.mark.parametrize(("size", "cause"), [(0, "not a GGUF"), (5_000_000, "cannot load")])
def test_a_file_that_does_not_load_is_named(gguf, tmp_path, size, cause):
    cut = tmp_path / "cut.gguf"
    cut.write_bytes(gguf.read_bytes()[:size])
    with pytest.raises(BadInput, match=cause), served(cut, print):
        pass


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_server_ends_with_us(gguf, how):
    script = """if True:
        import pathlib, signal, sys
        from floor_suites.weights.serving import served
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with served(pathlib.Path(sys.argv[1]), str):
            print(flush=True)
            sys.stdin.read()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", script, gguf], **pipes) as owner:
        owner.stdout.readline()
        family = owner.children(recursive=True)
        assert family
        owner.send_signal(how)
        owner.wait()

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(has_ended, family)), "the server's end")


def test_the_floor_knows_files_by_their_stems(gguf, config, tmp_path, cli, floor):
    other = shutil.copy(gguf, tmp_path / "other.gguf")
    models = ("--model", gguf, "--model", other)
    done = cli("test", config, *models, "--max-tokens=4", "--url", floor.url)
    assert done.returncode == 1, done.stderr
    stored = floor.request("GET", "records").body.decode()
    assert set(re.findall(r'"model": ?"(.*?)"', stored)) == {"tiny", "other"}
    assert ".gguf" not in stored


def test_two_files_never_share_a_name(gguf, config, tmp_path, cli):
    done = cli("test", config, "--model", gguf, "--model", shutil.copy(gguf, tmp_path))
    assert done.returncode == 2
    assert "both be called tiny" in done.stderr


def test_a_missing_file_is_named(config, cli):
    done = cli("test", config, "--model", "absent.gguf")
    assert done.returncode == 2
    assert "absent.gguf cannot be read" in done.stderr


def test_a_path_in_a_file_starts_at_that_file(gguf):
    file = gguf.with_name("smoke.yaml")
    assert beside(file, "tiny.gguf") == str(gguf)
    assert beside(file, "on-a-server.gguf") == "on-a-server.gguf"
