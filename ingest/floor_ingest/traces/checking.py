"""Is this call well formed? The answer quotes nothing of its arguments."""

import json
import re
from functools import cached_property
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from floor_contract.calls.limits import Unchecked, UnreadablePattern, children
from floor_contract.calls.schema import Schema
from floor_contract.calls.violations import path_of, steps_to_fault
from floor_contract.limits import MAX_NAME
from floor_ingest.traces.conventions import objects_in
from floor_ingest.traces.definitions import document_of, named_in
from floor_ingest.traces.findings import BadSpan, Fault

NOT_JSON = Fault("schema-issue", "invalid-json", "the arguments are not JSON")
UNKNOWN = Fault("hallucination", "unknown-tool", "it called a tool that was not on offer")

_KEPT_CHARACTERS = 4_000_000


class NotShown(Exception):
    """The sender left the arguments out, or the schema that they should fit."""


class Tool:
    def __init__(self, definition: dict[str, Any]) -> None:
        self._definition = definition

    @cached_property
    def _document(self) -> Any:
        return document_of(self._definition)

    @cached_property
    def schema(self) -> Schema | None:
        """None if it is not valid, or past the limits."""
        try:
            return Schema({} if self._document is None else self._document)
        except ValueError:
            return None

    def fault_of(self, arguments: Any) -> Fault | None:
        """Raises `BadSpan`, `NotShown` and `Unchecked`."""
        if (schema := self.schema) is None:
            raise BadSpan("a tool's schema is not valid; `granite-floor lint` says why")
        if arguments is None and _names_in(schema.document):
            raise NotShown
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments.strip() or "{}", parse_constant=int)
            except (ValueError, RecursionError):
                return NOT_JSON
        elif arguments is None:
            arguments = {}
        if not isinstance(arguments, dict):
            return Fault("schema-issue", "schema-violation", "the arguments are not an object")
        if arguments and self._document is None:
            raise NotShown
        try:
            violations = schema.violations(arguments)
        except UnreadablePattern:
            raise BadSpan("a pattern in its tool's schema is not JavaScript's") from None
        except (ValueError, OverflowError):  # An infinite number, too.
            raise Unchecked from None
        if not violations:
            return None
        steps, keyword = steps_to_fault(violations[0]), violations[0].validator
        # Other keys may be a user's data, as in a map by name. A made-up argument is the model's.
        is_made_up = keyword == "additionalProperties" and len(steps) == 1
        named = _names_in(schema.document)
        if not (is_made_up and re.fullmatch("[A-Za-z_]{1,40}", str(steps[0]))):
            steps = [step if isinstance(step, int) or step in named else "*" for step in steps]
        place = path_of(steps)[:MAX_NAME] or None
        rule = f'the schema\'s "{keyword}"' if isinstance(keyword, str) else "the schema"
        detail = f"{place or 'arguments'}: it breaks {rule}"
        return Fault("schema-issue", "schema-violation", detail, place)


class Offer(NamedTuple):
    tools: dict[str, Tool]
    number: int
    size: int


@cached(LRUCache(_KEPT_CHARACTERS, lambda offer: offer.size))
def offer_of(texts: tuple[str, ...]) -> Offer:
    """A host offers the same tools again and again, and reading a schema takes long."""
    found = [named_in(each) for text in texts for each in objects_in(text)]
    tools = {each["name"]: Tool(each) for some in found for each in some}
    return Offer(tools, sum(len(some) or 1 for some in found), sum(map(len, texts)) + 1_000)


def _names_in(node: Any) -> set[str]:
    own = node if isinstance(node, dict) else {}
    keys = own["properties"] if isinstance(own.get("properties"), dict) else ()
    names = {name for name in [*keys, *children(own.get("required"))] if isinstance(name, str)}
    return names.union(*map(_names_in, children(node)))
