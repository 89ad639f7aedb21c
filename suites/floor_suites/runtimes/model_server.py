"""The model server that the user named, and how a suite opens a model on it."""

import os
from dataclasses import dataclass

from floor_contract.errors import BadInput
from floor_contract.limits import MAX_NAME
from floor_suites.reporting import Tell
from floor_suites.runtimes import Runtime, connect, find_endpoint
from floor_suites.weights import naming, opening


@dataclass(frozen=True)
class ModelServer:
    endpoint: str | None = None
    runtime: str = "auto"
    api_key: str | None = None
    timeout: float = 300
    context_size: int | None = None
    tell: Tell = lambda line: None  # Of fetching and starting.

    def open(self, model: str | None, warn: Tell, at: str | None = None) -> Runtime:
        """Connects to the model, on this server or on the one `at` another endpoint.

        Weights, as `FILE.gguf` or `hf:OWNER/NAME`, get a server of their own instead.
        """
        if not model:
            raise BadInput("no model is named; give one with --model")
        own = self.endpoint or os.getenv("GRANITE_ENDPOINT") or os.getenv("GRANITE_TEST_ENDPOINT")
        # A server may call its model `x.gguf` too.
        is_ours = not at and (naming.is_weights(model) or (naming.is_gguf(model) and not own))
        if (length := len(naming.name_of(model) if is_ours else model)) > MAX_NAME:
            raise BadInput(f"a model's name has at most {MAX_NAME} characters; got {length}")
        if is_ours:
            return opening.open_weights(model, self.tell, self.context_size, self.timeout)
        runtime = connect(
            model,
            at or own or find_endpoint(),
            # `runtime` and `api_key` describe this server. Another one is not told its key.
            runtime=self.runtime if at in (None, own) else "auto",
            api_key=(self.api_key or os.getenv("GRANITE_API_KEY")) if at in (None, own) else None,
            timeout=self.timeout,
            context_size=self.context_size,
        )
        runtime.warn = warn
        if doubt := runtime.check_model():
            warn(doubt)
        return runtime
