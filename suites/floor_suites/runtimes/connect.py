"""Finds the model server, and tells which API it speaks. A new API is a class in `RUNTIMES`."""

from collections.abc import Sequence

from floor_suites.runtimes.chat import Runtime
from floor_suites.runtimes.ollama import OllamaRuntime, is_ollama
from floor_suites.runtimes.openai import OpenAIRuntime
from floor_suites.runtimes.transport import RuntimeFault, Transport

RUNTIMES = {each.kind: each for each in (OpenAIRuntime, OllamaRuntime)}
# Ollama, LM Studio, llama.cpp.
USUAL_ENDPOINTS = ("http://127.0.0.1:11434", "http://127.0.0.1:1234", "http://127.0.0.1:8080")


def connect(
    model: str,
    endpoint: str,
    *,
    runtime: str = "auto",
    api_key: str | None = None,
    timeout: float = 300,
    context_size: int | None = None,
) -> Runtime:
    """`runtime` is `auto`, or a key of `RUNTIMES`."""
    transport = Transport(endpoint, api_key, timeout)
    if runtime == "auto":
        runtime = "ollama" if is_ollama(transport) else "openai"
    return RUNTIMES[runtime](transport, model, context_size)


def find_endpoint(candidates: Sequence[str] = USUAL_ENDPOINTS) -> str:
    """The first of the candidates where something listens."""
    for endpoint in candidates:
        if Transport(endpoint, None, 2).is_listening():
            return endpoint
    raise RuntimeFault(
        f"no model server listens at {', '.join(candidates)}; start Ollama, LM Studio or "
        "llama.cpp, or name a server with --endpoint",
        lasting=True,
    )
