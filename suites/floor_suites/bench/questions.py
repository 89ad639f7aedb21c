"""Which prompts a run asks, with which seeds and at which temperatures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from floor_contract.errors import BadInput
from floor_suites.bench import json_schema, long_context, perturbation
from floor_suites.bench.tasks import GROUPS, Pack, PackTask

TEMPERATURE = 0.7


@dataclass(frozen=True)
class Profile:
    """`most_tasks` caps a category or dimension at its first so many."""

    most_tasks: Mapping[str, int]
    max_tokens: int
    long_context_tokens: int


_FEW = dict.fromkeys(GROUPS, 1) | {"pass_at_1": 2, "perturbation": 2, "json_schema": 2}
PROFILES = {"full": Profile({}, 2_048, 10_000), "quick": Profile(_FEW, 256, 1_000)}


@dataclass(frozen=True)
class Settings:
    profile: str
    seed: int
    repetitions: int
    max_tokens: int
    long_context_tokens: int
    context_size: int | None

    @property
    def seeds(self) -> list[int]:
        return [self.seed + repetition for repetition in range(self.repetitions)]


@dataclass(frozen=True, eq=False)
class Question:
    """One prompt at one seed."""

    group: str
    task: PackTask
    variant: str
    temperature: float
    repetition: int
    seed: int

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.task.id, self.variant, f"seed {self.seed}"]))


def questions_for(pack: Pack, settings: Settings, only: Sequence[str]) -> list[list[Question]]:
    """Each chosen task's questions. Repetitions are adjacent, so a runtime can reuse the prompt."""
    return [
        [
            Question(group, task, variant, temperature, repetition, seed)
            for variant, temperature in _variants(group).items()
            for repetition, seed in enumerate(settings.seeds)
        ]
        for group, task in _chosen(pack, PROFILES[settings.profile], only)
    ]


def _chosen(pack: Pack, profile: Profile, only: Sequence[str]) -> list[tuple[str, PackTask]]:
    for name in only:
        if name in GROUPS and not pack.groups[name]:
            raise BadInput(f"--only {name}: {pack.path} has no such tasks")
        if name not in GROUPS and name not in pack.sources:
            near = get_close_matches(name, [*GROUPS, *pack.sources], 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise BadInput(f"--only takes a task's id or {', '.join(GROUPS)}; got {name!r}{hint}")
    chosen = []
    for group, tasks in pack.groups.items():
        wanted = tasks[: profile.most_tasks.get(group)] if group in only or not only else []
        chosen += [(group, task) for task in tasks if task in wanted or task.id in only]
    return chosen


def _variants(group: str) -> dict[str, float]:
    match group:
        case "perturbation":
            return dict.fromkeys(perturbation.VARIANTS, TEMPERATURE)
        case "json_schema":
            return {f"temperature {each:g}": each for each in json_schema.TEMPERATURES}
        case "long_context":
            return dict.fromkeys(long_context.DEPTHS, TEMPERATURE)
    return {"": TEMPERATURE}
