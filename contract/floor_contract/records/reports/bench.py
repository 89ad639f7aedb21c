"""The benchmark's report, and what a person's scores do to it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from floor_contract.errors import Refused
from floor_contract.records.reports.base import Report, Score
from floor_contract.statistics import wilson

CATEGORIES: Final = (
    "reasoning",
    "code",
    "vulnerability",
    "summarization",
    "classification",
    "creative",
    "factual",
    "instructions",
)
DIMENSIONS: Final = ("pass_at_1", "perturbation", "json_schema", "long_context")
WORST: Final = 1
BEST: Final = 5

Verdict = Literal["SCORED", "PARTLY_SCORED", "INCOMPLETE"]
Unscored = Literal[
    "no-judge",
    "judge-error",
    "judge-unreadable",
    "prompt-overflow",
    "prompt-cut",
    "prompt-uncounted",
    "sandbox-error",
    "not-run",
]
Grade = Annotated[float, Meta(ge=0, le=BEST)]

_UNSCORED: dict[Unscored, str] = {
    "no-judge": "no judge was named; add --judge with --resume, or score them with rule",
    "judge-error": "the judge failed; --resume asks it again",
    "judge-unreadable": "the judge gave no one score from 1 to 5",
    "prompt-overflow": "the prompt did not fit the runtime's context; enlarge that and --resume",
    "prompt-cut": "the runtime cut the prompt; enlarge its context and --resume",
    "prompt-uncounted": "the runtime counts no tokens, so a cut prompt would go unseen",
    "sandbox-error": "the sandbox did not start; --resume tries again",
    "not-run": "the run did not get through them; --resume does",
}
_UNSCORED_NOTE = re.compile(r"\d+ of \d+ replies unscored \(")


class Sample(Struct, frozen=True, kw_only=True):
    """One reply. It has a `score`, 1 to 5 by rubric or 0 or 1 by code, or is `unscored`."""

    variant: str = ""
    repetition: int
    seed: int
    temperature: float
    reply: str | None = None
    score: Grade | None = None
    unscored: Unscored | None = None
    fault: str | None = None
    detail: str | None = None
    lenient: bool | None = None
    cut_off: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency_ms: int | None = None


class HumanScore(Struct, frozen=True):
    score: Score
    by: str
    why: str


class Task(Struct, frozen=True, kw_only=True):
    """`prompts` go by variant. `score` is the person's, if `human` is set, else `measured`.

    `control` is what the judge gave the task's known wrong answer. It enters no figure.
    """

    id: str
    group: str
    prompts: dict[str, str]
    reference: str | None = None
    score: Grade | None = None
    measured: Grade | None = None
    human: HumanScore | None = None
    control: Grade | None = None
    samples: list[Sample]


class Category(Struct, frozen=True, kw_only=True):
    """`scored` and `unscored` count tasks. `low` and `high` bound the score at 95%."""

    score: float | None
    scored: int
    unscored: int
    low: float | None
    high: float | None
    model_labelled: int
    human_labelled: int


class Part(Struct, frozen=True, kw_only=True):
    """A slice of a dimension's samples: a wording, a temperature or a place in the prompt."""

    name: str
    passed: int
    total: int
    rate: float | None
    lenient_rate: float | None = None
    faults: dict[str, int] = {}


class Dimension(Struct, frozen=True, kw_only=True):
    """`scored` and `unscored` count tasks. `low` and `high` bound the score at 95%."""

    score: float | None
    scored: int
    unscored: int
    low: float | None
    high: float | None
    median_of_repetitions: float | None
    lower_is_better: bool
    unscored_samples: int
    parts: list[Part]


class Gpu(Struct, frozen=True):
    name: str
    driver: str | None
    vram_bytes: int | None


class Served(Struct, frozen=True):
    """A model as its runtime serves it."""

    model: str
    runtime: str | None
    runtime_version: str | None
    weights_digest: str | None


class TaskPack(Struct, frozen=True):
    name: str
    commit: str | None
    hash: str
    references: str | None


class Environment(Struct, frozen=True, kw_only=True):
    """Null is "unknown"; `gpus` is empty where there is none."""

    granite_floor: str
    chainforge: str | None
    python: str
    cpu: str | None
    cpu_cores: int | None
    ram_bytes: int | None
    gpus: list[Gpu] | None
    os: str | None
    kernel: str | None
    runtime_is_local: bool
    runtime: str | None
    runtime_version: str | None
    weights_digest: str | None
    judge: Served | None
    sandbox: str | None
    task_pack: TaskPack
    profile: str
    temperature: float
    json_temperatures: list[float]
    judge_temperature: float
    seeds: list[int]
    max_tokens: int
    context_size: int | None
    long_context_tokens: int


