"""Renders examples by the model's own chat template, and marks where each one's reply starts."""

from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple

from transformers import AutoTokenizer

from floor_contract.errors import BadInput
from floor_suites.clipping import clipped
from floor_suites.forge.lessons import Row
from floor_suites.forge.ollama_template import go_template

# That a reply is in words shows in its first token. The wording would drown that out.
_WORDING = 0.1
_PROBE: Row = {
    "messages": [
        {"role": "user", "content": "Go."},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [
                {
                    "id": "call00000",
                    "type": "function",
                    "function": {"name": "probe_name", "arguments": {"key": "probe_value"}},
                }
            ],
        },
    ],
    "tools": [
        {
            "type": "function",
            "function": {
                "name": "probe_name",
                "description": "Does it.",
                "parameters": {"type": "object", "properties": {}},
            },
        }
    ],
}


class Example(NamedTuple):
    tokens: list[int]
    reply_at: int
    weight: float = 1  # Of each token of the reply but its first.


class Template:
    """Raises `BadInput` for a model whose template has no place for tools, or for calls."""

    def __init__(self, folder: Path, name: str) -> None:
        self._name = name
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # Its errors share no base class.
            raise BadInput(f"the tokenizer of {name} cannot be read: {_cause(error)}") from None
        prompt, reply = self._halves(_PROBE) if self.tokenizer.chat_template else ("", "")
        if "probe_name" not in prompt or "probe_value" not in reply:
            raise BadInput(
                f"the chat template of {name} has no place for tools and their calls; choose a "
                "model that was made to call tools, such as ibm-granite/granite-4.0-350m"
            )

    def render(self, messages: list[Any], tools: list[Any] | None, is_asking: bool) -> str:
        options = {"tools": tools, "add_generation_prompt": is_asking, "tokenize": False}
        try:
            return str(self.tokenizer.apply_chat_template(messages, **options))
        except Exception as error:  # A template may raise anything.
            raise BadInput(f"the chat template of {self._name} fails: {_cause(error)}") from None

    def for_ollama(self) -> str | None:
        """Ollama adds the first token itself, for a model whose tokenizer does."""
        added = self.tokenizer.decode(self.tokenizer("").input_ids)
        return go_template(lambda *given: self.render(*given).removeprefix(added))

    def example(self, row: Row) -> Example:
        """The two halves are read apart, as a runtime reads the prompt before any reply exists."""
        prompt, reply = self.tokenizer(list(self._halves(row)), add_special_tokens=False).input_ids
        is_a_call = "tool_calls" in row["messages"][-1]
        return Example(prompt + reply, len(prompt), 1 if is_a_call else _WORDING)

    def _halves(self, row: Row) -> tuple[str, str]:
        prompt = self.render(row["messages"][:-1], row["tools"], True)
        whole = self.render(row["messages"], row["tools"], False)
        # Some templates open a reply with more than a finished one has, such as <think>.
        shared = commonprefix([prompt, whole])  # noqa: RUF071
        return shared, whole.removeprefix(shared).rstrip()


def _cause(error: Exception) -> str:
    return clipped(" ".join(str(error).split()), 300)
