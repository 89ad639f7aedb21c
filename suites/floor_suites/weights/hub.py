"""Finds a model's files: in a folder, or on the Hugging Face hub."""

import json
import re
import subprocess
from pathlib import Path

from floor_contract.errors import BadInput, Unreachable
from floor_suites.programs.tether import tethered
from floor_suites.reporting import Tell
from floor_suites.weights.naming import HUB
from floor_suites.weights.tools import python_for_hub

_REPO = r"\w[\w.-]*/\w[\w.-]*"


def model_folder(name: str, tell: Tell) -> Path:
    """A folder with safetensors. `name` is one, or `OWNER/NAME`, with or without `hf:`."""
    if name and not name.startswith(HUB) and Path(name).is_dir():
        folder = Path(name)
    elif re.fullmatch(_REPO, repo := name.removeprefix(HUB)):
        folder = _download(repo, "safetensors", tell)
    else:
        raise BadInput(f"{name!r} is neither a folder nor a model of the hub, such as OWNER/NAME")
    check_folder(folder)
    return folder


def check_folder(folder: Path) -> None:
    if not any(folder.glob("model*.safetensors")):
        raise BadInput(f"{folder} holds no model.safetensors; other formats can run code")
    if not (folder / "config.json").is_file():
        raise BadInput(f"{folder} holds no config.json")


def gguf_or_folder(name: str, tell: Tell) -> Path:
    """For `hf:OWNER/NAME`, which `:QUANTISATION` may follow."""
    if not (parts := re.fullmatch(rf"{HUB}({_REPO})(:[\w.-]+)?", name)):
        raise BadInput(f"a model of the hub is hf:OWNER/NAME or hf:OWNER/NAME:Q4_K_M; got {name!r}")
    return _download(parts[1], parts[2] or "any", tell)


def _download(repo: str, wanted: str, tell: Tell) -> Path:
    command = [python_for_hub(tell), "-P", Path(__file__).with_name("hub_script.py"), repo, wanted]
    with tethered(command, stdout=subprocess.PIPE) as child:
        for line in child.stdout or ():
            match json.loads(line):
                case ["tell", text]:
                    tell(text)
                case ["found", path]:
                    return Path(path)
                case [kind, text]:
                    raise (BadInput if kind == "refused" else Unreachable)(text)
        raise Unreachable(f"fetching {repo} ended with status {child.wait()}")
