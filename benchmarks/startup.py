"""How long `emit` takes to send one event, beside a Python that does nothing."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.rig import check_rollups, medians, rig
from tests.support.floor import clean_environment


def run(rounds):
    events = workload.events(15 * rounds)
    with rig() as servers, servers.floor() as floor:
        environment = clean_environment(GRANITE_FLOOR_SPOOL_DIR=servers.folder / "spool")

        def milliseconds(command, source):
            started = time.perf_counter()
            subprocess.run(
                command, input=source(), env=environment, capture_output=True, check=True
            )
            return (time.perf_counter() - started) * 1_000

        emit = [Path(sys.executable).with_name("granite-floor"), "emit", "--url", floor.url, "-"]
        taken = medians(
            15 * rounds,
            ours=partial(milliseconds, emit, events.pop),
            theirs=partial(milliseconds, [sys.executable, "-c", "pass"], bytes),
        )
        check_rollups(floor, 15 * rounds)
    yield Figure("`emit` of one event", "`python -c pass`", *taken.values(), "ms")
