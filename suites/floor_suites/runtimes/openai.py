"""Servers that speak OpenAI's chat completions: llama.cpp, LM Studio, vLLM and others."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.runtimes.blame import Response
from floor_suites.runtimes.chat import Message, Reply, Runtime, Sampling, Tool
from floor_suites.runtimes.ollama import is_ollama
from floor_suites.runtimes.replies import count, read_error, read_message
from floor_suites.runtimes.tool_wire import Aliases, declare
from floor_suites.runtimes.transport import RuntimeFault

_REPLY_ROOM = re.compile(r"in the completion|max_tokens|output tokens")
_SIZE = re.compile(r"(?<![a-z\d])\d+(?:\.\d+)?[bm](?![a-z\d])")
# What OpenAI's reasoning models refuse, each with the sign of that in their error.
_REFUSALS = {
    "max_tokens": re.compile(r"(?i)\buse \W?max_completion_tokens"),
    "temperature": re.compile(r"(?i)unsupported \w+: \W?temperature"),
}


class OpenAIRuntime(Runtime):
    kind = "openai"
    # What llama.cpp has loaded, if that is plainly another model than the one that was named.
    _strangers: Sequence[str] = ()

    def _chat(
        self, messages: Sequence[Message], tools: Sequence[Tool], sampling: Sampling
    ) -> Reply:
        aliases = Aliases(tools)
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [wire_message(message, aliases) for message in messages],
            "temperature": sampling.temperature,
            "seed": sampling.seed,
            "stream": False,
        }
        if tools:
            body["tools"] = declare(tools, aliases)
        if sampling.max_tokens is not None:
            body["max_tokens"] = sampling.max_tokens
        response = self._post(body)
        offered = body.get("tools")
        if response.cause == "schema" and (plain := _plainer(offered)) != offered:
            response = self._post(body | {"tools": plain})
        if failed := read_error(response):
            # vLLM sets aside room for the longest reply, so a prompt that fits can be refused.
            if failed.overflow and sampling.max_tokens and _REPLY_ROOM.search(response.error):
                return self._chat(messages, tools, replace(sampling, max_tokens=None))
            return failed
        if response.status != 200:
            raise self._transport.fault(response)
        try:
            choice = response.body["choices"][0]
            if choice.get("finish_reason") in ("error", "abort"):
                raise self._transport.not_a_reply(response)
            if choice.get("finish_reason") == "content_filter":
                raise RuntimeFault(f"the content filter at {self.endpoint} withheld the reply")
            if (author := response.body.get("model")) in self._strangers:
                raise RuntimeFault(
                    f"{self.endpoint} answered with {author}, not {self.model}; load that model, "
                    f"or if this is it, start llama.cpp with --alias {self.model}",
                    lasting=True,
                )
            usage = response.body.get("usage") or {}
            return replace(
                read_message(choice["message"], aliases if tools else None),
                prompt_tokens=count(usage.get("prompt_tokens")),
                completion_tokens=count(usage.get("completion_tokens")),
                latency_ms=response.latency_ms,
                cut_off=choice.get("finish_reason") == "length",
            )
        except (LookupError, TypeError, AttributeError):
            raise self._transport.not_a_reply(response) from None

    @cached_property
    def _refused(self) -> set[str]:
        """The fields that this model has refused so far."""
        return set()

    def _post(self, body: dict[str, Any]) -> Response:
        sent = {key: value for key, value in body.items() if key not in self._refused}
        if "max_tokens" in body.keys() - sent:
            sent["max_completion_tokens"] = body["max_tokens"]
        response = self._transport.request("/v1/chat/completions", sent)
        for field, sign in _REFUSALS.items():
            if response.status == 400 and field in sent and sign.search(response.error):
                if field == "temperature" and field not in self._refused:
                    self.warn("the model takes no temperature, so its replies vary from run to run")
                self._refused.add(field)
                return self._post(body)
        return response

    def check_model(self) -> str | None:
        # This also waits for llama.cpp to finish loading, after which it tells its version.
        response = self._transport.request("/v1/models")
        if response.status in (401, 403):
            raise self._transport.fault(response)
        match response.body:
            case {"data": list(models)}:
                names = [
                    str(name)
                    for model in models
                    if isinstance(model, dict)
                    for name in (model.get("id"), *children(model.get("aliases")))
                ]
                if names and self.model not in names:
                    if self._transport.glance("/props").get("build_info"):
                        self._strangers = [name for name in names if _is_other(name, self.model)]
                    return (
                        f"{self.endpoint} lists {', '.join(names[:5])}, not {self.model}; "
                        "llama.cpp answers with the model it has loaded, whatever the name"
                    )
        return None

    def version(self) -> str | None:
        if build := self._transport.glance("/props").get("build_info"):
            return f"llama.cpp {build}"
        if version := self._transport.glance("/version").get("version"):
            return f"vllm {version}"
        version = self._transport.glance("/api/version").get("version")
        if version and is_ollama(self._transport):
            return f"ollama {version} (/v1)"
        return None

    def weights_digest(self) -> str | None:
        """llama.cpp names its file, which we can read if it runs on this machine."""
        path = Path(str(self._transport.glance("/props").get("model_path")))
        # A relative path starts at the server's folder, which we do not know.
        if not (self.is_local and path.is_absolute()):
            return None
        try:
            if not path.is_file():
                return None
            with path.open("rb") as weights:
                return f"sha256:{hashlib.file_digest(weights, 'sha256').hexdigest()}"
        except OSError:
            return None

    def template(self) -> str:
        return str(self._transport.glance("/props").get("chat_template"))

    def takes_tools(self) -> bool:
        match self._transport.glance("/props"):
            case {"chat_template_caps": {"supports_tools": False}}:
                return False
        return True


def _is_other(loaded: str, named: str) -> bool:
    """Both state a size, and they differ in that or in the word that `named` starts with.

    So `granite4:350m` may be `granite-4.0-350m-Q8_0.gguf` or `model.gguf`, and not `qwen3-4b.gguf`.
    """
    loaded, named = loaded.lower(), named.rpartition("/")[2].lower()
    has, wanted = set(_SIZE.findall(loaded)), set(_SIZE.findall(named))
    return bool(has and wanted) and (not has & wanted or re.split("[^a-z]", named)[0] not in loaded)


def _plainer(node: Any) -> Any:
    """Some builds of llama.cpp can make no grammar of a pattern, or of empty `properties`."""
    if isinstance(node, list):
        return [_plainer(item) for item in node]
    if not isinstance(node, dict):
        return node
    plain = {key: _plainer(value) for key, value in node.items()}
    if isinstance(node.get("pattern"), str):
        del plain["pattern"]
    if node.get("properties") == {} and isinstance(node.get("type"), str | list):
        del plain["properties"]
        if node.get("additionalProperties") is False:
            del plain["additionalProperties"]
    return plain


def wire_message(message: Message, aliases: Aliases) -> dict[str, Any]:
    wire = {"role": message.role, "content": message.content, **message.reasoning}
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": aliases.alias(call.name),
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            | ({"extra_content": call.extra_content} if call.extra_content else {})
            for call in message.calls
        ]
    if message.answers:
        wire["tool_call_id"] = message.answers.id
    return wire
