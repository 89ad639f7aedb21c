"""Finds and reads result files that hold JSON objects: one, an array, or one a line."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from floor_contract.errors import BadInput
from floor_suites.files import read_text

T = TypeVar("T")
Row = dict[str, Any]

_SPACE = re.compile(r"[\s\ufeff]*")


def files_in(paths: Sequence[Path], is_input: Callable[[Path], bool]) -> list[Path]:
    """Each file once. A folder stands for the inputs in it, at any depth."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not (found := inputs_at(path, is_input)):
            raise BadInput(f"{path}: it holds no result file of this format")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def inputs_at(path: Path, is_input: Callable[[Path], bool]) -> list[Path]:
    # macOS leaves "._" twins in archives.
    inside = (file for file in path.rglob("*") if is_input(file) and not file.name.startswith("._"))
    return sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]


def shaped(data: object, shape: type[T], source: object, what: str) -> T:
    try:
        return msgspec.convert(data, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadInput(f"{source}: this is not {what}: {error}") from None


def rows_in(path: Path) -> Iterator[Row]:
    """NaN may be in what Python wrote, and an editor may have spread a row over lines."""
    text, at, decoder = read_text(path), 0, json.JSONDecoder(parse_float=_number)
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            hint = "JSON allows no comment, code fence or trailing comma"
            raise BadInput(f"{path}:{error.lineno}: not valid JSON: {error.msg} ({hint})") from None
        except (RecursionError, ValueError):
            value = None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                line = text.count("\n", 0, space.end()) + 1
                raise BadInput(f"{path}:{line}: each line must be a JSON object")
            yield row


def _number(text: str) -> float:
    """A file that went through a data frame has 400.0 for 400."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
