"""Each kind of task's prompt and its grading by code, chosen by the task's type."""

from floor_contract.errors import BadInput
from floor_suites.bench import json_schema, long_context, pass_at_1, perturbation
from floor_suites.bench.grade import Grade
from floor_suites.bench.questions import Question
from floor_suites.bench.sandbox.process import Sandbox
from floor_suites.bench.tasks import (
    CodeTask,
    ExtractionTask,
    Pack,
    PerturbationTask,
    RetrievalTask,
    RubricTask,
)


def prompt_of(question: Question, seed: int, haystack: long_context.Haystack | None = None) -> str:
    """`seed` is the run's. With no haystack, a long prompt comes in outline."""
    task, variant = question.task, question.variant
    match task:
        case CodeTask():
            return pass_at_1.prompt(task)
        case PerturbationTask():
            return perturbation.prompt(task, variant)
        case ExtractionTask():
            return json_schema.prompt(task.text, task.shape)
        case RetrievalTask() if haystack:
            return long_context.prompt(task, variant, seed, haystack)
        case RetrievalTask():
            return long_context.outline(task, variant, seed)
    assert isinstance(task, RubricTask)
    return task.prompt.strip()


def grade_by_code(
    question: Question, reply: str, seed: int, sandbox: Sandbox | None
) -> Grade | None:
    """None for a task that takes a judge."""
    match task := question.task:
        case CodeTask():
            assert sandbox is not None
            return pass_at_1.grade(task, reply, sandbox)
        case PerturbationTask():
            return perturbation.grade(task, reply)
        case ExtractionTask():
            return json_schema.grade(task.shape, reply)
        case RetrievalTask():
            return long_context.grade(long_context.number_for(task, question.variant, seed), reply)
    return None


def check_examples(pack: Pack, question: Question, sandbox: Sandbox | None) -> None:
    """Refuses a task that fails its own right reply or passes its own wrong one."""
    task = question.task
    place = f"{pack.sources[task.id]}: {question.group}: {task.id}"
    right = task.reference and grade_by_code(question, task.reference, 0, sandbox)
    if right and right.score == 0:
        raise BadInput(f"{place}: its reference fails ({right.detail}); correct it or the task")
    wrong = task.wrong and grade_by_code(question, task.wrong, 0, sandbox)
    if wrong and wrong.score == 1:
        raise BadInput(f"{place}: its wrong reply passes; make the task tell the two apart")
