"""YAML 1.2 in which a value means what it looks like, and aliases cannot fill the memory."""

import io
import json
import re
from typing import Any

from ruamel.yaml import YAML, AliasEvent, Node, ScalarNode
from ruamel.yaml.composer import Composer
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.emitter import Emitter
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.resolver import VersionedResolver

from floor_suites.clipping import shown
from floor_suites.files.cut_text import is_cut

# A few lines of aliases can stand for billions of values, or of characters.
_MOST_VALUES = 1_000_000
_MOST_CHARACTERS = 16_000_000
_VALUE = _MOST_CHARACTERS // _MOST_VALUES
# The library would make numbers of 01234, 0x1F and 1_000, a date of 2026-05-24, and an error of =.
_STAYS_TEXT = re.compile(r"[-+]?0[\dbox]|.*_|\d{4}-|=")
# A blank line that opens a block of text, and is indented less than that text.
_SHORT_BLANK_LINE = re.compile(r"([:-] +[|>][-+]? *\n)( +)(?=\n(?: *\n)*\2 )")
# Text that a reader of either YAML 1.1 or 1.2 might take for a number or a boolean gets quotes.
_LOOKS_TYPED = re.compile(r"[-+]?\.?\d[\w.+-]*|[1-9]\d*(:[0-5]?\d)+|(?i:yes|no|on|off)")
_COMMENT = re.compile(r"[ \t]+(#.*)")


class CutText(MarkedYAMLError):
    """The YAML is valid, but may not say what its author meant."""


def parse_yaml(text: str, *, as_nodes: bool = False) -> Any:
    """The text's data, or else its nodes, each of which knows its line and its spelling."""
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.Composer, yaml.Constructor = _Resolver, _Composer, _Constructor
    yaml.composer.limit = _MOST_CHARACTERS + _VALUE * len(text)
    yaml.composer.text = _respaced(text)
    return (yaml.compose if as_nodes else yaml.load)(yaml.composer.text)


def to_yaml(data: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Emitter, yaml.default_flow_style, yaml.width = _Emitter, False, 1_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, text)
    return text.getvalue()


class _Emitter(Emitter):
    def choose_scalar_style(self) -> Any:
        """Single quotes where they will do, since a prompt's double quotes then need no escape."""
        self.analysis = self.analyze_scalar(self.event.value)
        self.analysis.allow_double_quoted = False
        looks_typed = self.event.implicit[1] and _LOOKS_TYPED.fullmatch(self.event.value)
        return "'" if looks_typed else super().choose_scalar_style()


def _respaced(text: str) -> str:
    """Removes spacing that the library would refuse, though it can mean nothing."""
    try:
        json.loads(text)
    except ValueError:
        return _SHORT_BLANK_LINE.sub(r"\1", re.sub(r"(?m)\t[ \t]*$", "", text))
    return text.replace("\t", " ")


class _Resolver(VersionedResolver):
    processing_version = (1, 2)  # Even under `%YAML 1.1`, where `no` would be false.

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode:  # The library sees the number in .5e3 only with a digit before it.
            value = "text" if _STAYS_TEXT.match(value) else re.sub(r"^[-+]?\.(?=\d)", "0.", value)
        return super().resolve(kind, value, implicit)


class _Composer(Composer):
    def __init__(self, loader: YAML) -> None:
        super().__init__(loader)
        self.limit = self._size = 0  # The size is of all that was read, with aliases written out.
        self._sizes: dict[Node, int] = {}
        self.text = ""
        self._keys: list[str] = []  # Those that lead to the node being read.

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.parser.peek_event(), self._size
        if not isinstance(event, AliasEvent) and event.anchor in self.anchors:
            raise _error(f"the anchor &{event.anchor} is given twice; rename one", event)
        depth = len(self._keys)
        self._keys += [index.value] if isinstance(index, ScalarNode) else []
        node = super().compose_node(parent, index)
        if isinstance(node, ScalarNode) and not node.style:
            self._refuse_if_cut(node, index if isinstance(index, ScalarNode) else None)
        del self._keys[depth:]
        if not isinstance(event, AliasEvent):
            self._size += _VALUE + len(getattr(event, "value", ""))
            self._sizes[node] = self._size - before
            return node
        if node not in self._sizes:
            raise _error("an alias holds itself", event)
        self._size += self._sizes[node]
        if self._size > self.limit:
            limits = f"{_MOST_VALUES:,} values or {_MOST_CHARACTERS:,} characters"
            raise _error(f"its aliases expand past the limit of {limits}", event)
        return node

    def _refuse_if_cut(self, node: ScalarNode, key: ScalarNode | None) -> None:
        if node.value and not str(node.tag).endswith(":str"):
            return
        # The library's marks for an empty value may lie past the comment.
        end = node.end_mark if node.value or key is None else key.end_mark
        comment = _COMMENT.match(self.text, end.index + (end is not node.end_mark))
        if not comment and key and node.value:  # It may have been wrapped just before the `#`.
            wrapped = re.compile(rf"\n {{{key.start_mark.column + 1},}}(#[^#\s].*)")
            comment = wrapped.match(self.text, end.index)
        if comment and is_cut(self._keys, node.value, comment[1].rstrip()):
            raise CutText(
                problem=f"YAML takes {shown(comment[1], 60)} for a comment, and cuts the text "
                "there; put quotes around the text, with any real comment after them",
                problem_mark=end,
            )

    def compose_mapping_node(self, anchor: Any) -> Any:
        """The library's own check for repeated keys skips a mapping that has a merge key."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if not isinstance(key, ScalarNode):
                advice = "put quotes around a value that starts with {"
                raise _error(f"a key must be plain text; {advice}", key)
            if key.value in seen:
                raise _error(f'the key "{key.value}" is given twice; keep one', key)
            seen.add(key.value)
        return node


class _Constructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (AttributeError, LookupError):  # The library raises these for `!!bool perhaps`.
            raise _error("the value does not fit its tag; leave the tag out", node) from None


def _error(problem: str, at: Any) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=at.start_mark)
