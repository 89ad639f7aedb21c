"""Ollama's own API. Its `/v1` cuts a long prompt without a word, and takes no context size."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from floor_suites.runtimes.blame import Response
from floor_suites.runtimes.chat import Message, Reply, Runtime, Sampling, Tool
from floor_suites.runtimes.replies import count, read_error, read_message
from floor_suites.runtimes.tool_wire import Aliases, declare
from floor_suites.runtimes.transport import RuntimeFault, Transport

DEFAULT_CONTEXT_SIZE = 8_192

# A model that says nothing spends a token or two on white space and the end mark.
_FEWEST_TOKENS_IN_A_CALL = 5
# Ollama gives up on a model at some 30 repeats of one token, white space aside.
_LOOP = re.compile(r"(.{1,40})\1{19}\Z", re.S)
_WEIGHTS = re.compile(r"^(?:FROM|ADAPTER) .*sha256[-:]([0-9a-f]{64})\s*$", re.M)


def is_ollama(transport: Transport) -> bool:
    """Gateways such as llama-swap answer `/api/version` too, but list models only as OpenAI does.

    It asks with retries: taking a busy Ollama for an OpenAI server would let it cut prompts.
    """

    def tells(path: str, key: str) -> bool:
        answer = transport.request(path)
        return answer.status == 200 and isinstance(answer.body, dict) and key in answer.body

    return tells("/api/version", "version") and (
        tells("/api/tags", "models") or not tells("/v1/models", "data")
    )


class OllamaRuntime(Runtime):
    kind = "ollama"

    def _chat(
        self, messages: Sequence[Message], tools: Sequence[Tool], sampling: Sampling
    ) -> Reply:
        aliases = Aliases(tools)
        context_size = sampling.context_size or DEFAULT_CONTEXT_SIZE
        options = {
            "temperature": sampling.temperature,
            "seed": sampling.seed,
            "num_ctx": context_size,
        }
        if sampling.max_tokens is not None:
            options["num_predict"] = sampling.max_tokens
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [_wire(message, aliases) for message in messages],
            "options": options,
            "stream": False,
            "truncate": False,
            "shift": False,
        }
        if tools:
            body["tools"] = declare(tools, aliases)
        response = self._transport.request("/api/chat", body)
        if failed := read_error(response):
            return failed
        if response.status != 200:
            raise self._fault(response)
        try:
            reply = read_message(response.body["message"], aliases if tools else None)
        except (LookupError, TypeError, AttributeError):
            raise self._transport.not_a_reply(response) from None
        stopped = response.body.get("done") is False
        if stopped and not _ends_in_a_loop(response.body["message"]):
            raise self._transport.not_a_reply(response)  # Its runner died in mid-reply.
        read, spent = (count(response.body.get(key)) for key in ("prompt_eval_count", "eval_count"))
        if read == context_size:  # An Ollama that ignores `truncate` has cut the prompt to fit.
            return Reply(overflow=True, latency_ms=response.latency_ms)
        empty = not (reply.content or reply.calls or reply.thinking)
        return replace(
            reply,
            prompt_tokens=read,
            completion_tokens=spent,
            latency_ms=response.latency_ms,
            cut_off=stopped or response.body.get("done_reason") == "length",
            looped=stopped,
            discarded_call=bool(tools) and empty and (spent or 0) >= _FEWEST_TOKENS_IN_A_CALL,
        )

    def check_model(self) -> str | None:
        version = self.version() or ""
        # A build from source calls itself 0.0.0.
        if (0, 0, 0) < tuple(map(int, re.findall(r"\d{1,9}", version)[:3])) < (0, 12, 6):
            return (
                f"{version} may truncate a long prompt without a word, and the model would be "
                "blamed for what it never saw; update Ollama to 0.12.6 or later"
            )
        return None

    def version(self) -> str | None:
        version = self._transport.glance("/api/version").get("version")
        return f"ollama {version}" if version else None

    def weights_digest(self) -> str | None:
        """The one file of weights; for a model made of several, the manifest that lists them."""
        shown = self._transport.glance("/api/show", {"model": self.model})
        if len(files := _WEIGHTS.findall(str(shown.get("modelfile")))) == 1:
            return f"sha256:{files[0]}"
        for model in self._installed():
            if model.get("name") in (self.model, f"{self.model}:latest") and model.get("digest"):
                return f"sha256:{str(model['digest']).removeprefix('sha256:')}"
        return None

    def template(self) -> str:
        shown = self._transport.glance("/api/show", {"model": self.model})
        # It lists the parameters in another order each time.
        return "\n".join(sorted(str(shown.get("modelfile")).splitlines()))

    def tag(self, name: str) -> None:
        response = self._transport.request("/api/copy", {"source": self.model, "destination": name})
        if response.status != 200:
            raise self._fault(response)

    def _installed(self) -> list[dict[str, Any]]:
        models = self._transport.glance("/api/tags").get("models")
        return [m for m in models if isinstance(m, dict)] if isinstance(models, list) else []

    def _fault(self, response: Response) -> RuntimeFault:
        if response.status == 404 and "model" in response.error:
            has = ", ".join(str(model.get("name")) for model in self._installed()[:10]) or "none"
            return RuntimeFault(
                f"Ollama at {self.endpoint} has no model {self.model} (it has: {has}); "
                "pull it, or name another with --model",
                lasting=True,
            )
        fault = self._transport.fault(response)
        fault.lasting |= "does not support" in response.error
        return fault


def _ends_in_a_loop(message: dict[str, Any]) -> bool:
    end = str(message.get("content") or message.get("thinking"))[-2_000:]
    return bool(_LOOP.search(end) or _LOOP.search("".join(end.split())))


def _wire(message: Message, aliases: Aliases) -> dict[str, Any]:
    wire = {"role": message.role, "content": message.content, **message.reasoning}
    if message.calls:
        wire["tool_calls"] = [
            {"function": {"name": aliases.alias(call.name), "arguments": call.arguments}}
            for call in message.calls
        ]
    if message.answers:
        wire["tool_name"] = aliases.alias(message.answers.name)
    return wire
