"""The real model on conda-forge's builds of llama.cpp and Ollama, each on a free port.

To try a command by hand, with GRANITE_ENDPOINT set for it:

    python -m tests.model.servers ollama granite-floor test --model granite-4.0-350m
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

import platformdirs
import psutil

from floor_suites.programs.fetch import from_conda_forge
from floor_suites.runtimes.transport import Transport
from tests.support.programs import free_port

MODEL = "granite-4.0-350m"
CONTEXT_SIZE = 16_384


@dataclass(frozen=True)
class Served:
    url: str
    model: str = MODEL

    @property
    def flags(self):
        return ("--endpoint", self.url, "--model", self.model)


@contextmanager
def llama_cpp(context_size=CONTEXT_SIZE):
    port = free_port()
    command = [_program("llama.cpp=9222", "llama-server"), "--model", _weights(), "--alias", MODEL]
    command += ["--jinja", "--ctx-size", context_size, "--parallel", 1, "--threads", _threads()]
    with _serving([*command, "--host", "127.0.0.1", "--port", port], port, "/health") as url:
        yield Served(url)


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
        modelfile.write_text(
            f'FROM {_weights()}\nPARAMETER num_thread {_threads()}\nTEMPLATE """{template}"""\n'
        )
        with _serving([program, "serve"], port, "/api/version", env) as url:
            create = [program, "create", MODEL, "--file", modelfile]
            made = subprocess.run(create, env=os.environ | env, capture_output=True, text=True)
            assert made.returncode == 0, made.stderr
            yield Served(url)


def _threads():
    """Their threads spin while they wait for each other, so one too many is far slower."""
    cores = len(os.sched_getaffinity(0)) if psutil.LINUX else os.cpu_count()
    return min(max(cores - round(os.getloadavg()[0]), 1), 8)


def _weights():
    from tests.model.weights import granite_gguf  # `make test` collects this folder too.

    return granite_gguf(platformdirs.user_cache_path("granite-floor") / "models")


def _program(package, name):
    """The pinned build on Linux; elsewhere, the user's own."""
    if sys.platform != "linux" and (found := shutil.which(name)):
        return found
    return from_conda_forge(package) / "bin" / name


@contextmanager
def _serving(command, port, ready_path, env=None):
    url = f"http://127.0.0.1:{port}"
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen(
            list(map(str, command)), env=os.environ | (env or {}), stdout=log, stderr=log
        )
        try:
            deadline = time.monotonic() + 180
            while not Transport(url, None, 5).glance(ready_path):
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
    with {"llama.cpp": llama_cpp, "ollama": ollama}[sys.argv[1]]() as served:
        sys.exit(subprocess.call(sys.argv[2:], env=os.environ | {"GRANITE_ENDPOINT": served.url}))
