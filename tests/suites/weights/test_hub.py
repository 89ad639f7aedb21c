"""Fetching, with the hub's own client, from a mock hub."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from floor_contract.errors import BadInput, Unreachable
from floor_suites.weights import hub
from floor_suites.weights.hub_script import Refusal, choose

COMMIT = "a" * 40
SAFE = ["LICENSE", "README.md", "config.json", "model.safetensors", "tokenizer.json"]
REPOS = {
    "plain": [*SAFE, "pytorch_model.bin", "modeling.py", "training_args.bin", "onnx/config.json"],
    "pickled": ["config.json", "pytorch_model.bin"],
    "huge": SAFE,
    "quantised": ["m-Q4_K_M.gguf", "m-Q8_0.gguf", "mmproj-Q8_0.gguf"],
}


class Hub(BaseHTTPRequestHandler):
    """Each file holds its own name."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        repo, _, rest = path.partition("/acme/")[2].partition("/")
        name, files = rest.split("/", 2)[-1], REPOS.get(repo)
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(name.encode()).hexdigest()}
        if files is None:
            body, headers = "{}", {"X-Error-Code": "RepoNotFound"}
        elif rest.startswith("resolve"):
            body = name
        elif rest.startswith("tree"):
            sizes = {each: 10**18 if repo == "huge" else len(each) for each in files}
            oids = {each: hashlib.sha1(each.encode()).hexdigest() for each in files}
            body = json.dumps(
                [{"type": "file", "path": f, "size": sizes[f], "oid": oids[f]} for f in files]
            )
        else:
            siblings = [{"rfilename": each} for each in files]
            body = json.dumps({"id": f"acme/{repo}", "sha": COMMIT, "siblings": siblings})
        self.send_response(200 if files else 404)
        for header in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    do_HEAD = do_GET


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        yield tmp_path / "cache"
        server.shutdown()


def test_no_pickle_and_no_code_is_fetched():
    folder = hub.model_folder("hf:acme/plain", print)
    assert sorted(path.name for path in folder.iterdir()) == SAFE


def test_a_fetched_model_is_found_without_the_hub(monkeypatch):
    folder = hub.model_folder("acme/plain", print)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert hub.gguf_or_folder("hf:acme/plain", print) == folder
    with pytest.raises(Unreachable, match="acme/quantised could not be fetched"):
        hub.model_folder("acme/quantised", print)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("acme/absent", "the hub has no model acme/absent"),
        ("acme/pickled", "has no model.safetensors"),
        ("acme/huge", "MB free"),
        ("./no/folder", "neither a folder nor"),
    ],
)
def test_a_model_that_cannot_be_had_is_refused_before_anything_is_written(cache, name, cause):
    with pytest.raises(BadInput, match=cause):
        hub.model_folder(name, print)
    assert not cache.exists()


@pytest.mark.parametrize(("pick", "file"), [("", "m-Q8_0.gguf"), (":q4_k_m", "m-Q4_K_M.gguf")])
def test_only_one_gguf_is_fetched(pick, file):
    found = hub.gguf_or_folder(f"hf:acme/quantised{pick}", print)
    assert [path.read_text() for path in found.parent.iterdir()] == [found.name] == [file]


def test_a_gguf_in_parts_is_fetched_whole():
    parts = [f"Q8_0/m-Q8_0-0000{number}-of-00002.gguf" for number in (1, 2)]
    assert choose("a/b", ["m-F16.gguf", *reversed(parts)], "any") == parts


@pytest.mark.parametrize("wanted", ["any", ":Q8_0", ":16"])
def test_a_choice_that_is_not_clear_lists_the_files(wanted):
    with pytest.raises(Refusal, match=r"it has m-BF16\.gguf, m-F16\.gguf"):
        choose("a/b", ["m-F16.gguf", "m-BF16.gguf"], wanted)
