"""Finds a model's tools and calls in a span's attributes, by either of two conventions."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from floor_contract.calls.limits import children
from floor_ingest.traces.findings import BadSpan

_MESSAGES, _TOOLS = "gen_ai.output.messages", "gen_ai.tool.definitions"
_TOOL = re.compile(r"llm\.tools\.\d+\.tool\.json_schema")
_CALL = re.compile(
    r"llm\.output_messages\.(\d{1,6})\.message\.tool_calls\.(\d{1,6})\.tool_call\.(?:function\.)?(.*)"
)
_NO_TALK = ("embeddings", "execute_tool", "create_agent", "retrieval")
_OF_AGENTS = ("invoke_agent", "invoke_workflow", "AGENT", "CHAIN")

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
_DEFINITIONS = f"{_CAPTURE}, and an instrumentation that sends {_TOOLS}"
_UNHIDE = "OPENINFERENCE_HIDE_{0}=false and OPENINFERENCE_HIDE_{1}=false"


class Shown(NamedTuple):
    model: str
    tools: list[str]  # JSON texts, each of one definition or of a list of them.
    calls: list[dict[str, Any]] | None  # With `name`, `id` and `arguments`. None with no reply.
    setting: str  # What would make the sender show what is lacking.


def shown_by(attributes: dict[str, Any]) -> Shown | None:
    """None unless it is a model's span. Of one that follows both conventions, the fuller counts."""
    if attributes.get("gen_ai.operation.name") in _NO_TALK:
        return None
    found = filter(None, (_genai(attributes), _openinference(attributes)))
    return max(found, key=lambda s: (bool(s.tools), bool(s.calls), s.calls == []), default=None)


def is_agents(attributes: dict[str, Any]) -> bool:
    kinds = ("gen_ai.operation.name", "openinference.span.kind")
    return any(attributes.get(key) in _OF_AGENTS for key in kinds)


def _genai(attributes: dict[str, Any]) -> Shown | None:
    if not (model := attributes.get("gen_ai.request.model")):
        return None
    calls = None
    if messages := attributes.get(_MESSAGES):
        parts = [part for each in objects_in(messages) for part in objects_in(each.get("parts"))]
        calls = [part for part in parts if part.get("type") == "tool_call"]
    tools = (
        [_as_json(tools)] if (tools := attributes.get(_TOOLS)) not in (None, "", "[]", []) else []
    )
    return Shown(str(model), tools, calls, _DEFINITIONS if calls else _CAPTURE)


def _openinference(attributes: dict[str, Any]) -> Shown | None:
    if not (model := attributes.get("llm.model_name")):
        return None
    tools, has_reply = [], False
    calls: defaultdict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
    for key, value in attributes.items():
        if _TOOL.fullmatch(key):
            tools.append(_as_json(value))
        elif key.startswith("llm.output_messages."):
            has_reply = True
            if found := _CALL.fullmatch(key):
                calls[int(found[1]), int(found[2])][found[3]] = value
    hidden = ("INPUTS", "LLM_TOOLS") if has_reply else ("OUTPUTS", "OUTPUT_MESSAGES")
    made = [calls[place] for place in sorted(calls)] if has_reply else None
    return Shown(str(model), tools, made, _UNHIDE.format(*hidden))


def objects_in(value: Any) -> list[dict[str, Any]]:
    """An object or a list of them, either structured or as JSON text."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise BadSpan(
                "its tools or its reply are not valid JSON; is a limit on attributes cutting them?"
            ) from None
    if value is not None and not isinstance(value, dict | list):
        raise BadSpan("its tools and its reply must be objects, or lists of them")
    return (
        [value] if isinstance(value, dict) else [o for v in children(value) for o in objects_in(v)]
    )


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
