"""The server's settings as flags. A flag outranks its variable."""

import argparse
from typing import Any, TypeVar

from pydantic import ValidationError

from floor_api.settings import VARIABLE_PREFIX, Storage
from floor_contract.errors import BadInput

T = TypeVar("T", bound=Storage)


def add_flags(kind: type[Storage], parser: argparse.ArgumentParser) -> None:
    for name, field in kind.model_fields.items():
        default = f", default {field.default}" if field.default else ""
        options: dict[str, Any] = {"metavar": flag_of(name).rpartition("-")[2].upper()}
        if field.annotation is bool:
            options = {"action": "store_true", "default": None}
        elif field.annotation == list[str]:
            options["action"] = "append"
        text = f"{field.description} ({VARIABLE_PREFIX}{name.upper()}{default})"
        parser.add_argument(flag_of(name), dest=name, help=text, **options)


def from_flags(kind: type[T], args: argparse.Namespace) -> T:
    given = {name: getattr(args, name) for name in kind.model_fields}
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        # The value stays out of the message: it may be a secret.
        first = error.errors()[0]
        name = str(first["loc"][0])
        source = flag_of(name) if given[name] is not None else VARIABLE_PREFIX + name.upper()
        raise BadInput(f"{source}: {first['msg']}") from None


def flag_of(name: str) -> str:
    """A repeatable flag takes one value, so it is singular."""
    repeatable = name in ("tokens", "read_tokens", "cors_origins", "allowed_hosts")
    return "--" + (name[:-1] if repeatable else name).replace("_", "-")
