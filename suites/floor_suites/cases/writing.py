"""What the writer is asked. A small model does far better after a few example turns."""

import json
import re
from contextlib import suppress
from random import Random
from typing import Any

from floor_suites.plugin.quoting import texts_in
from floor_suites.runtimes import Message, Runtime, Tool

_MOST_TOKENS = 2_048  # Room for a model that thinks first.
_TONES = (
    "a short order",
    "a question",
    "a polite request",
    "a casual message",
    "one that gives a reason",
    "one that starts with I need",
)
_BOOK = Tool("book_table", "Reserve a table at a restaurant", {})
_LABEL = Tool("print_label", "Print a shipping label for a parcel", {})
_BALANCE = Tool("get_balance", "Show how much money is in the account", {})
_ORDER = Tool("find_orders", "Look up a shop's orders", {})


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _wish(tone: str, values: dict[str, Any]) -> str:
    """Left to itself, a small model says only the first of several texts."""
    texts = ", ".join(map(_json, texts_in(values)))
    return f"Form: {tone}\nValues: {_json(values)}" + (texts and f"\nIt must contain: {texts}")


# Each task is its instruction, and its example turns: a tool, what is given, and the answer.
_Task = tuple[str, list[tuple[Tool, str, str]]]
_VALUES: _Task = (
    "You invent test data. Replace each placeholder with a realistic value. Keep the keys and the "
    "other values. Answer with the JSON alone.",
    [
        (
            _BOOK,
            'Theme: sailing\nJSON: {"restaurant": "<restaurant>", "guests": 4}',
            '{"restaurant": "The Old Anchor", "guests": 4}',
        ),
        (
            _LABEL,
            'Theme: bees\nJSON: {"file": "<file>", "tags": ["<tags>"], "size": "small"}',
            '{"file": "/orders/honey-17.pdf", "tags": ["fragile"], "size": "small"}',
        ),
    ],
)
_REQUEST: _Task = (
    "You write what a user would type to get one thing done. Include every value exactly as it is "
    "given, and no other. Use everyday words, and never the tool's name. Answer with the message "
    "alone.",
    [
        (
            _BOOK,
            _wish("a question", {"restaurant": "Da Gino", "guests": 4}),
            "Can you get us a table for 4 at Da Gino?",
        ),
        (_BALANCE, _wish("a casual message", {}), "hey, how much money have I got left?"),
        (
            _LABEL,
            _wish(
                "a short order", {"file": "/orders/17.pdf", "printer": "hp-2", "note": "Keep dry"}
            ),
            'Print a label from /orders/17.pdf on hp-2, with the note "Keep dry".',
        ),
        (
            _ORDER,
            _wish("a polite request", {"shop": "/shops/north", "filter": "*.late", "tags": ["eu"]}),
            "Please find the orders in /shops/north that match *.late and are tagged eu.",
        ),
    ],
)
_REMARK: _Task = (
    "You write a remark that a user might make about the tool's subject. It asks for nothing. "
    "Answer with the message alone.",
    [
        (_BOOK, "Form: thanks", "Thanks, the table was perfect. That's all for today."),
        (_BALANCE, "Form: an opinion", "I find it calming to know how much money I have."),
        (_LABEL, "Form: a memory", "We used to write every shipping label by hand."),
    ],
)


class Writer:
    def __init__(self, runtime: Runtime, tool: Tool, random: Random) -> None:
        self._runtime, self._tool, self._random = runtime, tool, random

    def values(self, form: dict[str, Any], theme: str) -> Any:
        """Whatever JSON it makes of the form, or None."""
        hints = "".join(
            f"{name}: {part['description']}\n"
            for name, part in self._tool.parameters.get("properties", {}).items()
            if name in form and isinstance(part, dict) and "description" in part
        )
        text = self._ask(_VALUES, f"{hints}Theme: {theme}\nJSON: {_json(form)}")
        with suppress(ValueError, RecursionError):
            return json.loads(text[text.index("{") : text.rindex("}") + 1])
        return None

    def request(self, arguments: dict[str, Any]) -> str:
        return self._ask(_REQUEST, _wish(self._random.choice(_TONES), arguments))

    def follows_a_request(self) -> bool:
        order = f"K{self._random.randrange(1_000, 10_000)}"
        return order in Writer(self._runtime, _ORDER, self._random).request({"order": order})

    def remark(self) -> str:
        return self._ask(_REMARK, self._random.choice(_REMARK[1])[1])

    def _ask(self, task: _Task, given: str) -> str:
        instruction, examples = task
        messages = [Message("system", instruction)]
        for tool, example, answer in examples:
            messages += [Message("user", _about(tool) + example), Message("assistant", answer)]
        messages.append(Message("user", _about(self._tool) + given))
        seed = self._random.randrange(2**31)
        reply = self._runtime.chat(messages, temperature=0.8, seed=seed, max_tokens=_MOST_TOKENS)
        return "" if reply.cut_off else re.sub(r'\A"([^"]*)"\Z', r"\1", reply.text.strip())


def _about(tool: Tool) -> str:
    return f"Tool: {tool.name}\nIt does this: {tool.description}\n"
