"""The probe file. Whatever could go wrong with it is found here, before a model is called."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from pydantic import Field, model_validator

from floor_contract.errors import BadInput
from floor_suites.files import Name, Strict, Words
from floor_suites.probe import replay
from floor_suites.probe.checks import Checks
from floor_suites.probe.file_checks import FileChecks, glob_of
from floor_suites.probe.file_system import WORKING_FOLDER, Entry, FileSystem, resolved

PACKS = {path.stem: path for path in sorted(Path(__file__).with_name("packs").glob("*.yaml"))}


class Condition(Strict):
    """Checks that apply only if the model chose to write something. If not, the test skips."""

    required: Words
    premise: Checks = Field(alias="if")
    then: Checks


class Turn(Checks):
    say: str
    capture: str | None = Field(default=None, pattern=f"^{replay.NAME}$")
    when: Condition | None = None
    files: dict[Words, FileChecks] = Field(default_factory=dict)


class Conversation(Strict):
    """One test. `upload` checks the reply to the protocol's text itself.

    `stands_for` is the real host that `files` imitate. A user who vouches for it is lent none.
    """

    id: Name
    expected: Words
    requires: Words | None = None
    files: dict[Words, Entry] | None = None
    stands_for: Words | None = None
    setup: str | None = None
    upload: Checks | None = None
    turns: list[Turn] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        conditional = [turn.when.then for turn in self.turns if turn.when]
        on_files = not self.stands_for and any(turn.files for turn in self.turns)
        on_replies = (each and each.can_fail for each in (self.upload, *self.turns, *conditional))
        if not (on_files or any(on_replies)):
            raise ValueError(f"{self.id} has no check, so it could never fail; add one to a turn")
        return self

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        paths = Counter(map(resolved, self.files or ()))
        above = {
            str(each) for p in (*paths, f"{WORKING_FOLDER}/x") for each in PurePosixPath(p).parents
        }
        for name, entry in (self.files or {}).items():
            _check_text(f"{self.id}: {name}", entry.text)
            if paths[path := resolved(name)] > 1:
                raise ValueError(f"{self.id}: `files` names {path} twice")
            if name.endswith("/") and entry.text:
                raise ValueError(f"{self.id}: {name} is a folder, so it cannot have a text")
            if not name.endswith("/") and path in above:
                raise ValueError(f"{self.id}: {name} is a folder, so end it with a slash")
        if self.stands_for and self.files is None:
            raise ValueError(f"{self.id}: `stands_for` needs `files`")
        return self


def _check_text(where: str, text: str) -> None:
    try:
        replay.check(text, {"spec"})
    except ValueError as error:
        raise ValueError(
            f"{where}: a file's text can use only the capture `spec`: {error}"
        ) from None


class SelfTest(Strict):
    """How to ask the model for its own test lines, if the protocol has a command for that."""

    setup: str | None = None
    say: Words | None = None


class ProbeFile(Strict):
    name: Name
    model: Name | None = None
    spec: Words | None = None
    spec_as: Literal["system", "upload"] = "system"
    max_tokens: int = Field(default=2_048, ge=1)
    context_size: int | None = Field(default=None, ge=1)
    self_report: SelfTest = SelfTest()
    setups: dict[str, list[Turn]] = Field(default_factory=dict)
    tests: list[Conversation] = Field(min_length=1)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for test_id, count in Counter(test.id for test in self.tests).items():
            if count > 1:
                raise ValueError(f"{count} tests have the id {test_id}; give each its own")
        for test in self.tests:
            if test.upload and self.spec_as != "upload":
                raise ValueError(f"{test.id}: `upload` needs `spec_as: upload`")
            self._check_turns(test.id, test.setup, test.turns)
            self._check_files(test)
        self._check_turns("self_report", self.self_report.setup, [])
        return self

    def _check_files(self, test: Conversation) -> None:
        tree = FileSystem(test.files or {}, "any text")
        for turn in [*self.opening(test.setup), *test.turns]:
            for path, checks in turn.files.items():
                _check_text(f"{test.id}: {path}", checks.text or "")
                if test.files is None:
                    raise ValueError(f"{test.id}: a check on {path} needs the test's `files`")
                if not tree.could_hold(glob_of(path)):
                    raise ValueError(f"{test.id}: {path} is outside the tree of the test's `files`")

    def _check_turns(self, where: str, setup: str | None, turns: list[Turn]) -> None:
        if setup is not None and setup not in self.setups:
            known = ", ".join(self.setups) or "none"
            raise ValueError(f'{where}: there is no setup "{setup}"; `setups` has {known}')
        captured: set[str] = set()
        for turn in [*self.opening(setup), *turns]:
            try:
                replay.check(turn.say, captured)
            except ValueError as error:
                raise ValueError(f"{where}: {error}") from None
            captured.update(filter(None, [turn.capture]))

    def opening(self, setup: str | None) -> list[Turn]:
        return [] if setup is None else self.setups[setup]

    def only(self, ids: Collection[str]) -> list[Conversation]:
        """Those tests in the file's order, or all if none is named."""
        known = [test.id for test in self.tests]
        if unknown := [test_id for test_id in ids if test_id not in known]:
            raise BadInput(f"{self.name} has no test {unknown[0]}; it has {', '.join(known)}")
        return [test for test in self.tests if test.id in ids or not ids]
