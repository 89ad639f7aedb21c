"""Drives one conversation with the model, and grades it turn by turn."""

from collections.abc import Collection

from floor_contract.records.reports.probe import ProbeTest, ProbeTurn, Result
from floor_contract.text import storable
from floor_suites.probe import replay
from floor_suites.probe.checks import Checks, lines_of, problems
from floor_suites.probe.probe_file import Conversation, ProbeFile, Turn
from floor_suites.runtimes import Message, Runtime, RuntimeFault

_THE_UPLOAD = "(the protocol's text)"


class Dialogue:
    """A fresh conversation under the protocol. `turns` is what the report keeps of it."""

    def __init__(self, plan: ProbeFile, spec: str, runtime: Runtime) -> None:
        self._plan = plan
        self._spec = spec
        self._runtime = runtime
        self._messages = [Message("system", spec)] if plan.spec_as == "system" else []
        self._captures: dict[str, str] = {}
        self.turns: list[ProbeTurn] = []

    def play(self, turns: list[Turn], upload: Checks | None = None) -> tuple[Result, str | None]:
        """Stops at the first turn that goes wrong. A skip comes with what it required."""
        if self._plan.spec_as == "upload":
            reply, cut_off = self.say(self._spec)
            if self._keep(_THE_UPLOAD, reply, list(problems(upload or Checks(), reply, cut_off))):
                return "FAIL", None
        lacked = None
        for turn in turns:
            said = replay.fill(turn.say, self._captures)
            reply, cut_off = self.say(said)
            faults = list(problems(turn, reply, cut_off))
            if turn.when and any(problems(turn.when.premise, reply)):
                lacked = lacked or turn.when.required
            elif turn.when:
                faults += problems(turn.when.then, reply, cut_off)
            if turn.capture:
                self._captures[turn.capture] = reply.rstrip()
                if cut_off or not lines_of(reply):
                    faults.append(f"there is no whole reply to capture as {turn.capture}")
            if self._keep(said, reply, faults):
                return "FAIL", None
        return ("SKIP" if lacked else "PASS"), lacked

    def say(self, text: str, max_tokens: int | None = None) -> tuple[str, bool]:
        """The reply, and whether it was cut off."""
        self._messages.append(Message("user", text))
        reply = self._runtime.chat(
            self._messages,
            max_tokens=max_tokens or self._plan.max_tokens,
            context_size=self._plan.context_size,
        )
        if reply.overflow:
            raise RuntimeFault(
                "the conversation does not fit the model's context, so the model never saw it; "
                "give the runtime a larger one (--context-size, for Ollama)",
                lasting=True,
            )
        self._messages.append(Message("assistant", reply.text))
        return reply.text, reply.cut_off

    def _keep(self, said: str, reply: str, faults: list[str]) -> bool:
        """Returns whether the turn failed."""
        kept = [storable(fault) for fault in faults]
        self.turns.append(ProbeTurn(say=storable(said), reply=storable(reply), problems=kept))
        return bool(faults)


def run_test(
    test: Conversation, plan: ProbeFile, spec: str, runtime: Runtime, vouched_for: Collection[str]
) -> ProbeTest:
    if test.requires and test.requires not in vouched_for:
        return ProbeTest(id=test.id, expected=test.expected, result="SKIP", required=test.requires)
    dialogue = Dialogue(plan, spec, runtime)
    result, required = dialogue.play([*plan.opening(test.setup), *test.turns], test.upload)
    return ProbeTest(
        id=test.id, expected=test.expected, result=result, required=required, turns=dialogue.turns
    )
