"""What the writer is asked. A small model does far better after a few example turns."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from random import Random
from typing import Any

from floor_suites.cases.languages import Language
from floor_suites.plugin.look_alikes import meaning
from floor_suites.plugin.quoting import texts_in
from floor_suites.plugin.wording import name_words, stems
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


def _wish(tone: str, values: dict[str, Any], translations: Mapping[str, str] = {}) -> str:
    """Left to itself, a small model says only the first of several texts."""
    texts = ", ".join(_json(translations.get(text) or text) for text in texts_in(values))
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


# The examples' answers in German. For a third language, the examples take turns.
_IN_GERMAN = {
    _REQUEST[0]: [
        "Kannst du uns einen Tisch für 4 im Da Gino besorgen?",
        "hey, wie viel Geld hab ich noch?",
        'Druck ein Etikett aus /orders/17.pdf auf hp-2, mit dem Hinweis "Keep dry".',
        "Bitte such in /shops/north die Bestellungen, die zu *.late passen und das Tag eu haben.",
    ],
    _REMARK[0]: [
        "Danke, der Tisch war perfekt. Das ist alles für heute.",
        "Ich finde es beruhigend zu wissen, wie viel Geld ich habe.",
        "Früher haben wir jedes Etikett mit der Hand geschrieben.",
    ],
}
_TRANSLATION: _Task = (
    "You translate a text that belongs to the tool. Answer with the translation alone.",
    [
        (_ORDER, "Into German: not_paid", "unbezahlt"),
        (_LABEL, "Into French: small", "petit"),
        (
            _BOOK,
            "Into German: book table: Reserve a table",
            "Tisch buchen: Einen Tisch reservieren",
        ),
    ],
)


class Writer:
    def __init__(self, runtime: Runtime, tool: Tool, random: Random, language: Language) -> None:
        self._runtime, self._tool, self._random, self.language = runtime, tool, random, language
        self._translations: dict[str, str] = {}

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

    def request(
        self, arguments: dict[str, Any], translations: Mapping[str, str], twin: Tool | None = None
    ) -> str:
        wish = _wish(self._random.choice(_TONES), arguments, translations)
        if twin:
            own = meaning(self._tool) - meaning(twin)
            said = name_words(f"{self._tool.name} {self._tool.description}")
            apart = " ".join([*dict.fromkeys(word for word in said if stems(word) & own)][:6])
            wish = f"It must not sound like: {twin.description}\nMake this clear: {apart}\n{wish}"
        return self._say(_REQUEST, wish)

    def follows_a_request(self) -> bool:
        order = f"K{self._random.randrange(1_000, 10_000)}"
        writer = Writer(self._runtime, _ORDER, self._random, self.language)
        return order in writer.request({"order": order}, {})

    def remark(self) -> str:
        return self._say(_REMARK, self._random.choice(_REMARK[1])[1])

    def translation(self, text: str) -> str:
        """Empty for English. It is asked for by itself, so that a prompt can be held to it."""
        if text not in self._translations and self.language.base != "en":
            given = f"Into {self.language.name}: {text}"
            self._translations[text] = self._ask(_TRANSLATION, given, temperature=0)
        return self._translations.get(text, "")

    def _say(self, task: _Task, given: str) -> str:
        """Asks for a user's message, in the language."""
        if self.language.base == "en":
            return self._ask(task, given)
        instruction, examples = task
        shown = [
            (tool, f"Language: English\n{example}", answer)
            if self.language.base != "de" and at % 2
            else (tool, f"Language: German\n{example}", _IN_GERMAN[instruction][at])
            for at, (tool, example, answer) in enumerate(examples)
        ]
        name = self.language.name
        return self._ask((f"{instruction} Write in {name}.", shown), f"Language: {name}\n{given}")

    def _ask(self, task: _Task, given: str, temperature: float = 0.8) -> str:
        instruction, examples = task
        messages = [Message("system", instruction)]
        for tool, example, answer in examples:
            messages += [Message("user", _about(tool) + example), Message("assistant", answer)]
        messages.append(Message("user", _about(self._tool) + given))
        seed = self._random.randrange(2**31)
        reply = self._runtime.chat(
            messages, temperature=temperature, seed=seed, max_tokens=_MOST_TOKENS
        )
        return "" if reply.cut_off else re.sub(r'\A"([^"]*)"\Z', r"\1", reply.text.strip())


def _about(tool: Tool) -> str:
    return f"Tool: {tool.name}\nIt does this: {tool.description}\n"
