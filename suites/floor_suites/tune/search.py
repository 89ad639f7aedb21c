"""Tries one change at a time, and keeps those that fix more cases than they break."""

from collections import Counter, defaultdict
from collections.abc import Callable

from floor_suites.plugin.opening import Plugin
from floor_suites.plugin.overlay import NO_OVERLAY, Change, Overlay
from floor_suites.plugin.plan import Job
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.toolcalls.grading import Fault

Faults = dict[BoundCase, Fault | None]


class Search:
    """`plugin` has only the cases that the search may see."""

    def __init__(self, plugin: Plugin, faults: Faults, ask: Callable[[Job], Fault | None]) -> None:
        self.plugin = plugin
        self.overlay = NO_OVERLAY
        self.faults = dict(faults)  # As they are with `overlay`.
        # For each changed tool, the cases that its changes fixed (1) or broke (-1).
        self.effects: defaultdict[str, Counter[BoundCase]] = defaultdict(Counter)
        self._ask = ask

    def confusion(self) -> Counter[str | None]:
        """For each tool, how many of its cases fail, and how many others' calls it draws."""
        failing = ((test.entry.tool, f.called_tool) for test, f in self.faults.items() if f)
        return Counter(tool for pair in failing for tool in set(pair))

    def with_change(self, tool: str, change: Change) -> Overlay:
        so_far = self.overlay.tools.get(tool, Change())
        said = {key: getattr(change, key) for key in change.model_fields_set}
        merged = so_far.model_copy(update=said)
        return Overlay(tools=self.overlay.tools | {tool: merged})

    def try_out(self, tool: str, overlay: Overlay) -> bool:
        """Keeps the overlay if it is better in the contexts that offer the changed tool."""
        near = {
            job.test
            for job in self.plugin.plan(self.overlay).jobs
            if any(offer.name == tool for offer in job.context.offers)
        }
        jobs = [job for job in self.plugin.plan(overlay).jobs if job.test in near]
        # A case that a definition quotes is not run, so that its answer earns nothing.
        failing = [job for job in jobs if self.faults[job.test] and job.source != "starter"]
        passing = [job for job in jobs if not self.faults[job.test]]
        # Most changes fix little, and are turned down as soon as they have broken as much.
        found: Faults = {job.test: self._ask(job) for job in failing}
        gain = list(found.values()).count(None)
        for job in passing:
            if gain > 0 and (fault := self._ask(job)):
                found[job.test] = fault
                gain -= 1
        if gain <= 0:
            return False
        for test, fault in found.items():
            self.effects[tool][test] += bool(self.faults[test]) - bool(fault)
        self.overlay = overlay
        self.faults |= found
        return True
