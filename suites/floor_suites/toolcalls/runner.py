"""Puts the cases to the model, several at once if asked, and yields each result as it comes."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from queue import SimpleQueue

from floor_contract.calls.limits import Unchecked
from floor_contract.calls.names import plain_name
from floor_contract.errors import BadInput
from floor_contract.times import now
from floor_suites.plugin.history import as_messages
from floor_suites.plugin.plan import Context, Job
from floor_suites.repair.replies import Mended
from floor_suites.runtimes import Message, Reply, Runtime, RuntimeFault, SchemaRefused, Tool
from floor_suites.toolcalls.grading import Fault, grade
from floor_suites.toolcalls.repairing import by_rules_alone, mend

WARM_UP_PROMPT = "Hello."
_FAULTS_IN_A_ROW = 3


@dataclass(frozen=True)
class Measured:
    job: Job
    replies: tuple[Reply, ...]  # As they came, those to a retry included.
    fault: Fault | None
    ended_at: int
    turns: tuple[Mended, ...] = ()  # As they were graded.
    passed_raw: bool = True

    @property
    def curable(self) -> bool:
        """Repairs are off, and a rule would have made this failure pass."""
        with suppress(Unchecked):
            if self.fault and not self.job.repair:
                return grade(self.job, by_rules_alone(self.replies, self.job)) == (None, False)
        return False


# A job with its result, or with the server's or the config's error, which is not the model's doing.
Outcome = tuple[Job, Measured | RuntimeFault | BadInput]


def config_errors(jobs: Sequence[Job]) -> dict[Job, BadInput]:
    """The jobs that no model could pass, each with the reason."""
    return {job: _config_error(job, job.test.problem) for job in jobs if job.test.problem}


def run_jobs(
    jobs: Sequence[Job], runtime: Runtime, temperature: float, max_tokens: int, concurrency: int
) -> Iterator[Outcome]:
    """Ends early, leaving jobs unrun, once the server is plainly of no use."""
    pending, taking, stop = iter(jobs), threading.Lock(), threading.Event()
    outcomes: SimpleQueue[Outcome | BaseException | None] = SimpleQueue()
    chat = partial(runtime.chat, temperature=temperature, max_tokens=max_tokens)
    warming = {job.context: threading.Lock() for job in jobs}
    # For each context that is warm, the tools whose schemas the server refuses.
    refused: dict[Context, dict[str, str]] = {}

    def work() -> None:
        faults = 0
        try:
            while not stop.is_set():
                with taking:
                    job = next(pending, None)
                if job is None:
                    break
                try:
                    with warming[job.context]:
                        if job.context not in refused:
                            refused[job.context] = _warm_up(job.context, runtime)
                            for refusal in refused[job.context].values():
                                runtime.warn(f"{refusal}; it is offered without one")
                    outcomes.put((job, converse(job, chat, refused[job.context])))
                    faults = 0
                except Unchecked as error:
                    outcomes.put((job, _config_error(job, str(error))))
                except SchemaRefused as error:  # The server is fine for other tools.
                    outcomes.put((job, RuntimeFault(f"{job.test.entry.tool}: {error}")))
                except RuntimeFault as error:
                    outcomes.put((job, error))
                    faults += 1
                    if error.lasting or faults == _FAULTS_IN_A_ROW:
                        stop.set()
        except BaseException as error:
            outcomes.put(error)
        outcomes.put(None)

    # Daemons, so that Ctrl-C need not wait for a reply that may take minutes.
    working = min(concurrency, len(jobs))
    for _ in range(working):
        threading.Thread(target=work, daemon=True).start()
    try:
        while working:
            outcome = outcomes.get()
            if outcome is None:
                working -= 1
            elif isinstance(outcome, BaseException):
                raise outcome
            else:
                yield outcome
    finally:
        stop.set()


def _config_error(job: Job, problem: str) -> BadInput:
    test = job.test
    return BadInput(
        f"{test.place}: case {test.case.case_id} of {test.entry.tool} cannot pass: {problem}"
    )


def _warm_up(context: Context, runtime: Runtime) -> dict[str, str]:
    """Has the server load the model and read the tools, so that no case is timed for that.

    One schema that the server refuses fails every request, so such tools are found and returned.
    """

    def refusal(tools: Sequence[Tool]) -> SchemaRefused | None:
        try:
            runtime.chat(_opening(context, WARM_UP_PROMPT), tools=tools, max_tokens=1)
        except SchemaRefused as error:
            return error
        except RuntimeFault as error:
            # A server may choke on a reply of one token and still serve the case.
            if error.lasting:
                raise
        return None

    if not refusal(_tools(context, {})):
        return {}
    refused = {
        offer.name: f"the schema of {offer.name} was refused: {error}"
        for offer in context.offers
        if (error := refusal([offer.tool]))
    }
    refusal(_tools(context, refused))
    return refused


def _tools(context: Context, refused: dict[str, str]) -> list[Tool]:
    return [
        replace(offer.tool, parameters={}) if offer.name in refused else offer.tool
        for offer in context.offers
    ]


def converse(job: Job, chat: Callable[..., Reply], refused: dict[str, str]) -> Measured:
    """Puts one case to the model. `chat` is a `Runtime`'s, with the sampling filled in."""
    for step in job.test.steps:
        if step.offer.name in refused:
            raise SchemaRefused(refused[step.offer.name])
    messages = _opening(job.context, job.test.case.prompt, _history(job))
    steps = iter(job.test.steps)
    replies: list[Reply] = []
    raw: list[Reply] = []
    turns: list[Mended] = []

    def ask(more: Sequence[Message] = ()) -> Reply:
        tools = _tools(job.context, refused)
        replies.append(chat([*messages, *more], tools=tools, seed=job.trial or 1))
        return replies[-1]

    while True:
        raw.append(ask())
        turns.append(mend(raw[-1], job, ask) if job.repair else Mended(raw[-1]))
        fault, unfinished = grade(job, [turn.reply for turn in turns])
        if not unfinished:
            is_changed = any(turn.applied for turn in turns)
            passed_raw = grade(job, raw) == (None, False) if is_changed else not fault
            return Measured(job, tuple(replies), fault, now(), tuple(turns), passed_raw)
        messages.append(turns[-1].reply.as_message())
        for call in turns[-1].reply.calls:
            result = next(steps).result
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
            messages.append(Message("tool", text, answers=call))


def converse_or_raise(job: Job, chat: Callable[..., Reply]) -> Measured:
    """For a command that cannot go on without this result."""
    try:
        return converse(job, chat, {})
    except Unchecked as error:
        raise BadInput(f"{job.test.place}: {error}") from None
    except SchemaRefused as error:
        raise RuntimeFault(f"{error}; `granite-floor lint` looks for the schema at fault") from None


def _history(job: Job) -> list[Message]:
    """Its calls name the tools as they are offered, which an overlay may have changed."""
    offered = {offer.name: offer.tool.name for offer in job.context.offers}
    names = {written: offered[offer.name] for written, offer in job.test.recalled.items()}
    return as_messages(job.test.case.history, lambda name: names.get(name) or plain_name(name))


def _opening(context: Context, prompt: str, history: Sequence[Message] = ()) -> list[Message]:
    system = [Message("system", context.system)] if context.system else []
    return [*system, *history, Message("user", prompt)]
