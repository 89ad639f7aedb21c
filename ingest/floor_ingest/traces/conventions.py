"""Finds a model's tools and calls in a span's attributes, by the convention of its sender."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from floor_contract.calls.limits import children
from floor_ingest.traces.findings import CUT, BadSpan

Attributes = dict[str, Any]
Calls = list[dict[str, Any]]  # Each with its `name`, `id` and `arguments`.

READ = (
    *("gen_ai.", "ai.", "openinference.", "output.value", "traceloop.association."),
    *("llm.model_name", "llm.tools.", "llm.request.", "llm.output_messages.", "llm.finish_reason"),
)
LOST = {"arguments": "?"}  # A call that LangChain dropped, because its arguments were not JSON.

_MESSAGES, _TOOLS = "gen_ai.output.messages", "gen_ai.tool.definitions"
_LANGCHAINS_MODEL = "traceloop.association.properties.ls_model_name"
_TOOL = re.compile(r"llm\.tools\.\d+\.tool\.json_schema")
_FUNCTION = re.compile(r"llm\.request\.functions\.(\d{1,6})()\.(name|parameters|input_schema)")
_COMPLETION_CALL = re.compile(
    r"gen_ai\.completion\.(\d{1,6})\.(?:function_call|tool_calls\.(\d{1,6}))\.(?:function\.)?(.*)"
)
_MESSAGE_CALL = re.compile(
    r"llm\.output_messages\.(\d{1,6})\.message\.tool_calls\.(\d{1,6})\.tool_call\.(?:function\.)?(.*)"
)
_FINISH = (
    "llm.finish_reason",
    "gen_ai.response.finish_reasons",
    "gen_ai.completion.0.finish_reason",
)
# A host can give the AI SDK a tracer of another name, but its tools keep this form.
_VERCELS = re.compile(r'\[\{"type": ?"function", ?"name": ?"[^"]*", ?"inputSchema"')
_REPLY_ID = re.compile(r'"id": ?"(chatcmpl[^"]*)"')
_NO_TALK = ("embeddings", "execute_tool", "create_agent", "retrieval")
_OF_AGENTS = ("invoke_agent", "invoke_workflow", "AGENT", "CHAIN")

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
_DEFINITIONS = f"{_CAPTURE}, and an instrumentation that sends {_TOOLS}"
_UNHIDE = "OPENINFERENCE_HIDE_{0}=false and OPENINFERENCE_HIDE_{1}=false"
_NOT_VERCELS = "a proxy's spans, such as LiteLLM's: Vercel's AI SDK records what Zod made of a call"
_NOT_MENDED = "OpenInference's instrumentation: OpenLLMetry's records a streamed call once mended"


class Shown(NamedTuple):
    model: str
    tools: list[str]  # JSON texts, each of one definition or of a list of them.
    calls: Calls | None  # None if it does not show them.
    setting: str  # What would make the sender show what is lacking.


def shown_by(attributes: Attributes, scope: str) -> Shown | None:
    """None unless it is a model's span. Of one that follows two conventions, the fuller counts."""
    if attributes.get("gen_ai.operation.name") in _NO_TALK:
        return None
    if "ai.operationId" in attributes:
        return _older_vercel(attributes)
    found = filter(None, (_genai(attributes), _openinference(attributes, scope)))
    shown = max(found, key=lambda s: (bool(s.tools), bool(s.calls), s.calls == []), default=None)
    if shown is None:
        return None
    reasons = str([attributes.get(key) for key in _FINISH])
    if (
        scope == "gen_ai"
        or "tool-calls" in reasons
        or _VERCELS.match(_as_json(attributes.get(_TOOLS)))
    ):
        return None if is_agents(attributes) else shown._replace(tools=[], setting=_NOT_VERCELS)
    if shown.calls is None:
        return shown
    has_lost_one = (
        not shown.calls and "tool_call" in f"{reasons}{_of_messages(attributes, 'finish_reason')}"
    )
    if "langchain" in scope.lower() or _LANGCHAINS_MODEL in attributes:
        return _langchain(attributes, shown, has_lost_one)
    return shown._replace(calls=None) if has_lost_one else shown


def is_agents(attributes: Attributes) -> bool:
    kinds = ("gen_ai.operation.name", "openinference.span.kind")
    return any(attributes.get(key) in _OF_AGENTS for key in kinds)


def reply_id(attributes: Attributes) -> str:
    """The model server's own. A framework that gets none makes one up, in another form."""
    given = json.dumps({"id": attributes.get("gen_ai.response.id")})
    found = _REPLY_ID.search(given) or _REPLY_ID.search(str(attributes.get("output.value")))
    return found[1] if found else ""


