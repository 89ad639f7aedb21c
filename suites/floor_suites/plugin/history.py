"""The turns before a case's prompt, written as OpenAI's messages."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from floor_suites.clipping import shown
from floor_suites.files import Name, Strict
from floor_suites.files.json_values import json_only
from floor_suites.runtimes import Message, ToolCall


def _decoded(arguments: Any) -> Any:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments.strip() or "{}")
    if not isinstance(arguments, dict):
        raise ValueError(f"must be a JSON object, or the text of one; got {shown(arguments)}")
    return json_only(arguments)


def _text(content: Any) -> Any:
    """OpenAI's parts are joined. Other data is written as JSON, as a host writes a result."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = content if isinstance(content, list) else []
    if parts and all(isinstance(part, dict) and part.get("type") == "text" for part in parts):
        return "\n".join(str(part.get("text", "")) for part in parts)
    return json.dumps(json_only(content), ensure_ascii=False)


class _Function(Strict):
    name: Name
    arguments: Annotated[dict[str, Any], BeforeValidator(_decoded)] = Field(default_factory=dict)


class _Call(Strict):
    id: str | None = None
    type: Literal["function"] = "function"
    function: _Function


class Turn(Strict):
    role: Literal["user", "assistant", "tool"]
    content: Annotated[str, BeforeValidator(_text)] = ""
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    # A message that was copied from a log may have these. They are not sent.
    name: Any = None
    refusal: Any = None
    annotations: Any = None

    @model_validator(mode="before")
    @classmethod
    def _can_be_sent(cls, written: Any) -> Any:
        match written:
            case {"role": "system" | "developer"}:
                raise ValueError("the system prompt is no turn; give it under personas")
            case {"role": "user" | "assistant", "content": list(parts)}:
                if not all(isinstance(part, dict) and part.get("type") == "text" for part in parts):
                    raise ValueError("content must be text, or parts whose type is text")
        return written

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.tool_calls and self.role != "assistant":
            raise ValueError("only an assistant's turn has tool_calls")
        if self.tool_call_id and self.role != "tool":
            raise ValueError("only a tool's turn has a tool_call_id")
        if self.role != "tool" and not (self.content.strip() or self.tool_calls):
            raise ValueError(f"the {self.role}'s turn is empty; give its content")
        return self


def as_messages(turns: Sequence[Turn], rename: Callable[[str], str] = str) -> list[Message]:
    """Raises `ValueError` unless each call has one result, before the conversation goes on."""
    messages: list[Message] = []
    # Where the result of each open call will go. Ollama pairs them by order, and not by id.
    waiting: list[tuple[int, ToolCall]] = []
    for number, turn in enumerate(turns):
        if turn.role == "tool":
            found = next((w for w in waiting if turn.tool_call_id in (None, w[1].id)), None)
            if found is None:
                raise ValueError(
                    f"the tool result at [{number}] answers no call; it must follow the turn "
                    f"that has its tool_call_id, {shown(turn.tool_call_id)}, under tool_calls"
                )
            waiting.remove(found)
            messages[found[0]] = Message("tool", turn.content, answers=found[1])
        elif waiting:
            break
        else:
            calls = tuple(
                # Mistral's templates take only an id of nine letters and digits.
                ToolCall(rename(c.function.name), c.function.arguments, c.id or f"past{at:05}")
                for at, c in enumerate(turn.tool_calls or (), number)
            )
            messages.append(Message(turn.role, turn.content, calls))
            waiting = list(enumerate(calls, len(messages)))
            messages += [Message("tool", "")] * len(calls)
    if waiting:
        call = waiting[0][1]
        raise ValueError(f"the call of {call.name} has no result; add a turn with role: tool")
    return messages


def _whole(turns: list[Turn]) -> list[Turn]:
    as_messages(turns)
    return turns


History = Annotated[list[Turn], AfterValidator(_whole)]
