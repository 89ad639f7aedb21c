"""Gives one choice of a completion to the rules, and writes what they made of it back into it."""

import json
import secrets
import string
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from floor_guard.chat import Chat, Json
from floor_suites.repair.replies import Mended, after_retry, repair
from floor_suites.repair.settings import Kit
from floor_suites.runtimes import Message, Reply
from floor_suites.runtimes.replies import read_message, without_thinking
from floor_suites.runtimes.tool_wire import Aliases

Ask = Callable[[Iterable[Message]], Awaitable[Json | None]]  # Gives a choice, if the server does.


class Verdict(NamedTuple):
    mended: Mended
    choice: Json  # The very one that came, unless it was repaired.


async def mend(choice: Json, chat: Chat, kit: Kit, ask: Ask) -> Verdict:
    """Raises `Unchecked`. The checks run on threads, so that a slow one holds up no other."""
    reply, mended = await to_thread(_repaired, choice, kit)
    source = choice
    if mended.ask_again and (second := await ask(mended.ask_again)):
        source, mended = second, await to_thread(after_retry, mended, _reply_in(second), kit)
    if mended.reply is not reply and not chat.allows(mended.reply.calls):
        mended = Mended(reply, is_well_formed=False)
    if mended.reply is reply:
        return Verdict(mended, choice)
    message = choice["message"] | {"tool_calls": _calls(mended, source["message"])}
    if mended.reply.content != reply.content:
        message["content"] = mended.reply.content or _thinking(reply.content) or None
    reason = choice.get("finish_reason") if choice["message"].get("tool_calls") else "tool_calls"
    return Verdict(mended, choice | {"message": message, "finish_reason": reason})


def _repaired(choice: Json, kit: Kit) -> tuple[Reply, Mended]:
    reply = _reply_in(choice)
    return reply, repair(reply, kit)


def _reply_in(choice: Json) -> Reply:
    cut_off = choice.get("finish_reason") in ("length", "content_filter")
    return replace(read_message(choice["message"], Aliases([])), cut_off=cut_off)


def _calls(mended: Mended, message: Json) -> list[Json]:
    """A call that no rule touched stays as the server wrote it."""
    calls, touched = mended.reply.calls, {each.call for each in mended.applied}
    entries = message.get("tool_calls") or [{"id": _new_id(), "type": "function"} for _ in calls]
    written = []
    for number, (entry, call) in enumerate(zip(entries, calls, strict=True)):
        if number in touched or "function" not in entry:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            entry = entry | {"function": {"name": call.name, "arguments": arguments}}
        written.append(entry)
    return written


def _thinking(content: str) -> str:
    """The block that some servers leave at the start of the text."""
    said = without_thinking(content)
    return content.removesuffix(said) if content.endswith(said) else ""


def _new_id() -> str:
    """Mistral's templates refuse a past call whose id is not nine letters and digits."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))
