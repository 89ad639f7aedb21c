"""Checks a file's data against a model, and words each error with its place and a fix."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import YAMLError

from floor_contract.errors import BadInput
from floor_contract.limits import MAX_NAME
from floor_suites.clipping import shown
from floor_suites.files.reading import read_data, read_text
from floor_suites.files.yaml_file import parse_yaml

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[int | str, ...]

_MOST_ERRORS = 10
_shown = partial(shown, room=80)


class Strict(BaseModel):
    """The base of a file's models. It refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"{_shown(pattern)} is no regular expression: {error}") from None
    return pattern


Words = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[Words, Field(max_length=MAX_NAME)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiles)]


def load(path: Path, model: type[Model]) -> Model:
    """The file as a model."""
    return validate(read_data(path), model, path)


def validate(data: Any, model: type[Model], source: Path | str) -> Model:
    """The data as a model. Errors name `source`, and the line too if it is the data's file."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        errors = error.errors()
    tree = _tree(source)
    if _respell(data, errors, tree):
        return validate(data, model, source)
    # A misspelt key is also a missing one, and its own message is the one that helps.
    errors.sort(key=lambda error: error["type"] != "extra_forbidden")
    lines = list(dict.fromkeys(_explain(error, data, model, source, tree) for error in errors))
    if len(lines) > _MOST_ERRORS:
        lines[_MOST_ERRORS:] = [f"{source}: and {len(lines) - _MOST_ERRORS} more errors"]
    raise BadInput("\n".join(lines))


def _tree(source: Path | str) -> Any:
    """Where each value stands in the file. It is read only when there is an error to place."""
    if not isinstance(source, Path) or source.suffix.lower() not in (".json", ".yaml", ".yml"):
        return None
    try:
        return parse_yaml(read_text(source), as_nodes=True)
    except (BadInput, YAMLError, RecursionError):
        return None


def _place(location: Place, data: Any) -> Place:
    """The steps that exist in the data. Pydantic puts the names of union members among them."""
    place: list[int | str] = []
    for step in location:
        if (isinstance(data, dict) and step in data) or (
            isinstance(data, list) and isinstance(step, int) and step < len(data)
        ):
            data = data[step]  # type: ignore[index]
            place.append(step)
    return tuple(place)


def _node_at(node: Node | None, place: Place) -> Node | None:
    for step in place:
        if isinstance(node, MappingNode):
            node = next((value for key, value in node.value if key.value == str(step)), None)
        elif isinstance(node, SequenceNode):
            node = dict(enumerate(node.value)).get(step)  # type: ignore[arg-type]
        else:
            return None
    return node


def _respell(data: Any, errors: list[ErrorDetails], tree: Node | None) -> bool:
    """Where text is wanted, a bare `42` or `1.10` is that text. Returns whether there was any."""
    changed = False
    for error in errors:
        if error["type"] == "string_type" and isinstance(error["input"], int | float):
            place = _place(error["loc"], data)
            node = _node_at(tree, place)
            if place and isinstance(node, ScalarNode):
                parent = data
                for step in place[:-1]:
                    parent = parent[step]
                if parent[place[-1]] is error["input"]:
                    parent[place[-1]] = node.value
                    changed = True
    return changed


def _explain(
    error: ErrorDetails, data: Any, model: type[BaseModel], source: object, tree: Any
) -> str:
    location, context = error["loc"], error.get("ctx", {})
    place = _place(location, data)
    node = _node_at(tree, place)
    match error["type"]:
        case "extra_forbidden":
            place, key = place[:-1], str(location[-1])
            problem = f"unknown key {_shown(key)}; {_nearest(key, _keys(model, location[:-1]))}"
        case "missing":
            problem = f"the key {_shown(location[-1])} is missing"
        case "union_tag_not_found":
            problem = f"the key {context['discriminator']} is missing"
        case "union_tag_invalid":
            problem = (
                f"{context['discriminator']} must be one of {context['expected_tags']}; "
                f"got {_shown(context['tag'])}"
            )
        case "value_error":
            problem = str(context["error"])
        case "model_type" | "model_attributes_type" | "dict_type":
            problem = f"must be a mapping of keys to values; got {_shown(error['input'])}"
        case _:
            wanted = re.sub(r"^\w+ should", "must", error["msg"]).replace(" after validation", "")
            problem = f"{wanted}; got {_shown(error['input'])}"
    line = f":{node.start_mark.line + 1}" if node else ""
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return ": ".join(filter(None, [f"{source}{line}", steps.removeprefix("."), problem]))


def _keys(model: type[BaseModel], location: Place) -> list[str]:
    """The keys that are valid at this location."""
    models = [model]
    for step in location:
        fields = [
            field
            for each in models
            for name, field in each.model_fields.items()
            if step in (name, field.alias) or (name == "root" and each.__pydantic_root_model__)
        ]
        members = [
            each
            for each in models
            if step == each.__name__
            or any(step in get_args(field.annotation) for field in each.model_fields.values())
        ]
        inner = [found for field in fields for found in _models_in(field.annotation)]
        models = inner or members or models
    return [field.alias or name for each in models for name, field in each.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _nearest(key: str, valid: Sequence[str]) -> str:
    if near := get_close_matches(key, valid, 1) or get_close_matches(key.lower(), valid, 1):
        return f"did you mean {_shown(near[0])}?"
    return f"the valid keys are {', '.join(dict.fromkeys(valid))}"
