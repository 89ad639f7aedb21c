"""Drives one conversation with the model, and grades it turn by turn."""

from collections.abc import Collection
from dataclasses import replace

from floor_contract.records.reports.probe import ProbeTest, ProbeTurn, Result
from floor_contract.text import storable
from floor_suites.probe import replay
from floor_suites.probe.checks import Checks, lines_of, problems
from floor_suites.probe.file_checks import file_problems
from floor_suites.probe.file_system import FileSystem, Misuse
from floor_suites.probe.probe_file import Conversation, ProbeFile, Turn
from floor_suites.runtimes import Message, Reply, Runtime, RuntimeFault, ToolsRefused

_THE_UPLOAD = "(the protocol's text)"
MOST_CALLS = 50  # in one turn
_TOOLS = "a model and a server that can call tools"


class _NoRoom(Exception):
    """What the model read of the files does not fit its context."""


class Dialogue:
    """A fresh conversation under the protocol. `turns` is what the report keeps of it."""

    def __init__(
        self, plan: ProbeFile, spec: str, runtime: Runtime, files: FileSystem | None = None
    ) -> None:
        self._plan = plan
        self._files = files
        self._calls: list[str] = []  # Those of this turn.
        self._said = ""
        self._spec = spec
        self._runtime = runtime
        self._messages = [Message("system", spec)] if plan.spec_as == "system" else []
        self._captures: dict[str, str] = {}
        self.turns: list[ProbeTurn] = []

    def play(self, turns: list[Turn], upload: Checks | None = None) -> tuple[Result, str | None]:
        """Stops at the first turn that goes wrong. A skip comes with what it required."""
        try:
            return self._play(turns, upload)
        except Misuse as misuse:
            self._keep("", [str(misuse)])
            return "FAIL", None
        except _NoRoom:
            self._keep("", [])
            return "SKIP", "a context that also holds the files that the model reads"
        except ToolsRefused:
            return "SKIP", _TOOLS

    def _play(self, turns: list[Turn], upload: Checks | None) -> tuple[Result, str | None]:
        if self._plan.spec_as == "upload":
            reply, cut_off = self.say(self._spec, shown=_THE_UPLOAD)
            if self._keep(reply, list(problems(upload or Checks(), reply, cut_off))):
                return "FAIL", None
        lacked = None
        for turn in turns:
            reply, cut_off = self.say(replay.fill(turn.say, self._captures))
            faults = list(problems(turn, reply, cut_off))
            if self._files:
                faults += file_problems(turn.files, self._files, reply)
            if turn.when and any(problems(turn.when.premise, reply)):
                lacked = lacked or turn.when.required
            elif turn.when:
                faults += problems(turn.when.then, reply, cut_off)
            if turn.capture:
                self._captures[turn.capture] = reply.rstrip()
                if cut_off or not lines_of(reply):
                    faults.append(f"there is no whole reply to capture as {turn.capture}")
            if self._keep(reply, faults):
                return "FAIL", None
        return ("SKIP" if lacked else "PASS"), lacked

    def say(self, text: str, max_tokens: int | None = None, shown: str = "") -> tuple[str, bool]:
        """The reply, with any words beside its calls, and whether it was cut off."""
        self._said, self._calls = shown or text, []
        self._messages.append(Message("user", text))
        if self._files:
            self._files.begin_turn()
        words: list[str] = []
        while (reply := self._next_reply(max_tokens)).calls and self._files:
            words += filter(None, [reply.text.strip()])
            for call in reply.calls:
                if len(self._calls) == MOST_CALLS:
                    raise Misuse(f"the model made over {MOST_CALLS} calls in one turn")
                result, line = self._files.answer(call)
                self._calls.append(line)
                self._messages.append(Message("tool", result, answers=call))
        return "\n".join([*words, reply.text]), reply.cut_off

    def _next_reply(self, max_tokens: int | None) -> Reply:
        reply = self._runtime.chat(
            self._messages,
            tools=self._files.tools if self._files else (),
            max_tokens=max_tokens or self._plan.max_tokens,
            context_size=self._plan.context_size,
        )
        if reply.overflow and self._files and any(each.answers for each in self._messages):
            if self._calls and not self._files.is_mostly_read_once:
                raise Misuse("the model filled its context with writes or repeated calls")
            raise _NoRoom
        if reply.overflow:
            raise RuntimeFault(
                "the conversation does not fit the model's context, so the model never saw it; "
                "give the runtime a larger one (--context-size, for Ollama)",
                lasting=True,
            )
        if self._files and (reply.garbled or reply.discarded_call):
            raise Misuse("the model wrote a call that the server could not read")
        if self._files and reply.calls and reply.cut_off:
            raise Misuse("a call was cut off at max_tokens")
        if any(call.from_text for call in reply.calls):
            raise Misuse(
                "the server left a call in the reply's text, so no host would run it; "
                "check the server's chat template and its tool-call parser"
            )
        self._messages.append((reply if self._files else replace(reply, calls=())).as_message())
        return reply

    def _keep(self, reply: str, faults: list[str]) -> bool:
        """Returns whether the turn failed."""
        turn = ProbeTurn(
            say=storable(self._said),
            reply=storable(reply),
            calls=list(map(storable, self._calls)),
            problems=list(map(storable, faults)),
        )
        self.turns.append(turn)
        return bool(faults)


def run_test(
    test: Conversation, plan: ProbeFile, spec: str, runtime: Runtime, vouched_for: Collection[str]
) -> ProbeTest:
    if test.requires and test.requires not in vouched_for:
        return ProbeTest(id=test.id, expected=test.expected, result="SKIP", required=test.requires)
    files = None
    if test.files is not None and test.stands_for not in vouched_for:
        if not runtime.takes_tools():
            return ProbeTest(id=test.id, expected=test.expected, result="SKIP", required=_TOOLS)
        files = FileSystem(test.files, spec)
    dialogue = Dialogue(plan, spec, runtime, files)
    result, required = dialogue.play([*plan.opening(test.setup), *test.turns], test.upload)
    return ProbeTest(
        id=test.id, expected=test.expected, result=result, required=required, turns=dialogue.turns
    )
