"""Divides the cases of all the configs into those to teach and those to judge by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.forge.copies import Prompts, plain
from floor_suites.plugin.config import load_config
from floor_suites.plugin.hashes import expect_hash
from floor_suites.plugin.opening import Plugin, config_path, open_plugin
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import Quotes
from floor_suites.reporting import Outlets
from floor_suites.toolcalls.runner import config_errors
from floor_suites.toolcalls.suite import listed
from floor_suites.tune.sides import Sides, divide


@dataclass(frozen=True)
class Material:
    plugins: list[Plugin]  # Those that are taught.
    homes: dict[Job, Plugin]
    to_teach: list[Job]
    held_out: list[Job]
    check: list[Job]
    unseen: Prompts  # Those that training must not see.


def gather(
    configs: Sequence[Path], held_out: Path | None, check: Sequence[Path], outlets: Outlets
) -> Material:
    paths = list({path.resolve(): path for path in map(config_path, configs)}.values())
    # One file holds out cases for all the configs, and each takes those of its own tools.
    is_shared = held_out and paths[1:]
    elsewhere = {e.tool for path in paths for e in load_config(path).tools} if is_shared else set()
    plugins = [open_plugin(path, outlets, held_out, elsewhere) for path in paths]
    own, others = _jobs(plugins), _jobs([open_plugin(path, outlets) for path in check])
    offers = [offer for plugin in plugins for offer in plugin.box.offers]
    if both := {offer.name for offer in offers} & {job.test.entry.tool for job in others}:
        raise BadInput(f"--check is for tools that are not taught, and {min(both)} is")
    named = {test for plugin in plugins for test in plugin.further} if held_out else None
    sides, jobs = divide(list(own), named), {job.test: job for job in own}
    # Any tool may come to stand in a lesson, and its definition with it.
    contexts = {job.context for job in own}
    shown = Quotes(
        [[offer.tool.description, offer.tool.parameters] for c in contexts for offer in c.offers],
        [context.system for context in contexts],
    )
    judging = [test for test in sides.held_out if test.case.prompt not in shown]
    unseen = Prompts(test.case for test in [*judging, *(job.test for job in others)])
    sides = Sides(
        [test for test in sides.tuning if not unseen.is_copied_by(test.case)],
        # Copies are one piece of evidence.
        list({("".join(plain(t.case.prompt)), expect_hash(t, None)): t for t in judging}.values()),
    )
    if left_out := len(own) - len(sides.tuning) - len(sides.held_out):
        outlets.warn(f"cases left out, as copies of a held-out prompt or as quoted: {left_out}")
    if sides.lack:
        raise BadInput(f"{sides.lack}; get more with `granite-floor cases`")
    to_teach, to_judge = ([jobs[test] for test in side] for side in sides)
    return Material(plugins, own | others, to_teach, to_judge, list(others), unseen)


def _jobs(plugins: Sequence[Plugin]) -> dict[Job, Plugin]:
    """A model is taught and judged by its own calls, however long this machine takes over them."""
    jobs = {
        replace(job, latency_limit_ms=None, repair=None): plugin
        for plugin in plugins
        for job in plugin.plan().jobs
    }
    if errors := config_errors(list(jobs)):
        raise BadInput(listed(errors))
    return jobs
