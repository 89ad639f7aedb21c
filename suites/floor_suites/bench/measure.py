"""Puts the questions to one model, and then its replies to the judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from floor_contract.records.reports.bench import CATEGORIES, Environment, Served, Unscored
from floor_suites.bench import long_context, rubric
from floor_suites.bench.grade import Grade
from floor_suites.bench.journal import Journal, Request
from floor_suites.bench.kinds import grade_by_code, prompt_of
from floor_suites.bench.long_context import Haystack
from floor_suites.bench.questions import Question, Settings
from floor_suites.bench.sandbox.process import Sandbox
from floor_suites.bench.tasks import RubricTask
from floor_suites.runtimes import Message, Reply, Runtime, RuntimeFault

# How many tasks in a row may end in a server's error before it is asked no more.
_MODEL_PATIENCE, _JUDGE_PATIENCE = 3, 6
# A prompt of fewer words fits any context, whatever a runtime's count says.
_SHORT_PROMPT_WORDS = 1_000
_NOT_RUN = Grade(unscored="not-run")
_OVERFLOWED = Grade(unscored="prompt-overflow", detail="the prompt does not fit the context")
_UNCOUNTED = Grade(unscored="prompt-uncounted", detail="the runtime gives no true count of tokens")

# Takes the effort just dealt with, and whether a model had to be asked for it.
Advance = Callable[[float, bool], None]


@dataclass(frozen=True)
class Judge:
    """`runtime` is the error instead, if the judge's server could not be reached."""

    served: Served
    runtime: Runtime | RuntimeFault


