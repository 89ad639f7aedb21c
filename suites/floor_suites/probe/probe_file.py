"""The probe file. Whatever could go wrong with it is found here, before a model is called."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from floor_contract.errors import BadInput
from floor_suites.files import Name, Strict, Words
from floor_suites.probe import replay
from floor_suites.probe.checks import Checks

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


class Conversation(Strict):
    """One test. `upload` checks the reply to the protocol's text itself."""

    id: Name
    expected: Words
    requires: Words | None = None
    setup: str | None = None
    upload: Checks | None = None
    turns: list[Turn] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        conditional = [turn.when.then for turn in self.turns if turn.when]
        if not any(each and each.can_fail for each in (self.upload, *self.turns, *conditional)):
            raise ValueError(f"{self.id} has no check, so it could never fail; add one to a turn")
        return self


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
        self._check_turns("self_report", self.self_report.setup, [])
        return self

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