class Agreement(Struct, frozen=True):
    """How the replies compare with an earlier run's to the same prompts, at the same seeds.

    `changed` names what else differs between the runs, such as the weights.
    """

    earlier_started_at: str
    changed: list[str]
    compared: int
    differing: list[str]


class BenchReport(Report, frozen=True, kw_only=True):
    """`text_limit` is the length that texts were cut to, if the report would not fit otherwise."""

    suite: Literal["bench"] = "bench"
    verdict: Verdict
    started_at: str
    judge: str | None
    environment: Environment
    categories: dict[str, Category]
    dimensions: dict[str, Dimension]
    agreement: Agreement | None = None
    notes: list[str] = field(default_factory=list)
    text_limit: int | None = None
    tasks: list[Task]


def mean_with_interval(
    scores: Sequence[float], worst: float = 0, best: float = 1
) -> tuple[float, float, float] | tuple[None, None, None]:
    """The mean of the tasks' scores, and Wilson's interval around it.

    The unit is the task, as repeats of one prompt are no new evidence. Scores between the ends
    of the scale vary less than passes and fails do, so the interval errs on the wide side.
    """
    if not scores:
        return None, None, None
    mean, span = fmean(scores), best - worst
    low, high = wilson((mean - worst) / span * len(scores), len(scores))
    return mean, worst + low * span, worst + high * span


def categories_of(tasks: Sequence[Task]) -> dict[str, Category]:
    return {name: _category([task for task in tasks if task.group == name]) for name in CATEGORIES}


def _category(tasks: Sequence[Task]) -> Category:
    scores = [task.score for task in tasks if task.score is not None]
    score, low, high = mean_with_interval(scores, WORST, BEST)
    by_people = sum(task.human is not None for task in tasks)
    return Category(
        score=score,
        scored=len(scores),
        unscored=len(tasks) - len(scores),
        low=low,
        high=high,
        model_labelled=len(scores) - by_people,
        human_labelled=by_people,
    )


def verdict_of(tasks: Sequence[Task]) -> Verdict:
    if any(sample.unscored == "not-run" for task in tasks for sample in task.samples):
        return "INCOMPLETE"
    gaps = (
        task.human is None and any(sample.unscored for sample in task.samples) for task in tasks
    )
    return "PARTLY_SCORED" if any(gaps) else "SCORED"


def unscored_notes(tasks: Sequence[Task]) -> Iterator[str]:
    """Why replies have no score, and what to do. A task that a person has scored lacks none."""
    total = sum(len(task.samples) for task in tasks)
    left = [(task, sample) for task in tasks if task.human is None for sample in task.samples]
    for reason, count in Counter(each.unscored for _, each in left if each.unscored).items():
        groups = dict.fromkeys(task.group for task, each in left if each.unscored == reason)
        note = f"{count} of {total} replies unscored ({', '.join(groups)}): {_UNSCORED[reason]}."
        if reason in ("judge-error", "sandbox-error"):
            note += f" First: {next(e.detail for _, e in left if e.unscored == reason)}"
        yield note


def with_scores(report: BenchReport, scores: Mapping[str, int], by: str, why: str) -> BenchReport:
    """The report with a person's scores in force. The judge's stay, as `measured`."""
    tasks = {task.id: task for task in report.tasks}
    for task_id, score in scores.items():
        human = HumanScore(score, by, why)
        tasks[task_id] = replace(_open_to_scoring(tasks, task_id), score=float(score), human=human)
    ruled = list(tasks.values())
    notes = [note for note in report.notes if not _UNSCORED_NOTE.match(note)]
    return replace(
        report,
        tasks=ruled,
        categories=categories_of(ruled),
        verdict=verdict_of(ruled),
        notes=[*notes, *unscored_notes(ruled)],
    )


def check(report: BenchReport) -> None:
    """Refuses a report that a ruling could not be applied to, or that brings its own."""
    if len({task.id for task in report.tasks}) < len(report.tasks):
        raise Refused("invalid", "each task needs an id of its own", "tasks")
    for task in report.tasks:
        if task.human is not None:
            raise Refused("invalid", f"{task.id}: send a person's score as a ruling", "tasks")
        if task.group in CATEGORIES and task.score is not None and task.score < WORST:
            raise Refused("invalid", f"{task.id}: a rubric's scores start at {WORST}", "tasks")


def _open_to_scoring(tasks: Mapping[str, Task], task_id: str) -> Task:
    task = tasks.get(task_id)
    if task is None:
        rubric = ", ".join(known.id for known in tasks.values() if known.group in CATEGORIES)
        problem = f"this report has no task {task_id}; those with a rubric are: {rubric or 'none'}"
    elif task.group not in CATEGORIES:
        problem = f"{task_id} is scored by code alone; a person scores the tasks of a category"
    elif all(sample.reply is None for sample in task.samples):
        problem = f"{task_id} has no reply to score"
    else:
        return task
    raise Refused("invalid", problem, "scores")
