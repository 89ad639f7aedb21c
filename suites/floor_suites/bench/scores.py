"""From graded samples to each task's score and each dimension's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, median

from floor_contract.records.reports.bench import (
    CATEGORIES,
    DIMENSIONS,
    Dimension,
    Part,
    Sample,
    Task,
    mean_with_interval,
)
from floor_suites.bench import perturbation


def task_score(group: str, samples: Sequence[Sample]) -> float | None:
    if group in CATEGORIES:
        # A judge tends to fail on odd replies, so the median of the rest would flatter the model.
        scores = [sample.score for sample in samples if sample.score is not None]
        return median(scores) if len(scores) == len(samples) else None
    if group == "perturbation":
        first, second = (_share(_of(variant, samples)) for variant in perturbation.VARIANTS)
        return None if first is None or second is None else abs(first - second)
    return _share(_headline(group, samples))


def dimensions_of(tasks: Sequence[Task]) -> dict[str, Dimension]:
    return {name: _dimension(name, [t for t in tasks if t.group == name]) for name in DIMENSIONS}


def _dimension(name: str, tasks: Sequence[Task]) -> Dimension:
    samples = [sample for task in tasks for sample in task.samples]
    scores = [task.score for task in tasks if task.score is not None]
    shares: list[float] = []
    if name == "perturbation":
        score, low, high = mean_with_interval(scores)
    else:
        headline = _headline(name, samples)
        score = _share(headline)
        _, low, high = mean_with_interval([] if score is None else [score] * len(scores))
        for repetition in {sample.repetition for sample in headline if sample.score is not None}:
            shares.append(_share(s for s in headline if s.repetition == repetition) or 0.0)
    variants = dict.fromkeys(sample.variant for sample in samples)
    return Dimension(
        score=score,
        scored=len(scores),
        unscored=len(tasks) - len(scores),
        low=low,
        high=high,
        median_of_repetitions=median(shares) if shares else None,
        lower_is_better=name == "perturbation",
        unscored_samples=sum(sample.score is None for sample in samples),
        parts=[_part(variant or "all", _of(variant, samples)) for variant in variants],
    )


def _part(name: str, samples: Sequence[Sample]) -> Part:
    lenient = [sample.lenient for sample in samples if sample.lenient is not None]
    return Part(
        name=name,
        passed=sum(sample.score == 1 for sample in samples),
        total=sum(sample.score is not None for sample in samples),
        rate=_share(samples),
        lenient_rate=fmean(lenient) if lenient else None,
        faults=dict(Counter(sample.fault for sample in samples if sample.fault).most_common()),
    )


def _headline(group: str, samples: Sequence[Sample]) -> list[Sample]:
    """The samples that `score` rests on."""
    return [sample for sample in samples if group != "json_schema" or sample.temperature == 0]


def _of(variant: str, samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.variant == variant]


def _share(samples: Iterable[Sample]) -> float | None:
    scores = [sample.score for sample in samples if sample.score is not None]
    return fmean(scores) if scores else None
