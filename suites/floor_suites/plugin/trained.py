"""`granite-test.trained.json`: the prompts that each forged model was taught."""

import fcntl
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from floor_contract.errors import BadInput
from floor_suites.files import Strict, Words, load
from floor_suites.files.writing import check_outputs, write_atomically, writing_to
from floor_suites.reporting import Tell
from floor_suites.runtimes import Runtime

TRAINED_FILE = "granite-test.trained.json"


class Forged(Strict):
    model: Words
    digest: Words
    prompt_hashes: list[Annotated[str, Field(pattern="^[0-9a-f]{32}$")]]


class _Trained(Strict):
    models: list[Forged]


def forged_models(config: Path) -> list[Forged]:
    path = config.with_name(TRAINED_FILE)
    if not os.path.lexists(path):
        return []
    try:
        return load(path, _Trained).models
    except BadInput as error:
        raise BadInput(
            f"{error}\nWithout {TRAINED_FILE}, a case that a model was taught would count as "
            "proof. Mend or restore it; delete it only if you use no forged model"
        ) from None


def check_writable(config: Path) -> None:
    """Finds out before training that `record` would fail."""
    forged_models(config)
    check_outputs([], config.with_name(TRAINED_FILE))
    if not os.access(config.parent, os.W_OK):
        raise BadInput(f"{TRAINED_FILE} cannot be written, since {config.parent} is read-only")


def record(config: Path, model: str, digest: str, prompt_hashes: Iterable[str]) -> None:
    """It only ever adds: an earlier model of the same name may still be in use."""
    path = config.with_name(TRAINED_FILE)
    with writing_to(path):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            # Two runs that end together would otherwise each drop the other's entry.
            fcntl.flock(folder, fcntl.LOCK_EX)
            taught: dict[tuple[str, str], set[str]] = {}
            for each in forged_models(config):
                taught.setdefault((each.model, each.digest), set()).update(each.prompt_hashes)
            taught.setdefault((model, digest), set()).update(prompt_hashes)
            models = [
                Forged(model=name, digest=weights, prompt_hashes=sorted(hashes))
                for (name, weights), hashes in taught.items()
            ]
            write_atomically(path, _Trained(models=models).model_dump_json(indent=2).encode())
        finally:
            os.close(folder)


def taught_to(runtime: Runtime, forged: Sequence[Forged], warn: Tell) -> frozenset[str]:
    """The prompt hashes of every forged model that the runtime's model is, or may be."""
    if not forged:
        return frozenset()
    digest = _digest_of_weights(runtime)
    same = [each for each in forged if _hex(each.digest) == digest]
    named = [each for each in forged if _plain(each.model) == _plain(runtime.model)]
    doubt = None
    if digest is None:
        same, doubt = [*forged], "its server does not tell which weights it has"
    elif named and not same:
        same, doubt = named, "it has that name, and may have been quantised again"
    if doubt:
        names = " or ".join(dict.fromkeys(each.model for each in same))
        warn(f"{runtime.model} is taken to be the forged {names} of {TRAINED_FILE}: {doubt}")
    return frozenset(prompt for each in same + named for prompt in each.prompt_hashes)


def _digest_of_weights(runtime: Runtime) -> str | None:
    digest = _hex(runtime.weights_digest() or "")
    # For a base with an adapter, Ollama gives its manifest's, which its Modelfile does not name.
    is_manifest = runtime.kind == "ollama" and digest not in runtime.template()
    return digest if digest and not is_manifest else None


def _hex(digest: str) -> str:
    return digest.lower().removeprefix("sha256:")


def _plain(model: str) -> str:
    return model.casefold().rpartition("/")[2].removesuffix(":latest").removesuffix(".gguf")
