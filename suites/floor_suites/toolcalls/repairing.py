"""Puts the replies to a case through the repairs, as the guard would."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from floor_suites.plugin.plan import Job
from floor_suites.repair.replies import Mended, after_retry, repair
from floor_suites.repair.settings import Kit, RepairSettings
from floor_suites.runtimes import Message, Reply


def mend(reply: Reply, job: Job, ask_again: Callable[[Sequence[Message]], Reply]) -> Mended:
    kit = _kit(job)
    first = repair(_as_offered(reply, job), kit)
    if not first.ask_again:
        return first
    second = ask_again(first.ask_again)
    last = after_retry(first, _as_offered(second, job), kit)
    return replace(last, reply=replace(last.reply, latency_ms=reply.latency_ms + second.latency_ms))


def by_rules_alone(replies: Sequence[Reply], job: Job) -> list[Reply]:
    return [repair(_as_offered(reply, job), _kit(job)).reply for reply in replies]


def _kit(job: Job) -> Kit:
    """A case's expectation is no part of it."""
    schemas = {offer.tool.name: offer.schema for offer in job.context.offers}
    now = job.now or datetime.now().astimezone()
    return Kit(schemas, job.repair or RepairSettings(), job.timezone, now)


def _as_offered(reply: Reply, job: Job) -> Reply:
    """The server's own name for a tool needs no repair."""
    offers = job.context.offers
    names = {o.served_as: o.tool.name for o in offers} | {o.tool.name: o.tool.name for o in offers}
    calls = (replace(call, name=names.get(call.name, call.name)) for call in reply.calls)
    return replace(reply, calls=tuple(calls))
