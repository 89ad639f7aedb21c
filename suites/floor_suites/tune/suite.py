"""Searches for an overlay on some of the cases, and judges it on the others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from floor_contract.errors import BadInput
from floor_contract.records.reports.tune import TuneReport
from floor_suites.ending import Ending
from floor_suites.files.writing import check_outputs, write
from floor_suites.files.yaml_file import to_yaml
from floor_suites.origin import repo_name
from floor_suites.plugin.config import cases_files
from floor_suites.plugin.opening import Plugin, config_path, open_plugin
from floor_suites.plugin.overlay import NO_OVERLAY, Overlay, load_overlay, misfits
from floor_suites.plugin.plan import Job
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.plugin.trained import TRAINED_FILE, forged_models, taught_to
from floor_suites.plugin.wording import is_deprecated
from floor_suites.reporting import Outlets
from floor_suites.runtimes import MAX_TOKENS, Reply
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.toolcalls.grading import Fault
from floor_suites.toolcalls.runner import config_errors, converse_or_raise
from floor_suites.toolcalls.suite import listed
from floor_suites.tune.candidates import candidates
from floor_suites.tune.memory import FOLDER, Memory, OutOfBudget
from floor_suites.tune.report import make_report
from floor_suites.tune.search import Faults, Search
from floor_suites.tune.sides import Sides, divide

OVERLAY_FILE = "granite-test.overlay.yaml"


@dataclass(frozen=True)
class TuneSettings:
    config: Path = Path()
    model: str | None = None
    repo: str | None = None
    tries: Sequence[Path] = ()
    writer: str | None = None
    writer_endpoint: str | None = None
    held_out: Path | None = None
    budget: int | None = None
    out: Path | None = None
    max_tokens: int = MAX_TOKENS


class Tuned(NamedTuple):
    report: TuneReport
    out: Path  # Written unless the verdict is NO_GAIN.
    is_cut_short: bool  # By the budget, which leaves the final test whole.


def run(settings: TuneSettings, server: ModelServer, outlets: Outlets) -> Ending[Tuned]:
    path = config_path(settings.config)
    out = settings.out or path.with_name(OVERLAY_FILE)
    forged = forged_models(path)
    own = [path, *cases_files(path), path.with_name(TRAINED_FILE)]
    check_outputs([*own, settings.held_out, *settings.tries], out)
    plugin = open_plugin(path, outlets, settings.held_out)
    given = [load_overlay(each, plugin.box, outlets.warn) for each in settings.tries]
    sides = _sides(plugin, settings, frozenset(), outlets)
    runtime = server.open(settings.model or plugin.config.model, outlets.warn)
    if taught := taught_to(runtime, forged, outlets.warn):
        sides = _sides(plugin, settings, taught, outlets)
    reserved = 2 * _requests(sides.held_out)
    if settings.budget and settings.budget <= (least := reserved + _requests(sides.tuning)):
        raise BadInput(
            f"--budget {settings.budget} leaves nothing to search with: running the cases as they "
            f"are, and the held-out ones again, takes {least} calls"
        )
    memory, writer = Memory(path.with_name(FOLDER)), None
    if settings.writer:
        writing = server.open(settings.writer, outlets.warn, settings.writer_endpoint)
        writer = memory.chat_of(writing, temperature=0.7, max_tokens=2 * MAX_TOKENS)
    sampling = {"max_tokens": settings.max_tokens, "context_size": server.context_size}
    chat = memory.chat_of(runtime, **sampling)

    def measure(label: str, tests: list[BoundCase], overlay: Overlay) -> Faults:
        outlets.tell(f"Running the {len(tests)} {label}.")
        faults = {}
        with outlets.progress(runtime.model, len(tests)) as advance:
            for job in plugin.with_only(tests).plan(overlay).jobs:
                faults[job.test] = _ask(job, chat)
                advance(1)
        return faults

    at_first = measure("cases that the search sees", sides.tuning, NO_OVERLAY)
    search = Search(plugin.with_only(sides.tuning), at_first, lambda job: _ask(job, chat))
    memory.budget = settings.budget and settings.budget - reserved
    is_cut_short = False
    try:
        _explore(search, plugin, sides, given, writer, outlets)
    except OutOfBudget:
        is_cut_short = True
        outlets.warn("the search has spent its --budget, and ends early")
    memory.budget, memory.is_searching = None, False
    before = measure("held-out cases as they were", sides.held_out, NO_OVERLAY)
    after = before
    if search.overlay.tools:
        after = measure("held-out cases with the changes", sides.held_out, search.overlay)
    memory.finish()
    repo = settings.repo or repo_name(path.parent)
    report = make_report(runtime.model, repo, search, at_first, before, after)
    if report.verdict != "NO_GAIN":
        write(out, to_yaml(search.overlay.model_dump(exclude_defaults=True)).encode())
        if given and not settings.held_out:
            outlets.warn(
                "`test` shows the held-out cases' failures too. If a --try file was made from "
                "them, this p is too hopeful: write fresh cases, and give them as --held-out"
            )
    return Ending(Tuned(report, out, is_cut_short), report.verdict != "NO_GAIN", to_send=[report])


def _sides(
    plugin: Plugin, settings: TuneSettings, taught: frozenset[str], outlets: Outlets
) -> Sides:
    jobs = plugin.plan().jobs
    if errors := config_errors(jobs):
        raise BadInput(listed(errors))
    sides = divide(jobs, plugin.further if settings.held_out else None, taught)
    if left_out := len(jobs) - len(sides.tuning) - len(sides.held_out):
        outlets.warn(
            f"{left_out} cases are left out: they repeat a held-out prompt, or are starters"
        )
    if sides.lack:
        why = ", and no case that the model was taught is held out" if taught else ""
        raise BadInput(f"{sides.lack}{why}; get more with `granite-floor cases`")
    return sides


def _requests(tests: list[BoundCase]) -> int:
    """The most that running them once can take."""
    return sum(len(test.steps) for test in tests)


def _ask(job: Job, chat: Callable[..., Reply]) -> Fault | None:
    """No time limit applies, since a server is slow to read each new definition.

    Nor do repairs: a definition is judged by the calls that the model makes of it, as they come.
    """
    return converse_or_raise(replace(job, latency_limit_ms=None, repair=None), chat).fault


def _explore(
    search: Search,
    plugin: Plugin,
    sides: Sides,
    given: Sequence[Overlay],
    writer: Callable[..., Reply] | None,
    outlets: Outlets,
) -> None:
    def lone(overlay: Overlay) -> int:
        return sum(job.alone for job in plugin.plan(overlay).jobs if job.source != "starter")

    left, began = list(plugin.box.offers), time.monotonic()
    for done in range(1, len(left) + 1):
        confusion = search.confusion()
        left.remove(offer := max(left, key=lambda each: confusion[each.name]))
        for change in candidates(offer, search, given, writer, sides.leak_into):
            overlay = search.with_change(offer.name, change)
            described = [each.description for each in change.arguments.values()]
            if sides.leak_into(change.applied(offer).tool.description, described):
                outlets.warn(f"a change to {offer.name} quotes a held-out prompt, and is not tried")
            elif search.overlay.hides(offer.name) or misfits(overlay, plugin.box):
                continue
            elif (
                change.hide
                and not is_deprecated(offer.tool)
                and lone(overlay) > lone(search.overlay)
            ):
                outlets.warn(
                    f"{offer.name} is not hidden, since the model would have no choice left"
                )
            else:
                search.try_out(offer.name, overlay)
        passing = list(search.faults.values()).count(None)
        minutes = (time.monotonic() - began) / done * len(left) / 60
        outlets.tell(
            f"{done}/{done + len(left)} {offer.name}: "
            f"{'changed' if offer.name in search.overlay.tools else 'left as it is'}; "
            f"{passing} of {len(search.faults)} pass; about {minutes:.0f} min of search left."
        )
