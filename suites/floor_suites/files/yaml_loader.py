"""YAML that means what it looks like.

PyYAML follows version 1.1, in which `no` is false, `010` is 8, `1:30` is 90 and `1e3` is text, and
it lets a repeated key replace the first in silence.
"""

import re
from collections.abc import Hashable
from typing import Any, ClassVar

import yaml

# A few lines of aliases can stand for billions of values, or of characters.
_MOST_VALUES = 1_000_000
_MOST_CHARACTERS = 16_000_000
_VALUE = _MOST_CHARACTERS // _MOST_VALUES
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?((\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))"
    r"|\.(nan|NaN|NAN)",
    "merge": r"<<",
}


class Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [
            (f"tag:yaml.org,2002:{name}", re.compile(rf"(?:{pattern})\Z"))
            for name, pattern in _SCALARS.items()
        ]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._limit = _MOST_CHARACTERS + _VALUE * len(text)
        self._size = 0  # of all that has been read, with each alias written out
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        before = self._size
        mark = event.start_mark
        node = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            self._size += _VALUE + len(getattr(event, "value", ""))
            self._sizes[node] = self._size - before
            return node
        self._size += self._sizes.get(node, 0)
        if node not in self._sizes:
            problem = "an alias holds itself"
        elif self._size > self._limit:
            problem = (
                f"its aliases expand past the limit of {_MOST_VALUES:,} values or "
                f"{_MOST_CHARACTERS:,} characters"
            )
        else:
            return node
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a key must be plain text; put quotes around a value that starts with {"
            elif key.value in seen:
                problem = f'the key "{key.value}" is given twice; keep one'
            else:
                seen.add(key.value)
                continue
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (AttributeError, LookupError):  # How PyYAML meets `!!bool perhaps`.
            problem = "the value does not fit its tag; leave the tag out"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None
