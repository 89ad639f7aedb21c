"""Repairs a whole reply, or none of it. Pure: where the model is to be asked again, it says so."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from floor_suites.clipping import clipped, shown, some
from floor_suites.plugin.schemas import describe
from floor_suites.repair import loose_json, notations
from floor_suites.repair.arguments import mended
from floor_suites.repair.settings import Kit
from floor_suites.repair.values import LEFT_OUT, folded
from floor_suites.runtimes import Message, Reply, Tool, ToolCall
from floor_suites.runtimes.replies import without_thinking
from floor_suites.runtimes.tool_wire import Aliases

_NAMESPACE_END = re.compile(r"[./:]+|__")
_LONGEST_NAME = 256
_LONGEST_OBJECTION = 2_000
# These two keep an event within its size.
_MOST_LISTED = 20
_LONGEST_REASON = 200


class Applied(NamedTuple):
    call: int | None  # Which of the reply's calls; None for all.
    rule_id: str
    reason: str  # It holds no value, so it may be stored from real use.
    change: str = ""

    @property
    def with_values(self) -> str:
        return f"{self.reason}: {self.change}" if self.change else self.reason


@dataclass(frozen=True)
class Mended:
    reply: Reply  # The very one that came, unless it was repaired.
    applied: tuple[Applied, ...] = ()
    is_well_formed: bool = True
    # What to add to the conversation before asking again, and the calls that are to be made anew.
    ask_again: tuple[Message, ...] = ()
    owed: tuple[ToolCall, ...] = ()


def repair(reply: Reply, kit: Kit) -> Mended:
    """Raises `Unchecked` where a schema takes too long."""
    if reply.cut_off or reply.discarded_call:
        is_a_call = reply.calls or reply.garbled or reply.discarded_call
        return Mended(reply, is_well_formed=not is_a_call)
    rescued = _rescued(reply, kit)
    read = replace(reply, text="", content="", calls=rescued) if rescued else reply
    calls = [_call(call, number, kit) for number, call in enumerate(read.calls)]
    if not all(calls):
        # A model that quotes a call among prose may be declining it, and is not to be urged.
        is_quoted = read.text.strip() and any(call.from_text for call in read.calls)
        asking = _objections(read, kit) if kit.settings.retry and not is_quoted else ()
        return Mended(reply, (), False, asking, read.calls)
    applied = [Applied(None, "unparsed-call-rescue", "read from the reply's text")] * bool(rescued)
    applied += [each for _, own in filter(None, calls) for each in own]
    if not applied:
        return Mended(reply)
    return Mended(replace(read, calls=tuple(c for c, _ in filter(None, calls))), tuple(applied))


def after_retry(first: Mended, second: Reply, kit: Kit) -> Mended:
    """The second reply stands only if it corrects the calls, and neither drops nor swaps one."""
    asked = Applied(None, "retry-with-error", "the model was shown what was wrong, and asked again")
    again = repair(second, kit)
    pairs = zip(first.owed, again.reply.calls, strict=True)
    is_whole = again.is_well_formed and len(again.reply.calls) == len(first.owed)
    if is_whole and all(_corrects(old, new, kit) for old, new in pairs):
        return Mended(again.reply, (asked, *again.applied))
    return Mended(first.reply, (asked,), is_well_formed=False)


def listed(repairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    """Rules and reasons as `applied_repairs`. A long list may need a repair for each item."""
    reasons: dict[str, dict[str, None]] = {}
    for rule, reason in repairs:
        reasons.setdefault(rule, {})[clipped(reason, _LONGEST_REASON)] = None
    most = _MOST_LISTED // max(len(reasons), 1)
    return [
        {"rule_id": rule, "audit_reason": reason}
        for rule, own in reasons.items()
        for reason in list(own)[:most]
    ]


def _corrects(old: ToolCall, new: ToolCall, kit: Kit) -> bool:
    if good := _call(old, 0, kit):
        return (good[0].name, good[0].arguments) == (new.name, new.arguments)
    return new.name in (_tools_meant(old.name, kit.schemas) or kit.schemas)


def _rescued(reply: Reply, kit: Kit) -> tuple[ToolCall, ...]:
    if "unparsed-call-rescue" in kit.settings.without or reply.refused:
        return ()
    if not all(call.from_text for call in reply.calls):
        return ()
    text = without_thinking(reply.content)
    # Thinking comes first. Any later <think> is part of a value.
    if not (reply.content.endswith(text) and (written := notations.calls_in(text))):
        return ()
    aliases = Aliases([Tool(name, "", {}) for name in kit.schemas])
    calls = [replace(call, name=aliases.name(call.name)) for call in written]
    # An answer that only looks like a call, such as `print(end="")`, is an answer.
    return tuple(calls) if any(_tools_meant(call.name, kit.schemas) for call in calls) else ()


def _call(call: ToolCall, number: int, kit: Kit) -> tuple[ToolCall, list[Applied]] | None:
    """The call as it is well formed, and what that took."""
    names, arguments, applied = _tools_meant(call.name, kit.schemas), call.arguments, []
    if call.from_text or len(names) != 1:
        return None
    if (name := names[0]) != call.name:
        reason, change = "the tool's name was spelt as offered", f"{shown(call.name)} is now {name}"
        applied.append(Applied(number, "namespace-prefix-restore", reason, change))
    if isinstance(arguments, str):
        arguments = loose_json.read(arguments)
        reason = "the arguments were written as plain JSON"
        applied.append(Applied(number, "json-mend", reason, f"they were {shown(call.arguments)}"))
    if not isinstance(arguments, dict) or any(a.rule_id in kit.settings.without for a in applied):
        return None
    if (found := mended(arguments, kit.schemas[name], kit)) is None:
        return None
    arguments, edits = found
    for _, place, old, new in edits:
        change = "" if new.value is LEFT_OUT else f"{shown(old)} is now {shown(new.value)}"
        applied += [Applied(number, rule, f"{place}: {new.how}", change) for rule in new.rules]
    return replace(call, name=name, arguments=arguments, malformed=False), applied


def _tools_meant(called: str, offered: Iterable[str]) -> list[str]:
    """One of the two names may have a prefix. With two, as in `users.delete` and `notes.delete`,
    they are different tools. An underscore ends no prefix: `undo_delete` is not `delete`.
    """
    if called in offered or len(called) > _LONGEST_NAME:
        return [called] * (called in offered)
    whole, tails = folded(called), _tails(called)
    return [name for name in offered if folded(name) in tails or whole in _tails(name)]


def _tails(name: str) -> set[str]:
    starts = [0, *(end.end() for end in _NAMESPACE_END.finditer(name))]
    return {folded(name[start:]) for start in starts} - {""}


def _objections(reply: Reply, kit: Kit) -> tuple[Message, ...]:
    """Each call with an error for its result. Servers refuse a past call that is no object."""
    errors = [
        f"Not run: {clipped(_objection(call, kit), _LONGEST_OBJECTION)}." for call in reply.calls
    ]
    calls = tuple(
        call if isinstance(call.arguments, dict) else replace(call, arguments={})
        for call in reply.calls
    )
    again = "Correct the call, and make it again." if len(calls) == 1 else "Make all calls again."
    return (
        replace(reply.as_message(), content=reply.text, calls=calls),
        *(
            Message("tool", f"{error} {again}", answers=call)
            for call, error in zip(calls, errors, strict=True)
        ),
    )


def _objection(call: ToolCall, kit: Kit) -> str:
    if len(names := _tools_meant(call.name, kit.schemas)) != 1:
        return f"there is no tool {shown(call.name)}; there are {some(list(kit.schemas), 50)}"
    if not isinstance(call.arguments, dict):
        return f"the arguments must be one JSON object, and were {shown(call.arguments, 1_000)}"
    if violations := kit.schemas[names[0]].violations(call.arguments):
        return "; ".join(map(describe, violations))
    return "the call was written as text" if call.from_text else "the reply had a faulty call"
