"""Turns a folder of safetensors into a GGUF at Q8_0, with llama.cpp's own converter."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import platformdirs

from floor_contract.errors import BadInput
from floor_suites.files.writing import writing_to
from floor_suites.programs.tether import tethered
from floor_suites.reporting import Tell
from floor_suites.weights import tools
from floor_suites.weights.hub import check_folder

# Q8_0 takes 8.5 bits for a weight that mostly had 16.
_SHARE_OF_SIZE = 0.55


def to_gguf(folder: Path, target: Path, tell: Tell) -> None:
    """The target appears only when it is whole."""
    check_folder(folder)
    draft = target.with_name(f".{target.stem}.partial")
    with writing_to(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        _check_room(folder, target)
    script = Path(__file__).with_name("converter_script.py")
    command = [tools.python_for_converter(tell), "-P", script, tools.converter(tell)]
    command += [folder.absolute(), "--outtype", "q8_0", "--outfile", draft.absolute()]
    env = os.environ | {"HF_HUB_OFFLINE": "1"}
    tell("converting the model to GGUF")
    try:
        with tethered(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            said = b"".join(child.stdout or ()).decode(errors="replace")
            if status := child.wait():
                cause = said.strip().rpartition("\n")[2] if status > 0 else f"signal {-status}"
                raise BadInput(f"llama.cpp cannot convert {folder}: {cause}")
        with writing_to(target), draft.open("rb") as whole:
            os.fsync(whole.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def converted(folder: Path, tell: Tell) -> Path:
    """The folder's GGUF in the user's cache. It is made again when a file there has changed."""
    check_folder(folder)
    files = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
    state = [(name, stat.st_size, stat.st_ctime_ns) for name, stat in files.items()]
    home = platformdirs.user_cache_path("granite-floor") / "models" / _hash(folder.resolve())
    target = home / f"{_hash(state)}.gguf"
    with writing_to(home):
        home.mkdir(parents=True, exist_ok=True)
        lock = (home / "lock").open("w")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            for stale in [*home.glob("*.gguf"), *home.glob(".*.partial")]:
                stale.unlink()
            to_gguf(folder, target, tell)
    return target


def _check_room(folder: Path, target: Path) -> None:
    needed = _SHARE_OF_SIZE * sum(path.stat().st_size for path in folder.glob("model*.safetensors"))
    if (free := shutil.disk_usage(target.parent).free) < needed:
        raise BadInput(
            f"the GGUF needs about {needed / 1e6:,.0f} MB, and {target.parent} has "
            f"{free / 1e6:,.0f} MB free"
        )


def _hash(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()[:16]
