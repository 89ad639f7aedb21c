"""Finds out before training whether the disk and the memory will do."""

import math
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from safetensors import SafetensorError, safe_open

from floor_contract.errors import BadInput
from floor_suites.files.writing import nearest_existing

_GB = 10**9
# In bytes for each weight. On disk: the merged model, and the GGUFs of it and of the base.
_ON_DISK, _IN_MEMORY = 4 + 2 * 1.1, 4
# For the libraries, and for what a backward pass keeps, which grows with a layer's width.
_LIBRARIES, _PER_ROOT_OF_WEIGHTS = 0.8 * _GB, 150_000


def check_room(base: Path, out: Path, has_gpu: bool) -> None:
    weights = _weights_in(base)
    nearest = nearest_existing(out)
    disk, free = _ON_DISK * weights + 0.1 * _GB, shutil.disk_usage(nearest).free
    if free < disk:
        raise BadInput(
            f"{nearest} has {free / _GB:.1f} GB of disk free, and forging this model takes "
            f"{disk / _GB:.1f} GB; make room, or give another --out"
        )
    memory = _LIBRARIES + _IN_MEMORY * weights / (2 if has_gpu else 1)
    memory += 0 if has_gpu else _PER_ROOT_OF_WEIGHTS * math.sqrt(weights)
    if (available := _available_memory()) < memory:
        raise BadInput(
            f"{available / _GB:.1f} GB of memory are available, and training this model takes "
            f"about {memory / _GB:.1f} GB; free some, or choose a smaller --base"
        )


def _weights_in(folder: Path) -> int:
    count = 0
    for path in folder.glob("*.safetensors"):
        try:
            with safe_open(path, "np") as file:
                names = file.keys()
                count += sum(math.prod(file.get_slice(name).get_shape()) for name in names)
        except (SafetensorError, OSError) as error:
            raise BadInput(f"{path} cannot be read: {error}") from None
    return count


def _available_memory() -> int:
    """A container, or `ulimit -v`, may allow less than the machine has."""
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limit for limit in limits if limit > 0)
