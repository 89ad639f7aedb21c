"""Whether importing takes time and memory in proportion to the results."""

import json
import time
from statistics import median
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.figures import Figure
from benchmarks.memory import peak_of_command
from benchmarks.rig import check_rollups, rig
from tests.support.floor import COMMAND, clean_environment

FEW, MANY = 10_000, 100_000


def run(rounds):
    for form in WRITERS:
        with rig() as servers:
            taken = [
                (*_import(servers, form, MANY), *_import(servers, form, FEW)) for _ in range(rounds)
            ]
        seconds, memory, few_seconds, few_memory = map(median, zip(*taken, strict=True))
        work, beside = f"`import {form}` of {MANY:,} cases", f"{FEW:,} cases"
        yield Figure(f"{work}: time", beside, seconds, few_seconds, "s", at_most=MANY / FEW)
        yield Figure(f"{work}: memory", beside, memory, few_memory, "MB", at_most=MANY / FEW)


def _import(servers, form, cases):
    """Seconds until an empty floor has confirmed them all, and the command's peak memory."""
    name, write = WRITERS[form]
    write(report := servers.folder / name, cases)
    with servers.floor() as floor:
        command = [*COMMAND, "import", form, report, "--url", floor.url]
        environment = clean_environment(GRANITE_FLOOR_SPOOL_DIR=servers.folder / "spool")
        started = time.perf_counter()
        peak = peak_of_command(command, environment)
        seconds = time.perf_counter() - started
        floor.settle()
        check_rollups(floor, cases)
    return seconds, peak


def _write_junit(path, cases):
    """A hundred cases to a class. Each has captured output, and one in ten fails with a trace."""
    output = f"<system-out>{'a line of the log&#10;' * 10}</system-out>"
    failure = f"<failure message='expected 1, got 2'>{'at a frame&#10;' * 40}</failure>"
    with path.open("w") as report:
        report.write("<testsuite name='all' timestamp='2026-05-24T11:30:00'>\n")
        for n in range(cases):
            report.write(
                f"<testcase classname='Class{n // 100}' name='test_{n}' time='0.{n % 997:03}'>"
                f"{failure if n % 10 == 0 else ''}{output}</testcase>\n"
            )
        report.write("</testsuite>\n")


def _write_promptfoo(path, cases):
    rows = [
        {"success": n % 10 > 0, "provider": {"id": "m"}, "vars": {"n": n}, "latencyMs": n % 997}
        for n in range(cases)
    ]
    path.write_text(json.dumps({"results": {"results": rows}}))


def _write_inspect(path, cases):
    with ZipFile(path, "w", ZIP_DEFLATED) as log:
        header = {"status": "success", "eval": {"task": "all", "model": "m"}}
        log.writestr("header.json", json.dumps(header))
        for n in range(cases):
            sample = {"id": n, "scores": {"match": {"value": "C" if n % 10 else "I"}}}
            log.writestr(f"samples/{n}_epoch_1.json", json.dumps(sample))


def _write_ctrf(path, cases):
    tests = [{"name": f"t{n}", "status": "passed" if n % 10 else "failed"} for n in range(cases)]
    path.write_text(json.dumps({"results": {"tests": tests}}))


WRITERS = {
    "junit": ("report.xml", _write_junit),
    "promptfoo": ("promptfoo.json", _write_promptfoo),
    "inspect": ("log.eval", _write_inspect),
    "ctrf": ("ctrf.json", _write_ctrf),
}
