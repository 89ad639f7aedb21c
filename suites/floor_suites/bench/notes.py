"""What a reader must know before trusting a report's figures."""

from collections.abc import Iterator

from floor_contract.records.reports.bench import CATEGORIES, BenchReport, unscored_notes
from floor_suites.bench.questions import PROFILES
from floor_suites.bench.rubric import named_scores

_MOST_NAMED = 8
_GOOD = 4


def notes_on(report: BenchReport) -> list[str]:
    return [
        *_conditions(report),
        *unscored_notes(report.tasks),
        *_samples(report),
        *_agreement(report),
    ]


def _conditions(report: BenchReport) -> Iterator[str]:
    environment, judge = report.environment, report.environment.judge
    if environment.profile == "quick":
        yield "The quick profile runs few tasks, with short replies. It cannot rank models."
    tokens, usual = environment.long_context_tokens, PROFILES["full"].long_context_tokens
    if tokens < usual and any(task.group == "long_context" for task in report.tasks):
        yield f"long_context used about {tokens:,} tokens, less than the protocol's {usual:,}."
    if environment.sandbox == "none":
        yield "The model's code ran with no sandbox."
    if not environment.runtime_is_local:
        yield "The runtime is on another machine; the hardware listed is the client's."
    if judge and (
        judge.weights_digest == environment.weights_digest
        if judge.weights_digest and environment.weights_digest
        else judge.model == report.model
    ):
        yield "The model judged its own replies."
    controls = {task.id: task.control for task in report.tasks if task.control is not None}
    if fooled := [name for name, score in controls.items() if score >= _GOOD]:
        yield (
            f"The judge is too kind: it gave {_GOOD} or more to {len(fooled)} of "
            f"{len(controls)} answers that are known to be wrong: {_some(fooled)}."
        )


def _samples(report: BenchReport) -> Iterator[str]:
    samples = [(task, sample) for task in report.tasks for sample in task.samples]
    if cut := sum(each.cut_off for _, each in samples):
        limit = report.environment.max_tokens
        yield (
            f"{cut} of {len(samples)} replies were cut off at the limit of {limit:,} tokens, and "
            "count as they stand. A model that thinks first may need more --max-tokens."
        )
    suspects = dict.fromkeys(
        task.id
        for task, each in samples
        if task.group in CATEGORIES and each.score in named_scores(each.reply or "")
    )
    if suspects:
        yield f"The judge gave the very score that the reply names; review {_some(list(suspects))}."


def _agreement(report: BenchReport) -> Iterator[str]:
    agreement = report.agreement
    if agreement and agreement.differing:
        cause = "The runtime did not repeat itself"
        if agreement.changed:
            cause = f"With another {' and '.join(agreement.changed)}"
        yield (
            f"{cause}: {len(agreement.differing)} of {agreement.compared} replies differ from "
            f"those of {agreement.earlier_started_at} to the same prompt and seed: "
            f"{_some(agreement.differing)}."
        )


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