@dataclass
class Measurement:
    """It can be reported at any moment: a question not yet dealt with counts as not run."""

    plan: Sequence[Sequence[Question]]
    settings: Settings
    runtime: Runtime
    judge: Judge | None
    sandbox: Sandbox | None
    journal: Journal
    environment: Environment
    replies: dict[Question, Reply] = field(default_factory=dict)
    grades: dict[Question, Grade] = field(default_factory=dict)
    fault: RuntimeFault | None = None
    _controls: dict[str, Question] = field(default_factory=dict)
    _sized: Haystack | Grade | None = None

    def grade_of(self, question: Question) -> Grade:
        return self.grades.get(question, _NOT_RUN)

    def control_score(self, task_id: str) -> float | None:
        control = self._controls.get(task_id)
        return self.grade_of(control).score if control else None

    @property
    def effort(self) -> float:
        """The work ahead, in short prompts."""
        questions = [question for task in self.plan for question in task]
        rubrics = [task for task in self.plan if self.judge and task[0].group in CATEGORIES]
        judged = sum(len(task) + bool(task[0].task.wrong) for task in rubrics)
        return sum(map(self._effort_of, questions)) + judged

    def run(self, advance: Advance) -> None:
        """The judge comes last, so that one server need not swap models for every reply."""
        self.fault = self._each(self.plan, self._ask, "not-run", _MODEL_PATIENCE, advance)
        if self.judge:
            waiting = [
                [each for each in task if each in self.replies and each not in self.grades]
                for task in self.plan
            ]
            self._each(waiting, self._judge, "judge-error", _JUDGE_PATIENCE, advance)
            controls = [[self._control(task[0])] for task in waiting if self._has_control(task)]
            self._each(controls, self._judge, "judge-error", _JUDGE_PATIENCE, advance)

    def _has_control(self, judged: Sequence[Question]) -> bool:
        return any(each.task.wrong and self.grade_of(each).score for each in judged)

    def _control(self, question: Question) -> Question:
        """The task's known wrong answer, put to the judge as if the model had given it."""
        control = self._controls[question.task.id] = replace(question, variant="control")
        self.replies[control] = Reply(text=question.task.wrong or "")
        return control

    def _each(
        self,
        tasks: Sequence[Sequence[Question]],
        step: Callable[[Question, RuntimeFault | None], bool],
        reason: Unscored,
        patience: int,
        advance: Advance,
    ) -> RuntimeFault | None:
        """After an error, only kept replies are used: for that task, or for all if it lasts."""
        last, in_a_row, given_up = None, 0, None
        for task in filter(None, tasks):
            fault = given_up
            for question in task:
                try:
                    asked = step(question, fault)
                except RuntimeFault as error:
                    self.grades[question] = Grade(unscored=reason, detail=str(error))
                    asked, fault, last = False, error, error
                advance(self._effort_of(question), asked)
            in_a_row = in_a_row + 1 if fault else 0
            if fault and (fault.lasting or in_a_row >= patience):
                given_up = fault
        return last

    def _ask(self, question: Question, fault: RuntimeFault | None) -> bool:
        haystack, context_size = None, None
        if question.group == "long_context":
            sized = self._haystack(fault)
            if isinstance(sized, Grade):
                self.grades[question] = sized
                return False
            haystack, context_size = sized, self._long_context_size
        request = Request(
            role="model",
            by="",
            label=question.label,
            messages=[Message("user", prompt_of(question, self.settings.seed, haystack))],
            temperature=question.temperature,
            seed=question.seed,
            max_tokens=self.settings.max_tokens,
        )
        reply = self.journal.find(request)
        # The user may have given the server more room since a prompt was cut.
        asked = reply is None or _unread(request, reply, haystack) is not None
        if reply is None or asked:
            reply = self._chat(fault or self.runtime, request, context_size)
        grade = _unread(request, reply, haystack) or grade_by_code(
            question, reply.text, self.settings.seed, self.sandbox
        )
        self.replies[question] = reply
        if grade or not self.judge:
            self.grades[question] = grade or Grade(unscored="no-judge")
        return asked

    def _judge(self, question: Question, fault: RuntimeFault | None) -> bool:
        assert self.judge and isinstance(question.task, RubricTask)
        text, served = self.replies[question].text, self.judge.served
        request = Request(
            role="judge",
            by=f"{served.model} {served.weights_digest}",
            label=f"the judge on {question.label}",
            messages=rubric.messages(question.group, question.task, text),
            temperature=rubric.TEMPERATURE,
            seed=question.seed,
            max_tokens=self.settings.max_tokens,
        )

        def read(judgement: Reply) -> Grade:
            if unread := _unread(request, judgement, None):
                return Grade(unscored="judge-error", detail=unread.detail)
            return rubric.grade(judgement, text)

        kept = self.journal.find(request)
        if kept and (grade := read(kept)).score is not None:
            self.grades[question] = grade
            return False
        self.grades[question] = read(self._chat(fault or self.judge.runtime, request, None))
        return True

    def _haystack(self, fault: RuntimeFault | None) -> Haystack | Grade:
        if self._sized is None:
            replies = [self._count(size, fault) for size in long_context.YARDSTICKS]
            short, long = (reply.prompt_tokens or 0 for reply in replies)
            haystack = long_context.haystack_for(self.settings.long_context_tokens, short, long)
            if any(reply.overflow for reply in replies):
                self._sized = _OVERFLOWED
            else:
                self._sized = haystack if short and haystack else _UNCOUNTED
        return self._sized

    def _count(self, paragraphs: int, fault: RuntimeFault | None) -> Reply:
        text = [Message("user", long_context.yardstick(paragraphs))]
        request = Request("yardstick", "", f"{paragraphs} paragraphs", text, 0.0, 0, 1)
        kept = self.journal.find(request)
        # Until a long prompt has been read whole, the kept counts may be those of cut texts.
        wanted, entries = self.settings.long_context_tokens, self.journal.entries.values()
        counts = (each.reply.prompt_tokens or 0 for each in entries if each.request.role == "model")
        if kept and max(counts, default=0) >= wanted:
            return kept
        return self._chat(fault or self.runtime, request, self._long_context_size)

    def _chat(
        self, runtime: Runtime | RuntimeFault, request: Request, context_size: int | None
    ) -> Reply:
        if isinstance(runtime, RuntimeFault):
            raise runtime
        reply = runtime.chat(
            request.messages,
            temperature=request.temperature,
            seed=request.seed,
            max_tokens=request.max_tokens,
            context_size=context_size,
        )
        self.journal.add(request, reply)
        return reply

    @property
    def _long_context_size(self) -> int:
        settings = self.settings
        needed = int(settings.long_context_tokens * 1.1) + settings.max_tokens + 512
        return max(needed, settings.context_size or 0)

    def _effort_of(self, question: Question) -> float:
        # A runtime reads some ten tokens in the time that it writes one, and caches what it read.
        if question.group == "long_context" and question.repetition == 0:
            return max(self.settings.long_context_tokens / 1_000, 1)
        return 1


def _unread(request: Request, reply: Reply, haystack: Haystack | None) -> Grade | None:
    """Why the reply cannot count, if the model may not have been given the whole prompt."""
    if reply.overflow:
        return _OVERFLOWED
    words = sum(len(message.content.split()) for message in request.messages)
    # No tokenizer in use gets by with much less than a token a word.
    least = words * 3 // 4 if words > _SHORT_PROMPT_WORDS else 0
    if haystack:
        least = haystack.least_tokens
    if not reply.prompt_tokens:
        return _UNCOUNTED if haystack else None
    if reply.prompt_tokens < least:
        detail = f"the runtime read {reply.prompt_tokens:,} tokens of at least {least:,}"
        return Grade(unscored="prompt-cut", detail=detail)
    return None
