"""A task pack, as its files spell it. A pack is one file, or a folder of them."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from floor_contract.errors import BadInput
from floor_contract.records.reports.bench import CATEGORIES, DIMENSIONS
from floor_suites.bench import json_schema
from floor_suites.files import Strict, Words, load

OUR_PACK = Path(__file__).with_name("pack")
GROUPS = (*CATEGORIES, *DIMENSIONS)


class PackTask(Strict):
    """`reference` and `wrong` are a right reply and a wrong one."""

    id: str
    reference: Words | None = None
    wrong: Words | None = None

    @field_validator("id")
    @classmethod
    def _fits_a_command_line(cls, name: str) -> str:
        plain = name[:1].isalnum() and all(char.isalnum() or char in "._-" for char in name)
        if not plain or len(name) > 100 or name in GROUPS:
            raise ValueError(
                "must be up to 100 letters, digits and ._- that start with a letter or digit, "
                f"and not the name of a category or dimension; got {name!r}"
            )
        return name


class RubricTask(PackTask):
    prompt: Words


class HiddenTest(Strict):
    args: list[JsonValue]
    returns: JsonValue


class CodeTask(PackTask):
    prompt: Words
    function: str
    tests: Annotated[list[HiddenTest], Field(min_length=1)]

    @field_validator("function")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not name.isidentifier():
            raise ValueError(f"must be the function's bare name, such as total; got {name!r}")
        return name


class PerturbationTask(PackTask):
    wordings: Annotated[list[Words], Field(min_length=2, max_length=2)]
    answer: Words
    rivals: list[Words] = Field(default_factory=list)

    @field_validator("answer", mode="before")
    @classmethod
    def _number_as_text(cls, answer: object) -> object:
        return str(answer) if type(answer) in (int, float) else answer

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.wordings[0] == self.wordings[1]:
            raise ValueError("its two wordings are the same; reword one")
        if any(
            rival.strip().lower() in re.findall(r"\w+", self.answer.lower())
            for rival in self.rivals
        ):
            raise ValueError("its answer holds one of its rivals, so no reply could be right")
        return self


class ExtractionTask(PackTask):
    text: Words
    shape: dict[str, Any] = Field(alias="schema")

    @field_validator("shape")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        json_schema.check(schema)
        return schema


class RetrievalTask(PackTask):
    fact: Words
    question: Words

    @model_validator(mode="after")
    def _hides_a_number(self) -> Self:
        if "{number}" not in self.fact:
            raise ValueError("its fact needs {number}, which stands for the number to be found")
        if self.reference or self.wrong:
            raise ValueError(
                "it takes no reference or wrong reply, as each seed has its own number"
            )
        return self


class _PackFile(Strict):
    name: Words | None = None
    references: Words | None = None
    reasoning: list[RubricTask] = Field(default_factory=list)
    code: list[RubricTask] = Field(default_factory=list)
    vulnerability: list[RubricTask] = Field(default_factory=list)
    summarization: list[RubricTask] = Field(default_factory=list)
    classification: list[RubricTask] = Field(default_factory=list)
    creative: list[RubricTask] = Field(default_factory=list)
    factual: list[RubricTask] = Field(default_factory=list)
    instructions: list[RubricTask] = Field(default_factory=list)
    pass_at_1: list[CodeTask] = Field(default_factory=list)
    perturbation: list[PerturbationTask] = Field(default_factory=list)
    json_schema: list[ExtractionTask] = Field(default_factory=list)
    long_context: list[RetrievalTask] = Field(default_factory=list)


@dataclass(frozen=True)
class Pack:
    """`references` says who wrote the reference answers. `sources` gives each task's file."""

    path: Path
    name: str
    references: str | None
    groups: dict[str, list[PackTask]]
    sources: dict[str, Path]

    @property
    def hash(self) -> str:
        """Of the tasks, not the bytes: comments, layout and encoding change nothing."""
        tasks = {
            group: [task.model_dump(by_alias=True, exclude_defaults=True) for task in members]
            for group, members in self.groups.items()
            if members
        }
        return f"sha256:{hashlib.sha256(json.dumps(tasks).encode()).hexdigest()}"


def load_pack(path: Path) -> Pack:
    paths = [path]
    if path.is_dir():
        paths = sorted(
            file for file in path.glob("[!.]*") if file.suffix.lower() in (".yaml", ".yml", ".json")
        )
    files = {each: load(each, _PackFile) for each in paths}
    groups: dict[str, list[PackTask]] = {group: [] for group in GROUPS}
    sources: dict[str, Path] = {}
    for source, file in files.items():
        for group, members in groups.items():
            for index, task in enumerate(getattr(file, group)):
                if task.id in sources:
                    raise BadInput(
                        f"{source}: {group}[{index}]: the id {task.id} is already used in "
                        f"{sources[task.id]}; give each task its own"
                    )
                sources[task.id] = source
                members.append(task)
    if not sources:
        raise BadInput(f"{path}: there is no task; list some under one of {', '.join(GROUPS)}")
    name = next((file.name for file in files.values() if file.name), path.resolve().stem)
    references = next((file.references for file in files.values() if file.references), None)
    return Pack(path, name, references, groups, sources)
