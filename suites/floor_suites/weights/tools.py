"""The programs that weights need: the ones that are here, or else ones fetched into the cache."""

import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from floor_contract.errors import Unreachable
from floor_suites.programs.fetch import NotFetched, from_conda_forge, from_debian
from floor_suites.reporting import Tell

_SERVER = "llama.cpp=9222"
# conda-forge's later builds leave the converter out. It is Python, so one build serves any machine.
_CONVERTER = "llama.cpp ==8646 cpu*"
_PYTHON = "python=3.12"


@dataclass(frozen=True)
class LlamaServer:
    command: list[str | Path]
    folder: Path | None = None  # Where it must start.
    settings: dict[str, str] = field(default_factory=dict)


def llama_server(tell: Tell) -> LlamaServer:
    if found := shutil.which("llama-server"):
        return LlamaServer([found])
    if _is_debian():
        with suppress(NotFetched):
            return _debians(from_debian("llama.cpp-tools", "forky", tell, whole=True))
    with _fetching("llama.cpp", "put its llama-server on PATH"):
        prefix = from_conda_forge(_SERVER, tell)
    if platform.machine() == "x86_64":
        tell("conda-forge's llama.cpp is slow on x86; a llama-server on PATH comes first")
    return LlamaServer([prefix / "bin" / "llama-server"])


def _is_debian() -> bool:
    with suppress(OSError):
        return platform.freedesktop_os_release()["ID"] == "debian"
    return False


def _debians(prefix: Path) -> LlamaServer:
    """It picks code for the processor from its working folder, and runs on its own C library."""
    backends = next(prefix.glob("usr/lib/*/ggml/backends*"), None)
    loader = next(prefix.glob("usr/lib/*/ld-linux*"), None)
    if not (backends and loader):
        raise NotFetched("the package is laid out in a new way")
    libraries = f"{loader.parent}:{loader.parent}/llama"
    command: list[str | Path] = [loader, "--library-path", libraries]
    # Flash attention gains little on a processor, and is far slower on a busy one.
    settings = {"LLAMA_ARG_FLASH_ATTN": "off"}
    return LlamaServer([*command, prefix / "usr/bin/llama-server"], backends, settings)


def converter(tell: Tell) -> Path:
    with _fetching("llama.cpp's converter", "try again when conda-forge can be reached"):
        return from_conda_forge(_CONVERTER, tell, bare=True) / "bin" / "convert_hf_to_gguf.py"


def python_for_hub(tell: Tell) -> Path:
    if find_spec("huggingface_hub"):
        return Path(sys.executable)
    with _fetching("huggingface_hub", "install granite-floor[forge]"):
        return from_conda_forge("huggingface_hub=1", tell, beside=[_PYTHON]) / "bin" / "python"


def python_for_converter(tell: Tell) -> Path:
    if all(map(find_spec, ("torch", "transformers", "gguf", "sentencepiece"))):
        return Path(sys.executable)
    beside = [_PYTHON, "pip", "transformers=5.17", "sentencepiece", "protobuf"]
    with _fetching("PyTorch", "install granite-floor[forge]"):
        # The converter needs a gguf of about its own age, and PyPI has every release.
        prefix = from_conda_forge(
            "pytorch-cpu=2.13", tell, beside=beside, from_pypi=["gguf==0.19.0"]
        )
    return prefix / "bin" / "python"


@contextmanager
def _fetching(what: str, advice: str) -> Iterator[None]:
    try:
        yield
    except NotFetched as error:
        raise Unreachable(
            f"{what} is not installed and could not be fetched ({error}); {advice}"
        ) from None
