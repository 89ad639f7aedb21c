"""Serves the weights that a `--model` names, until the command ends."""

import atexit
from contextlib import ExitStack
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.reporting import Tell
from floor_suites.runtimes import Runtime
from floor_suites.weights import converting, hub, naming, serving

_servers = ExitStack()
atexit.register(_servers.close)
_by_name: dict[str, tuple[Path, Runtime]] = {}


def open_weights(model: str, tell: Tell, context_size: int | None, timeout: float) -> Runtime:
    """Weights that are named twice, say as model and judge, are served once."""
    name, gguf = naming.name_of(model), Path(model)
    if model.startswith(naming.HUB):
        found = hub.gguf_or_folder(model, tell)
        gguf = converting.converted(found, tell) if found.is_dir() else found
    if name not in _by_name:
        server = serving.served(gguf, tell, context_size, name=name, timeout=timeout)
        _by_name[name] = gguf, _servers.enter_context(server)
    first, runtime = _by_name[name]
    if first.resolve() != gguf.resolve():
        raise BadInput(
            f"two different models would both be called {name}, and their results be mixed; "
            "rename one file, or test them one at a time"
        )
    return runtime
