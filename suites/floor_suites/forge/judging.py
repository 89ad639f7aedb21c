"""Runs the held-out cases on a model's file, and reports how two files compare."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from floor_contract.records.reports.forge import ForgeReport, ToolPasses, settle, verdict_of
from floor_contract.records.reports.tune import Passes, cases_to_settle, held_out_of, passes_of
from floor_suites.forge.lessons import Chat
from floor_suites.forge.material import Material
from floor_suites.origin import repo_name
from floor_suites.plugin.plan import Job
from floor_suites.reporting import Outlets
from floor_suites.toolcalls.runner import converse_or_raise

Passed = dict[Job, bool]


def judge(material: Material, label: str, chat: Chat, outlets: Outlets) -> Passed:
    """A server's fault is raised: to count it against the base would make a gain of it."""
    contexts = list(dict.fromkeys(job.context for job in material.homes))
    jobs = sorted([*material.held_out, *material.check], key=lambda j: contexts.index(j.context))
    outlets.tell(f"Running {len(jobs)} cases that are not taught on {label}.")
    passed = {}
    with outlets.progress(label, len(jobs)) as advance:
        for job in jobs:
            passed[job] = converse_or_raise(job, chat).fault is None
            advance(1)
    return passed


def make_report(
    material: Material, before: Passed, after: Passed, repo: str | None, **about: Any
) -> ForgeReport:
    """`repo` names all the taught plugins, if the user gave it."""

    def passes(jobs: Sequence[Job]) -> Passes:
        return passes_of({job: before[job] for job in jobs}, after)

    configs = {plugin.path for plugin in material.homes.values()}
    repos = {path: repo_name(path.parent) for path in configs}
    repos |= {plugin.path: repo for plugin in material.plugins if repo}
    tools: dict[tuple[str, str, bool], list[Job]] = {}
    for is_taught, jobs in ((True, material.held_out), (False, material.check)):
        for job in jobs:
            key = job.test.entry.tool, repos[material.homes[job].path], is_taught
            tools.setdefault(key, []).append(job)
    held_out = held_out_of({job: before[job] for job in material.held_out}, after)
    calls = passes([job for job in material.held_out if not job.test.case.expect])
    no_calls = passes([job for job in material.held_out if job.test.case.expect])
    check = passes(material.check) if material.check else None
    taught = {repos[plugin.path] for plugin in material.plugins}
    report = ForgeReport(
        verdict=verdict_of(held_out, calls, no_calls, check),
        repo=taught.pop() if len(taught) == 1 else None,
        held_out=held_out,
        calls=calls,
        no_calls=no_calls,
        check=check,
        tools=[
            ToolPasses(**asdict(passes(jobs)), tool=tool, repo=home, taught=is_taught)
            for (tool, home, is_taught), jobs in tools.items()
        ],
        cases_to_settle=cases_to_settle(held_out),
        **about,
    )
    return settle(report)
