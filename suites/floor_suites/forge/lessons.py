"""Finds the right replies to a case. Each is put through the grader, as `test` would put it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from floor_contract.errors import BadInput
from floor_suites.plugin.matching import differences, is_absent, is_pattern, readings
from floor_suites.plugin.plan import Job
from floor_suites.plugin.times import is_time
from floor_suites.plugin.toolbox import Step
from floor_suites.runtimes import Message, Reply, Tool, ToolCall
from floor_suites.runtimes.openai import wire_message
from floor_suites.runtimes.tool_wire import Aliases, declare
from floor_suites.toolcalls.grading import Fault
from floor_suites.toolcalls.runner import converse, converse_or_raise

Chat = Callable[..., Reply]
Row = dict[str, Any]  # `{messages, tools}`. Its last message is the one to learn.


class Lesson(NamedTuple):
    job: Job
    replies: tuple[Reply, ...]


class _NotWhole(Exception):
    pass


def lesson_of(job: Job, base: Chat | None = None) -> Lesson | None:
    """Where the case does not say what to reply, `base` is asked. Raises for a wrong `answer`."""
    written = list(_written(job))
    turns = iter(written)

    def chat(messages: list[Message], **options: Any) -> Reply:
        return next(turns, None) or (_bare(base(messages, **options)) if base else Reply())

    measured = converse_or_raise(job, chat)
    if measured.fault and job.test.case.answer is not None and measured.replies[-1] in written:
        raise BadInput(f"{job.test.place}: its answer would not pass: {measured.fault.detail}")
    return None if measured.fault else Lesson(job, measured.replies)


def rows_of(lesson: Lesson) -> tuple[list[Row], Fault | None]:
    """One for each reply, made from the very request that `test` sends; and the grade."""
    rows, replies = [], iter(lesson.replies)

    def chat(messages: list[Message], tools: Sequence[Tool], **_: Any) -> Reply:
        reply, aliases = next(replies, None), Aliases(tools)
        turns = [*messages, reply.as_message()] if reply else messages
        rows.append(
            {"messages": [_wire(each, aliases) for each in turns], "tools": declare(tools, aliases)}
        )
        return reply or Reply()

    return rows, converse(lesson.job, chat, {}).fault


def _wire(message: Message, aliases: Aliases) -> dict[str, Any]:
    """A chat template takes arguments as an object, and not as its text."""
    wire = wire_message(message, aliases)
    for entry, call in zip(wire.get("tool_calls", ()), message.calls, strict=True):
        entry["function"]["arguments"] = call.arguments
    return wire


def _bare(reply: Reply) -> Reply:
    """Without its reasoning, the ids that change from run to run, and any prose beside a call."""
    text = "" if reply.calls else reply.text
    calls = tuple(replace(call, id=f"base{n:05}") for n, call in enumerate(reply.calls))
    return replace(reply, text=text, content=text, calls=calls, reasoning={})


def _written(job: Job) -> Iterator[Reply | None]:
    """For each turn, the reply that the case gives, if it gives a whole one."""
    test, answer = job.test, job.test.case.answer
    if test.case.expect:
        yield Reply(answer, content=answer) if isinstance(answer, str) else None
        return
    own = max(n for n, step in enumerate(test.steps) if step.offer.name == test.entry.tool)
    given = dict(enumerate(answer)) if isinstance(answer, list) else {own: answer}
    calls = [_call(step, given.get(n), n, job) for n, step in enumerate(test.steps)]
    for turn in [calls] if test.is_parallel else ([call] for call in calls):
        yield Reply(calls=tuple(filter(None, turn))) if all(turn) else None


def _call(step: Step, answer: Any, number: int, job: Job) -> ToolCall | None:
    ways = [answer] if answer is not None else sorted(_whole_ways(step, job), key=len)
    if not ways:
        return None
    # llama.cpp's grammar takes the required arguments first, and all in the schema's order.
    schema = step.offer.tool.parameters
    keys = [*schema.get("properties", ()), *ways[0]]
    keys.sort(key=lambda key: key not in schema.get("required", ()))
    arguments = {key: ways[0][key] for key in keys if key in ways[0]}
    return ToolCall(step.offer.tool.name, arguments, f"call{number:05}")


def _whole_ways(step: Step, job: Job) -> Iterator[dict[str, Any]]:
    expected, exact = step.expected or {}, job.test.case.match_mode == "exact"
    for way in readings(expected):
        try:
            arguments = _literal(way)
        except _NotWhole:
            continue
        faults = step.offer.schema.violations(arguments)
        if not (faults or any(differences(expected, arguments, exact))):
            yield arguments


def _literal(expected: Any) -> Any:
    if is_pattern(expected):
        raise _NotWhole
    if is_time(expected):
        return expected.get("$date") or expected["$instant"]
    if isinstance(expected, dict):
        return {key: _literal(value) for key, value in expected.items() if not is_absent(value)}
    return list(map(_literal, expected)) if isinstance(expected, list) else expected
