"""Installs from conda-forge: `python -m floor_suites.programs.conda PREFIX SPEC...`.

With `--bare` first, it takes one package of linux-64 and nothing that it depends on.
A process of its own, so that the solver's memory and threads do not stay in the server.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(prefix: Path, specs: list[str]) -> None:
    cache = prefix.parent / "downloads"
    gateway = rattler.Gateway(cache_dir=cache / "index")
    if specs[0] == "--bare":
        found = await gateway.query(["conda-forge"], ["linux-64"], specs[1:], recursive=False)
        if not (records := [record for source in found for record in source][:1]):
            raise LookupError(f"there is no {specs[1]}")
    else:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(
            ["conda-forge"], specs, gateway=gateway, virtual_packages=machine
        )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(" ".join(str(error).split()))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down.
