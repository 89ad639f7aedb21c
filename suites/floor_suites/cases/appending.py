"""Adds entries to the cases file, and leaves every character that was there as it is."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml.error import YAMLError

from floor_contract.errors import BadInput
from floor_suites.files import read_text
from floor_suites.files.writing import write_atomically, writing_to
from floor_suites.files.yaml_file import parse_yaml, to_yaml
from floor_suites.reporting import Tell

_HEADER = "# A model wrote the cases marked `source: generated`. Read them, and delete bad ones.\n"


def append(path: Path, entries: list[dict[str, Any]], warn: Tell) -> Path:
    """Gives the file that got them, which is another if this one's layout leaves no room."""
    parse, blank = (json.loads, "[]") if path.suffix == ".json" else (parse_yaml, _HEADER)
    # It may have been edited since it was checked.
    with suppress(BadInput, YAMLError, TypeError, ValueError):
        old = read_text(path) if path.exists() else ""
        old = old if old.strip() else blank
        wanted = (parse(old) or []) + entries
        for text in _layouts(old.removesuffix("\n"), entries):
            if _holds(text, wanted, parse):
                with writing_to(path):
                    write_atomically(path.resolve(), text.removesuffix("\n").encode())
                return path
    spare = path.with_suffix(".new.yaml")
    with writing_to(spare), spare.open("a", encoding="utf-8") as file:
        file.write(to_yaml(entries))
    warn(f"nothing can be added to {path} as it is; move the cases in {spare} there, to use them")
    return spare


def _layouts(old: str, entries: list[dict[str, Any]]) -> Iterator[str]:
    """Below a list of dashes, or inside one of brackets."""
    dash = re.search(r"(?m)^( *)-\s", old)
    yield f"{old}\n{indent(to_yaml(entries), dash[1] if dash else '')}"
    inside, _, after = old.rpartition("]")
    items = ",\n".join(json.dumps(entry, ensure_ascii=False, indent=1) for entry in entries)
    yield from (f"{inside}{comma}\n{items}]{after}" for comma in (",", ""))


def _holds(text: str, data: object, parse: Callable[[str], Any]) -> bool:
    with suppress(YAMLError, ValueError):
        return bool(parse(text) == data)
    return False
