"""What a suite says to a model and what it hears back, whichever server runs the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from floor_contract.errors import BadInput
from floor_suites.runtimes.transport import Transport

SEED = 42
MAX_TOKENS = 1_024
"""The usual room for a reply that is a call."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A call as the model made it. `name` is the tool's own again, not its alias."""

    name: str
    arguments: Any
    id: str = ""
    # The arguments were no JSON, so `arguments` holds their text.
    malformed: bool = False
    # The server left the call in the reply's text, and we read it from there.
    from_text: bool = False
    # What the server wants back with the call. Gemini signs its reasoning there.
    extra_content: Any = None


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    # The call whose result a `tool` message holds.
    answers: ToolCall | None = None
    reasoning: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """`text` is the prose alone: no thinking and no calls. `content` is what the server sent."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    content: str = ""
    thinking: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency_ms: int = 0
    # The reply is not whole: it ended at the token limit, or it is `looped` or `garbled`.
    cut_off: bool = False
    # The server stopped a model that wrote one token over and over.
    looped: bool = False
    # The server's error, where it could not parse what the model wrote.
    garbled: str = ""
    # The server marked `text` as the model's refusal.
    refused: bool = False
    # The prompt did not fit the context, so the model never saw it.
    overflow: bool = False
    # The model wrote a call that the server threw away.
    discarded_call: bool = False
    # The fields in which the server sent the model's reasoning, as it sent them.
    reasoning: dict[str, Any] = field(default_factory=dict)

    def as_message(self) -> Message:
        """The reply as an earlier turn. A thinking model needs its reasoning back to go on."""
        return Message("assistant", self.content, self.calls, reasoning=self.reasoning)


@dataclass(frozen=True)
class Sampling:
    temperature: float
    seed: int
    max_tokens: int | None
    context_size: int | None


class Runtime(ABC):
    """One model on one server."""

    kind: ClassVar[str]  # Its name for --runtime.

    def __init__(self, transport: Transport, model: str, context_size: int | None = None) -> None:
        self.model = model
        self.endpoint = transport.endpoint
        self.is_local = transport.host in ("127.0.0.1", "localhost", "::1")
        self._transport = transport
        self._context_size = context_size
        self.warn: Callable[[str], None] = lambda warning: None

    def chat(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        temperature: float = 0,
        seed: int = SEED,
        max_tokens: int | None = None,
        context_size: int | None = None,
    ) -> Reply:
        """One turn. Only Ollama takes `context_size`; other servers fix theirs when they start."""
        sampling = Sampling(temperature, seed, max_tokens, context_size or self._context_size)
        reply = self._chat(messages, tools, sampling)
        # vLLM reports `tool_calls` as the reason for stopping, even in the middle of one.
        spent_all = max_tokens is not None and reply.completion_tokens == max_tokens
        return replace(reply, cut_off=True) if spent_all else reply

    @abstractmethod
    def _chat(
        self, messages: Sequence[Message], tools: Sequence[Tool], sampling: Sampling
    ) -> Reply: ...

    @abstractmethod
    def version(self) -> str | None:
        """The server with its version, such as `ollama 0.24.0`, if it tells."""

    @abstractmethod
    def weights_digest(self) -> str | None:
        """`sha256:…` of the model's weights, if it can be known."""

    @abstractmethod
    def template(self) -> str:
        """How the server puts a conversation to the weights, as far as it tells."""

    def check_model(self) -> str | None:
        """Raises if the server surely lacks the model; returns a warning if that is in doubt."""
        return None

    def takes_tools(self) -> bool:
        """False if the server says that it would drop them without a word."""
        return True

    def tag(self, name: str) -> None:
        """Gives the model a second name, replacing any model that had it."""
        raise BadInput(f"only Ollama can tag a model, and {self.endpoint} is not Ollama's API")
