"""Builds a model's report, small enough for the log."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.records.reports.bench import (
    Agreement,
    BenchReport,
    Sample,
    Task,
    categories_of,
    verdict_of,
)
from floor_contract.text import storable
from floor_suites.bench.kinds import prompt_of
from floor_suites.bench.measure import Measurement
from floor_suites.bench.notes import notes_on
from floor_suites.bench.questions import Question
from floor_suites.bench.scores import dimensions_of, task_score
from floor_suites.clipping import clipped
from floor_suites.runtimes import Reply

# What is left is room for the record around the report.
_MOST_BYTES = MAX_RECORD_BYTES - 4_096
_TEXT_LIMITS = (16_000, 8_000, 4_000, 2_000, 1_000, 500, 200, 0)


def report_of(measurement: Measurement, agreement: Agreement | None) -> BenchReport:
    environment = measurement.environment
    tasks = [_task(measurement, questions) for questions in measurement.plan]
    report = BenchReport(
        report_id="unnamed",
        model=measurement.runtime.model,
        started_at=measurement.journal.header.started_at,
        created_at=measurement.journal.updated_at,
        verdict=verdict_of(tasks),
        judge=environment.judge.model if environment.judge else None,
        environment=environment,
        categories=categories_of(tasks),
        dimensions=dimensions_of(tasks),
        agreement=agreement,
        tasks=tasks,
    )
    report = _fitted(replace(report, notes=notes_on(report)))
    # Named by its content, so that resuming a finished run adds no second report to the log.
    return replace(report, report_id=hashlib.sha256(msgspec.json.encode(report)).hexdigest()[:16])


def _task(measurement: Measurement, questions: Sequence[Question]) -> Task:
    group, task, seed = questions[0].group, questions[0].task, measurement.settings.seed
    samples = [_sample(measurement, question) for question in questions]
    score = task_score(group, samples)
    return Task(
        id=task.id,
        group=group,
        prompts={each.variant: storable(prompt_of(each, seed)) for each in questions},
        reference=task.reference and storable(task.reference),
        score=score,
        measured=score,
        control=measurement.control_score(task.id),
        samples=samples,
    )


def _sample(measurement: Measurement, question: Question) -> Sample:
    grade, reply = measurement.grade_of(question), measurement.replies.get(question)
    figures = reply or Reply()
    return Sample(
        variant=question.variant,
        repetition=question.repetition,
        seed=question.seed,
        temperature=question.temperature,
        reply=storable(reply.text) if reply and not reply.overflow else None,
        score=grade.score,
        unscored=grade.unscored,
        fault=grade.fault,
        detail=grade.detail and storable(grade.detail),
        lenient=grade.lenient,
        cut_off=figures.cut_off,
        prompt_tokens=figures.prompt_tokens,
        completion_tokens=figures.completion_tokens,
        latency_ms=reply.latency_ms if reply else None,
    )


def _fitted(report: BenchReport) -> BenchReport:
    """Cuts the longest texts first, and no figure. The journal keeps every reply whole."""
    fitted = report
    for limit in _TEXT_LIMITS:
        if len(msgspec.json.encode(fitted)) <= _MOST_BYTES:
            break
        note = f"Texts over {limit:,} characters are cut here; replies.jsonl has them whole."
        tasks = [_shortened(task, limit) for task in report.tasks]
        fitted = replace(report, tasks=tasks, text_limit=limit, notes=[*report.notes, note])
    return fitted


def _shortened(task: Task, limit: int) -> Task:
    def cut(text: str) -> str:
        return clipped(text, max(limit, 1))

    return replace(
        task,
        prompts={variant: cut(prompt) for variant, prompt in task.prompts.items()},
        reference=task.reference and cut(task.reference),
        samples=[
            replace(s, reply=s.reply and cut(s.reply), detail=s.detail and cut(s.detail))
            for s in task.samples
        ],
    )
