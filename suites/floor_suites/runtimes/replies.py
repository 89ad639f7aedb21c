"""Reads an assistant's message into prose, thinking and calls, past each server's habits."""

import json
import re
from dataclasses import replace
from typing import Any

from floor_contract.limits import MAX_DEPTH
from floor_suites.runtimes.blame import Response
from floor_suites.runtimes.chat import Reply, ToolCall
from floor_suites.runtimes.tool_wire import Aliases

_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.S)
# Some templates open the block in the prompt, so that the reply only closes it. A call is matched
# too, and kept, since a <think> in its arguments is only text.
_THINKING = re.compile(
    rf"<think>(.*?)(?:</think>|\Z)\s*|\A((?:(?!<think>).)*?)</think>\s*|(?P<call>{_CALL.pattern})",
    re.S,
)
_CALL_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)["']""")
# Each server takes reasoning back in the field that it used, and some refuse any other.
_REASONING = ("thinking", "reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


def read_error(response: Response) -> Reply | None:
    """The reply that a server's error stands for, where the error is the model's doing."""
    if response.cause in (None, "schema", "no-tools"):
        return None
    return Reply(
        latency_ms=response.latency_ms,
        overflow=response.cause == "overflow",
        cut_off=response.cause != "overflow",
        looped=response.cause == "token-loop",
        garbled=response.error if response.cause == "garbled" else "",
    )


def count(value: object) -> int | None:
    return value if type(value) is int else None


def read_message(message: dict[str, Any], aliases: Aliases | None) -> Reply:
    """With no `aliases` no tool was offered, and whatever looks like a call is only text."""
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    reasoning = {key: message[key] for key in _REASONING if message.get(key) is not None}
    thoughts = [*reasoning.values(), *(each[1] or each[2] for each in _THINKING.finditer(content))]
    text = without_thinking(content)
    calls = [
        replace(
            _call(entry["function"]),
            id=str(entry.get("id") or ""),
            extra_content=entry.get("extra_content"),
        )
        for entry in message.get("tool_calls") or ()
    ]
    if aliases is not None:
        left, text = _calls_in(text)
        # A server may leave the text of a call that it has parsed. Any other is a further call.
        parsed = [(aliases.name(call.name), call.arguments) for call in calls]
        calls += [call for call in left if (aliases.name(call.name), call.arguments) not in parsed]
        calls = [
            replace(call, name=aliases.name(call.name), id=call.id or f"call{number:05}")
            for number, call in enumerate(calls)
        ]
    thinking = "\n".join(dict.fromkeys(each.strip() for each in thoughts if isinstance(each, str)))
    refused = bool(message.get("refusal"))
    return Reply(
        text, tuple(calls), content, thinking.strip(), refused=refused, reasoning=reasoning
    )


def without_thinking(content: str) -> str:
    return _THINKING.sub(lambda block: block["call"] or "", content)


def _call(function: dict[str, Any]) -> ToolCall:
    name = str(function.get("name") or "")
    arguments = function.get("arguments", function.get("parameters"))
    if isinstance(arguments, str):
        try:
            arguments = _strict_json(arguments.strip() or "{}")
        except ValueError:
            return ToolCall(name, arguments, malformed=True)
    arguments = _pruned(arguments, MAX_DEPTH)
    try:
        json.dumps(arguments, allow_nan=False)
    except ValueError:
        return ToolCall(name, json.dumps(arguments), malformed=True)
    return ToolCall(name, {} if arguments is None else arguments)


def _pruned(value: Any, levels: int) -> Any:
    """What is nested too deeply still is, but not so deeply that Python cannot print it."""
    if isinstance(value, dict):
        return {key: _pruned(each, levels - 1) for key, each in value.items() if levels}
    if isinstance(value, list):
        return [_pruned(each, levels - 1) for each in value if levels]
    return value


def _calls_in(text: str) -> tuple[list[ToolCall], str]:
    """The calls left in the text, and the rest. A block that names no tool stays in the text."""
    calls: list[ToolCall] = []

    def take(block: re.Match[str]) -> str:
        try:
            written = _strict_json(block[1])
        except ValueError:
            if not (named := _CALL_NAME.search(block[1])):
                return block[0]
            calls.append(ToolCall(named[1], block[1].strip(), malformed=True, from_text=True))
            return ""
        entries = written if isinstance(written, list) else [written]
        if not entries or not all(map(_is_a_call, entries)):
            return block[0]
        calls.extend(replace(_call(entry), from_text=True) for entry in entries)
        return ""

    return calls, _CALL.sub(take, text)


def _is_a_call(entry: object) -> bool:
    """Not if it has arguments under some other key, where they would be read as none."""
    keys = entry.keys() - {"id", "type"} if isinstance(entry, dict) else set()
    return "name" in keys and (len(keys) == 1 or bool(keys & {"arguments", "parameters"}))


def _strict_json(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("nested too deeply") from None
