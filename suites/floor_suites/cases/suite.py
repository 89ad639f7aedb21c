"""Tops up each tool's cases in the cases file."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from floor_contract.calls.limits import Unchecked
from floor_contract.errors import BadInput
from floor_contract.proof import CASES_TO_PROVE
from floor_suites.cases.answers import date_keys
from floor_suites.cases.appending import append
from floor_suites.cases.checks import flaw
from floor_suites.cases.drafts import LOOK_ALIKE, RELATIVE_DATE, Draft, Drafter
from floor_suites.cases.languages import Language
from floor_suites.cases.writing import Writer
from floor_suites.ending import Ending
from floor_suites.files.writing import check_outputs
from floor_suites.plugin.clock import Clock
from floor_suites.plugin.config import Case, Entry, cases_files
from floor_suites.plugin.look_alikes import look_alikes, meaning
from floor_suites.plugin.opening import Plugin, open_plugin
from floor_suites.plugin.plan import picks
from floor_suites.plugin.quoting import words
from floor_suites.plugin.times import pinned
from floor_suites.plugin.toolbox import BoundCase, Offer, Step
from floor_suites.plugin.wording import free_texts, is_deprecated
from floor_suites.reporting import Outlets
from floor_suites.runtimes import MAX_TOKENS, Runtime, Tool
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.toolcalls.proof import provable
from floor_suites.toolcalls.runner import converse
from floor_suites.weights.naming import name_of

_DROPS_IN_A_ROW = 10  # After these, the writer is given up on for that kind of case of that tool.


@dataclass(frozen=True)
class CasesSettings:
    writer: str
    config: Path = Path()
    writer_endpoint: str | None = None
    checker: str | None = None
    model: str | None = None
    per_tool: int = CASES_TO_PROVE
    only: Sequence[str] = ()
    seed: int = 0
    language: str | None = None


@dataclass
class ToppedUp:
    """One tool. `lacking` is how many cases that call it were lacking, of whatever kind."""

    entry: Entry
    offer: Offer
    lacking: int
    no_calls_needed: int
    kinds_needed: dict[str, int]
    twins: list[Tool]
    kept: list[dict[str, Any]] = field(default_factory=list)

    @property
    def needed(self) -> int:
        return max(self.lacking, sum(self.kinds_needed.values()))


@dataclass
class WrittenCases:
    file: Path
    tools: list[ToppedUp]
    dropped: Counter[str] = field(default_factory=Counter)


def run(settings: CasesSettings, server: ModelServer, outlets: Outlets) -> Ending[WrittenCases]:
    language = Language(settings.language or "en")
    plugin = open_plugin(settings.config, outlets)
    checker_name, *tested = (
        name and name_of(name).removesuffix(":latest")
        for name in (settings.checker, settings.model, plugin.config.model)
    )
    if checker_name and checker_name in tested:
        raise BadInput(
            f"{settings.checker} is the model under test; as --checker, it would keep only the "
            "cases that flatter it"
        )
    files = cases_files(plugin.path)
    file = next(filter(Path.exists, files), files[0])
    written = WrittenCases(file, list(_wants(plugin, settings, language, outlets)))
    if not (wanting := [tool for tool in written.tools if tool.needed]):
        return Ending(written, True)
    check_outputs([], written.file)
    writer = server.open(settings.writer, outlets.warn, settings.writer_endpoint)
    checker = None
    if settings.checker:
        checker = server.open(settings.checker, outlets.warn, settings.writer_endpoint)
        if (checker.version() or "").startswith("llama.cpp") and (doubt := checker.check_model()):
            raise BadInput(f"the checker could be the model under test: {doubt}")
    prompts = {words(test.case.prompt) for test in plugin.box.tests}

    def objection(tool: ToppedUp, case: dict[str, Any]) -> str | None:
        if words(case["prompt"]) in prompts:
            return "the prompt of another tool"
        if checker and not _agrees(checker, plugin, tool, Case(**case)):
            return "the checker answered otherwise"
        prompts.add(words(case["prompt"]))
        return None

    stopped = None
    try:
        with outlets.progress(writer.model, len(wanting)) as advance:
            for tool in wanting:
                own = [t.case.prompt for t in plugin.box.tests if t.entry.tool == tool.entry.tool]
                random = Random(f"{settings.seed} {len(own)} {tool.entry.tool!a}")
                asked = Writer(writer, tool.offer.tool, random, language)
                drafter = Drafter(tool.offer, tool.twins, bool(plugin.config.now), asked, random)
                tags = [settings.language] if settings.language else []
                written.dropped.update(_top_up(tool, own, drafter, tags, objection))
                advance(1)
    except BaseException as error:
        stopped = error
    if entries := [_as_entry(tool) for tool in wanting if tool.kept]:
        written.file = append(written.file, entries, outlets.warn)
    return Ending(written, bool(entries), stopped)


def _wants(
    plugin: Plugin, settings: CasesSettings, language: Language, outlets: Outlets
) -> Iterator[ToppedUp]:
    offers = [o for o in plugin.box.offers if not settings.only or picks(settings.only, o.name)]
    if not offers:
        which = f"--only {' '.join(settings.only)} matches" if settings.only else "it lists"
        raise BadInput(f"{plugin.path}: {which} no tool")
    jobs = plugin.plan().jobs if plugin.box.tests else []
    pairs = list(look_alikes([offer.tool for offer in plugin.box.offers]))
    for offer in offers:
        if offer.problem or (is_deprecated(offer.tool) and offer.name not in settings.only):
            why = offer.problem or "it calls itself deprecated; name it in --only to insist"
            outlets.warn(f"{offer.name} gets no cases: {why}")
            continue
        entry = next(entry for entry in plugin.config.tools if entry.tool == offer.name)
        own = [job for job in jobs if job.test.entry.tool == offer.name]
        if settings.language:
            own = [job for job in own if settings.language in job.test.case.tags]
        no_calls = settings.per_tool // 4 - sum(job.test.case.expect is not None for job in own)
        twins = [b for pair in pairs for a, b in (pair, pair[::-1]) if a is offer.tool]
        suits = {
            RELATIVE_DATE: date_keys(offer) and language.relative_days(),
            LOOK_ALIKE: twins and all(meaning(offer.tool) - meaning(twin) for twin in twins),
        }
        share = max(settings.per_tool // 5, 1)
        kinds = {
            kind: max(share - provable(job for job in own if kind in job.test.case.tags), 0)
            for kind in suits
            if suits[kind]
        }
        yield ToppedUp(entry, offer, settings.per_tool - provable(own), no_calls, kinds, twins)


def _top_up(
    tool: ToppedUp,
    prompts: list[str],
    drafter: Drafter,
    tags: list[str],
    objection: Callable[[ToppedUp, dict[str, Any]], str | None],
) -> Iterator[str]:
    """Adds to `tool.kept`, and yields the reason for each case that it drops."""

    def add(wanted: int, write: Callable[[], Draft | None], tags: list[str]) -> Iterator[str]:
        drops = 0
        while wanted > 0 and drops < _DROPS_IN_A_ROW:
            why: str | None = "the arguments do not fit"
            if draft := write():
                name = hashlib.sha256(ascii(draft.prompt).encode()).hexdigest()[:8]
                case: dict[str, Any] = {"case_id": f"gen-{name}", "source": "generated"}
                case |= {"prompt": draft.prompt} | draft.keys | ({"tags": [*tags]} if tags else {})
                why = flaw(draft.prompt, draft.wish, tool.offer, prompts)
                # With no text to look for in a prompt, only the writer's other work can vouch.
                is_vouched = tool.kept or free_texts(draft.wish.values, tool.offer.tool.parameters)
                if not (why or is_vouched or drafter.writer.follows_a_request()):
                    why = "the writer ignores what it is asked"
                why = why or objection(tool, case)
            if why:
                drops += 1
                yield why
            else:
                tool.kept.append(case)
                prompts.append(case["prompt"])
                wanted, drops = wanted - 1, 0

    for kind, wanted in tool.kinds_needed.items():
        yield from add(wanted, partial(drafter.calling, kind), [*tags, kind])
    yield from add(tool.lacking - len(tool.kept), partial(drafter.calling, None), tags)
    if tool.kept:  # Junk would pass for a message that asks for nothing.
        yield from add(tool.no_calls_needed, drafter.not_calling, tags)


def _agrees(checker: Runtime, plugin: Plugin, tool: ToppedUp, case: Case) -> bool:
    clock = Clock.at(case.now or plugin.config.now, plugin.config.timezone)
    step = Step(tool.offer, pinned(case.expected_tool_args, clock))
    [job] = plugin.with_only([BoundCase(tool.entry, case, (step,), "", None, clock)]).plan().jobs
    with suppress(Unchecked):
        chat = partial(checker.chat, max_tokens=2 * MAX_TOKENS)
        fault = converse(replace(job, repair=None), chat, {}).fault
        return fault is None or fault.kind in ("prose", "too-slow")
    return False


def _as_entry(tool: ToppedUp) -> dict[str, Any]:
    host = {"target_host": tool.entry.target_host} if tool.entry.target_host else {}
    return {"tool": tool.entry.tool, "persona": tool.entry.persona, **host, "cases": tool.kept}