def _genai(attributes: Attributes) -> Shown | None:
    """LiteLLM and older OpenLLMetry spread the tools and the calls over numbered attributes."""
    if not (model := attributes.get("gen_ai.request.model")):
        return None
    parts = [part for parts in _of_messages(attributes, "parts") for part in objects_in(parts)]
    calls = [part for part in parts if part.get("type") == "tool_call"]
    calls = calls or _numbered(attributes, _COMPLETION_CALL, arguments="")
    has_reply = calls or attributes.get(_MESSAGES) or "gen_ai.completion.0.content" in attributes
    tools = attributes.get(_TOOLS)
    if tools in (None, "", "[]", []):
        tools = _numbered(attributes, _FUNCTION)
    setting = _DEFINITIONS if calls else _CAPTURE
    if "llm.request.type" in attributes and not has_reply:
        setting = "LiteLLM's message logging on, or TRACELOOP_TRACE_CONTENT=true in OpenLLMetry"
    return Shown(
        str(model), [_as_json(tools)] if tools else [], calls if has_reply else None, setting
    )


def _openinference(attributes: Attributes, scope: str) -> Shown | None:
    if not (model := str(attributes.get("llm.model_name") or "")):
        return None
    if scope.endswith("litellm"):
        model = model.partition("/")[2] or model  # It puts the provider first.
    tools = [_as_json(value) for key, value in attributes.items() if _TOOL.fullmatch(key)]
    has_reply = any(key.startswith("llm.output_messages.") for key in attributes)
    hidden = ("INPUTS", "LLM_TOOLS") if has_reply else ("OUTPUTS", "OUTPUT_MESSAGES")
    calls = _numbered(attributes, _MESSAGE_CALL, arguments="") if has_reply else None
    return Shown(model, tools, calls, _UNHIDE.format(*hidden))


def _langchain(attributes: Attributes, shown: Shown, has_lost_one: bool) -> Shown:
    """Its list of calls lacks those that were not JSON, and in a stream has them mended."""
    if "unknown" in _of_messages(attributes, "role"):  # OpenLLMetry's word for a streamed message.
        return shown._replace(tools=[], setting=_NOT_MENDED)
    written: Calls = []
    if (output := str(attributes.get("output.value"))).startswith('{"generations"'):
        for generation in objects_in(objects_in(output)[0]["generations"]):
            for message in objects_in(generation.get("message")):
                [fields] = objects_in(message.get("kwargs"))[:1] or [message]
                parsed = [fields.get("tool_calls"), fields.get("invalid_tool_calls")]
                written += objects_in(fields.get("tool_call_chunks") or parsed)
    calls = [each | {"arguments": each.get("args")} for each in written] or shown.calls or []
    calls = [c | {"arguments": {}} if c.get("arguments") in (None, "null") else c for c in calls]
    model = attributes.get(_LANGCHAINS_MODEL) if shown.model == "unknown" else None
    return shown._replace(model=str(model or shown.model), calls=calls or [LOST] * has_lost_one)


def _older_vercel(attributes: Attributes) -> Shown | None:
    """Only `generateText`, and only before version 7, records the text that the model wrote.

    The others show a valid call as Zod left it. Judging just the rest would fail every tool.
    """
    operation = str(attributes["ai.operationId"])
    if not operation.endswith(("Text.doGenerate", "Text.doStream")):
        return None
    made = objects_in(attributes.get("ai.response.toolCalls"))
    calls = [
        {
            "id": c.get("toolCallId"),
            "name": c.get("toolName"),
            "arguments": c.get("input", c.get("args")),
        }
        for c in made
    ]
    model = str(attributes.get("ai.model.id") or "unknown")
    if (
        operation.endswith("doStream")
        or re.search(r"\bai/([7-9]|\d\d)", str(attributes.get("ai.request.headers.user-agent")))
        or not all(isinstance(call["arguments"], str) for call in calls)
    ):
        return Shown(model, [], calls, _NOT_VERCELS)
    tools = list(map(_as_json, children(attributes.get("ai.prompt.tools"))))
    is_hidden = not calls and attributes.get("ai.response.finishReason") == "tool-calls"
    return Shown(model, tools, None if is_hidden else calls, "recordInputs and recordOutputs on")


def _of_messages(attributes: Attributes, field: str) -> list[Any]:
    return [each.get(field) for each in objects_in(attributes.get(_MESSAGES) or None)]


def _numbered(attributes: Attributes, pattern: re.Pattern[str], **defaults: str) -> Calls:
    """Gathers keys that have two numbers and a field. Their senders leave out an empty value."""
    found: defaultdict[tuple[int, int], dict[str, Any]] = defaultdict(lambda: dict(defaults))
    for key, value in attributes.items():
        if match := pattern.fullmatch(key):
            found[int(match[1]), int(match[2] or 0)][match[3]] = value
    return [found[place] for place in sorted(found)]


def objects_in(value: Any) -> list[dict[str, Any]]:
    """An object or a list of them, either structured or as JSON text."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise BadSpan(CUT) from None
    if value is not None and not isinstance(value, dict | list):
        raise BadSpan("its tools and its reply must be objects, or lists of them")
    return (
        [value] if isinstance(value, dict) else [o for v in children(value) for o in objects_in(v)]
    )


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
