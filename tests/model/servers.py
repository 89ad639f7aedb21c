"""The real model on llama.cpp and on conda-forge's Ollama, each on a free port.

To try a command on Ollama by hand, with GRANITE_ENDPOINT set for it:

    python -m tests.model.servers granite-floor test --model granite-4.0-350m
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from floor_suites.programs.fetch import from_conda_forge
from floor_suites.runtimes import connect
from floor_suites.runtimes.transport import Transport
from floor_suites.weights import converting, hub, serving
from tests.support.programs import free_port

MODEL = "granite-4.0-350m"


@dataclass(frozen=True)
class Served:
    url: str
    key: str = "unused"
    model: str = MODEL

    def connect(self, model=MODEL):
        return connect(model, self.url, api_key=self.key)

    @property
    def flags(self):
        return ("--endpoint", self.url, "--api-key", self.key, "--model", self.model)


@contextmanager
def llama_cpp(context_size=None):
    with serving.served(_weights(), print, context_size, name=MODEL) as runtime:
        yield Served(runtime.endpoint, runtime._transport._api_key)


@contextmanager
def ollama():
    """An Ollama with a store of its own, so a test may tag models and leave no trace."""
    program, port = _program("ollama=0.24.0", "ollama"), free_port()
    with tempfile.TemporaryDirectory() as home:
        env = {
            "HOME": home,
            "OLLAMA_MODELS": f"{home}/models",
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_NO_CLOUD": "1",
        }
        template = Path(__file__).with_name("granite.gotmpl").read_text().rstrip("\n")
        modelfile = Path(home, "Modelfile")
        threads = f"PARAMETER num_thread {serving.threads()}"
        modelfile.write_text(f'FROM {_weights()}\n{threads}\nTEMPLATE """{template}"""\n')
        with _serving([program, "serve"], port, env) as url:
            create = [program, "create", MODEL, "--file", modelfile]
            made = subprocess.run(create, env=os.environ | env, capture_output=True, text=True)
            assert made.returncode == 0, made.stderr
            yield Served(url)


def _weights():
    return converting.converted(hub.model_folder(f"ibm-granite/{MODEL}", print), print)


def _program(package, name):
    """The pinned build on Linux; elsewhere, the user's own."""
    if sys.platform != "linux" and (found := shutil.which(name)):
        return found
    return from_conda_forge(package) / "bin" / name


@contextmanager
def _serving(command, port, env):
    url = f"http://127.0.0.1:{port}"
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen(
            list(map(str, command)), env=os.environ | env, stdout=log, stderr=log
        )
        try:
            deadline = time.monotonic() + 180
            while not Transport(url, None, 5).glance("/api/version"):
                starting = process.poll() is None and time.monotonic() < deadline
                assert starting, Path(log.name).read_text(errors="replace")[-3000:]
                time.sleep(0.1)
            yield url
        finally:
            if process.poll() is None:
                family = [*process.children(recursive=True), process]
                process.terminate()
                for straggler in psutil.wait_procs(family, timeout=10)[1]:
                    straggler.kill()


if __name__ == "__main__":
    with ollama() as served:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"GRANITE_ENDPOINT": served.url}))
