"""What Ollama strips from a schema before the model sees it.

Of an argument, it keeps `type`, `description`, `enum`, `required`, `properties`, `anyOf`, and
`items` whole. At the top of a schema, it keeps no `anyOf`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.clipping import shown
from floor_suites.plugin.quoting import words

_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_VALUES = (*_FLOORS, "maximum", "exclusiveMaximum", "maxLength", "maxItems", "multipleOf", "const")
_SHAPES = ("$ref", "oneOf", "allOf", "prefixItems")
_SAYS_A_FORM = re.compile(r"(?i)format|e\.g\.|example|such as|\b(iso|rfc)|\bur[il]\b|yyyy")
# Schema generators write the bounds of a machine's integers, which no call comes near.
_NO_REAL_BOUND = 2**31 - 1


def lost(node: Any, about: str, place: str = "") -> Iterator[tuple[str, str]]:
    """Each place, with what it loses. `about` is what the descriptions around the node say."""
    if not isinstance(node, dict):
        return
    about = f"{about} {node.get('description', '')}"
    unsaid = [key for key in node if _is_unsaid(key, node, about, is_top=not place)]
    # Nobody needs telling that a count is not negative, or that a list is not empty.
    if any(key not in _FLOORS or node[key] not in (0, 1) for key in unsaid):
        said = (key if key in _SHAPES else f"{key} {shown(node[key], 40)}" for key in unsaid)
        yield place, " and ".join(said)
    for name, part in (
        node["properties"].items() if isinstance(node.get("properties"), dict) else ()
    ):
        naming = [s for s in re.split(r"(?<=\.)\s|\n", about) if words(name) in words(s)]
        yield from lost(part, " ".join(naming), f"{place}.{name}".removeprefix("."))
    for part in children(node.get("anyOf")) if place else ():
        yield from lost(part, about, place)


def _is_unsaid(key: str, node: dict[str, Any], about: str, is_top: bool) -> bool:
    value = node[key]
    if key in _SHAPES or (key == "anyOf" and is_top):
        return True
    if key in ("pattern", "format"):
        is_text = "string" in (children(node.get("type")) or [node.get("type", "string")])
        return is_text and not (_SAYS_A_FORM.search(about) or _says(about, value))
    if key == "default":
        return bool(value) and "default" not in about.lower() and not _says(about, value)
    is_huge = isinstance(value, int | float) and abs(value) >= _NO_REAL_BOUND
    return key in _VALUES and not is_huge and not _says(about, value)


def _says(about: str, value: Any) -> bool:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    spelt = words(value if isinstance(value, str) else json.dumps(value))
    return f" {spelt} " in f" {words(re.sub(r'(?<=[0-9]),(?=[0-9]{3})', '', about))} "
