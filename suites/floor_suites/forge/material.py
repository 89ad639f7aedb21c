"""Divides the cases of all the configs into those to teach and those to judge by."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.plugin.config import Case, load_config
from floor_suites.plugin.opening import Plugin, config_path, open_plugin
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import Quotes, words
from floor_suites.reporting import Outlets
from floor_suites.toolcalls.runner import config_errors
from floor_suites.toolcalls.suite import listed
from floor_suites.tune.sides import divide

# A shorter prompt may be part of another by chance.
_WORDS_IN_A_COPY = 4


class Unseen:
    """The prompts that training must not see, in any spelling, whole or within a longer one."""

    def __init__(self, cases: Iterable[Case]) -> None:
        prompts = [_plain(" ".join(case.users_turns)) for case in cases]
        self._whole = {"".join(prompt) for prompt in prompts}
        self._all = "\n".join(map(_spaced, prompts))
        self._by_start: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for prompt in prompts:
            if len(prompt) >= _WORDS_IN_A_COPY:
                self._by_start.setdefault(prompt[:_WORDS_IN_A_COPY], []).append(prompt)

    def is_copied_by(self, case: Case) -> bool:
        asked = _plain(" ".join(case.users_turns))
        is_a_part = len(asked) >= _WORDS_IN_A_COPY and _spaced(asked) in self._all
        return is_a_part or any(map(self.is_in, [" ".join(asked), *case.users_turns]))

    def is_in(self, text: str) -> bool:
        said = _plain(text)
        return "".join(said) in self._whole or any(
            said[at : at + len(prompt)] == prompt
            for at in range(len(said))
            for prompt in self._by_start.get(said[at : at + _WORDS_IN_A_COPY], ())
        )


def _plain(text: str) -> tuple[str, ...]:
    """Without accents, and without the invisible marks that could split a word."""
    letters = unicodedata.normalize("NFKD", text)
    kept = (letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    return tuple(words("".join(kept)).split())


def _spaced(said: Sequence[str]) -> str:
    return f" {' '.join(said)} "


@dataclass(frozen=True)
class Material:
    plugins: list[Plugin]  # Those that are taught.
    homes: dict[Job, Plugin]
    to_teach: list[Job]
    held_out: list[Job]
    check: list[Job]
    unseen: Unseen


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
    sides = sides._replace(held_out=[t for t in sides.held_out if t.case.prompt not in shown])
    unseen = Unseen(test.case for test in [*sides.held_out, *(job.test for job in others)])
    sides = sides._replace(tuning=[t for t in sides.tuning if not unseen.is_copied_by(t.case)])
    if left_out := len(own) - len(sides.tuning) - len(sides.held_out):
        outlets.warn(f"cases left out, as copies of a held-out prompt or as quoted: {left_out}")
    if sides.lack:
        raise BadInput(f"{sides.lack}; get more with `granite-floor cases`")
    to_teach, judging = ([jobs[test] for test in side] for side in sides)
    return Material(plugins, own | others, to_teach, judging, list(others), unseen)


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
