"""Which values of `--model` stand for weights, and what the floor calls them."""

import os
from pathlib import Path

HUB = "hf:"


def is_gguf(model: str) -> bool:
    return model.lower().endswith(".gguf")


def is_weights(model: str) -> bool:
    return model.startswith(HUB) or (is_gguf(model) and os.path.isfile(model))  # noqa: PTH113


def name_of(model: str) -> str:
    """A file's stem, or a hub model's name without its owner. It never holds a local path."""
    if model.startswith(HUB):
        return model.rpartition("/")[2]
    return Path(model).stem if is_weights(model) else model


def beside(file: Path, model: str | None) -> str | None:
    """The `model` that a file names: a path to a GGUF starts at that file's folder."""
    if not model or model.startswith(HUB) or not is_gguf(model):
        return model
    path = str(file.absolute().parent / os.path.expanduser(model))  # noqa: PTH111
    return path if is_weights(path) else model
