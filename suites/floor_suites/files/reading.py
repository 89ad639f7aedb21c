"""Reads a file as text, or as the data that its JSON or YAML holds."""

import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml.error import MarkedYAMLError, YAMLError

from floor_contract.calls.limits import TOO_DEEP
from floor_contract.errors import BadInput
from floor_contract.text import decoded
from floor_suites.clipping import shown
from floor_suites.files.yaml_file import CutText, parse_yaml


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with `\\n` for every kind of line end."""
    try:
        text = "".join(decoded(raw := path.read_bytes()))
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = raw.removesuffix(error.object[error.start :]).count(b"\n") + 1
        raise BadInput(f"{path}:{line}: this is not Unicode text; save it as UTF-8") from None
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff"))


def read_data(path: Path) -> Any:
    """The file's value: JSON if its name ends in `.json`, else YAML."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json" and text.strip():
            data = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            data = parse_yaml(text)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{path}:{error.lineno}: not valid JSON at column {error.colno}: {error.msg} "
            "(JSON allows no comment, code fence or trailing comma)"
        ) from None
    except CutText as error:
        raise BadInput(f"{path}:{error.problem_mark.line + 1}: {error.problem}") from None
    except MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line}: not valid YAML: {error.problem}{_hint(text)}") from None
    except RecursionError:
        raise BadInput(f"{path}: it is {TOO_DEEP}") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise BadInput(f"{path}: {(str(error) or 'not valid YAML').splitlines()[0]}") from None
    if data is None:
        raise BadInput(f"{path}: the file is empty")
    return data


def _hint(text: str) -> str:
    """The usual causes of broken YAML that an editor does not show."""
    causes = {
        r":\xa0|^ *\xa0": "a no-break space; type a plain one",
        r"^ *\t": "a tab; indent with spaces",
        r"^```": "a code fence; remove it",
    }
    for sign, cause in causes.items():
        if found := re.search(sign, text, re.M):
            line = text.count("\n", 0, found.start()) + 1
            return f" (line {line} has {cause})"
    return ""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {shown(key, 80)} is given twice in one object; keep one")
        found[key] = value
    return found
