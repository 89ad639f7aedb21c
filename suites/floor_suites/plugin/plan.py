"""Decides which tools stand beside each case in the model's context, and in what order all run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from zoneinfo import ZoneInfo

from floor_contract.limits import MAX_NAME
from floor_suites.plugin.config import Config, Policy
from floor_suites.plugin.hashes import prompt_hash
from floor_suites.plugin.overlay import NO_OVERLAY, Overlay
from floor_suites.plugin.quoting import Quotes
from floor_suites.plugin.toolbox import BoundCase, Offer, Toolbox
from floor_suites.repair.settings import RepairSettings
from floor_suites.runtimes.tool_wire import Aliases

_NO_PREFIX = "(none)"
# Its tools, its persona, whether it lists their arguments, and what it says of the time.
_ContextKey = tuple[tuple[Offer, ...], str | None, bool, str | None]


@dataclass(frozen=True)
class Chunk:
    """`id` is None for tools that the policy did not cut."""

    id: str | None
    offers: tuple[Offer, ...]


@dataclass(frozen=True, eq=False)
class Context:
    """All that comes before a case's prompt. Servers cache it, so its cases run back to back."""

    offers: tuple[Offer, ...]
    lead: tuple[str | None, ...]  # The persona, and the server's instructions.
    lists_arguments: bool
    time: str | None

    @cached_property
    def system(self) -> str:
        """The time comes last, so that a server's cache of the rest serves cases at other times."""
        shapes = _shapes(self.offers) if self.lists_arguments else None
        return "\n\n".join(filter(None, [*self.lead, shapes, self.time]))

    @cached_property
    def quotes(self) -> Quotes:
        return Quotes(self.system, [[o.tool.description, o.tool.parameters] for o in self.offers])


@dataclass(frozen=True)
class Job:
    """One result to be measured."""

    test: BoundCase
    context: Context
    chunk: Chunk
    trial: int | None
    latency_limit_ms: float | None
    # Its tool has no rival in the context, though the repo has other tools.
    alone: bool
    repair: RepairSettings | None = field(default=None, compare=False)

    @property
    def now(self) -> datetime | None:
        return self.test.clock.now

    @property
    def timezone(self) -> ZoneInfo | None:
        return self.test.clock.timezone

    @property
    def source(self) -> str | None:
        """A case that a definition quotes gives its answer away, as a starter does."""
        case = self.test.case
        return "starter" if case.prompt in self.context.quotes else case.source


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_plan(
    config: Config,
    box: Toolbox,
    only: Sequence[str] = (),
    repeat: int = 1,
    sweep: Sequence[int] = (),
    overlay: Overlay = NO_OVERLAY,
) -> Plan:
    """Raises `ValueError` if the policy cannot be met, or if nothing is left to run."""
    tests = [t for t in box.tests if not any(map(overlay.hides, t.offers))]
    if not tests:
        raise ValueError("there is no case to run; give a tool a case_id and a prompt")
    if only and not (tests := [t for t in tests if _is_picked(t, only)]):
        raise ValueError(
            f"--only {' '.join(only)} matches no tool and no case_id, nor is it a case's tag:NAME"
        )
    plan = Plan()
    if sweep:
        placed = _swept(tests, _shown([*box.offers, *box.spare], overlay), sweep, plan)
    else:
        # A tool is hidden after the cut, so that no other tool changes its chunk.
        chunks = cut(box.offers, config.policy)
        plan.chunks = [replace(chunk, offers=_shown(chunk.offers, overlay)) for chunk in chunks]
        placed = _chunked(tests, plan.chunks, config.policy.cap if config.policy else None)
    groups: dict[_ContextKey, list[tuple[BoundCase, Chunk]]] = {}
    for test, chunk, offers in placed:
        persona = config.personas.get(test.entry.persona)
        key = (offers, persona, config.embeds(test.entry), test.clock.told())
        groups.setdefault(key, []).append((test, chunk))
    budget = config.policy.latency_budget_ms if config.policy and not sweep else None
    budget = budget or config.default_latency_ms
    for (unchanged, persona, embed, time), members in groups.items():
        offers = tuple(map(overlay.applied, unchanged))
        context = Context(offers, (persona, box.instructions), embed, time)
        alone = len(offers) == 1 < len(box.catalog)
        plan.jobs += [
            Job(
                test,
                context,
                chunk,
                trial,
                test.case.max_latency_ms or budget,
                alone,
                config.repair,
            )
            for trial in (range(1, repeat + 1) if repeat > 1 else [None])
            for test, chunk in members
        ]
    lone = (job.test.entry.tool for job in plan.jobs if job.alone and not sweep)
    plan.warnings += [
        f"{name} is offered alone, though there are other tools; the model has no choice to make, "
        "so a pass proves nothing"
        for name in dict.fromkeys(lone)
    ]
    prompts = Counter((t.entry.tool, t.entry.persona, prompt_hash(t.case)) for t in tests)
    plan.warnings += [
        f"{count} cases of {tool} have the same prompt; towards proof they count as one"
        for (tool, _, _), count in prompts.items()
        if count > 1
    ]
    if not plan.jobs:
        raise ValueError("every case needs more tools than --sweep allows; raise it")
    return plan


def shard_of(jobs: Sequence[Job], number: int, shards: int) -> list[Job]:
    """An even share of the cases, with all their trials. Shards count from 1.

    A tool's cases stay together as far as they can, so that few shards have to warm its context.
    """

    def identity(job: Job) -> tuple[str, ...]:
        entry = job.test.entry
        return entry.tool, entry.target_host or "", entry.persona, job.test.case.case_id

    cases = sorted(set(map(identity, jobs)))
    own = {case for at, case in enumerate(cases) if at * shards // len(cases) == number - 1}
    return [job for job in jobs if identity(job) in own]


def cut(offers: Sequence[Offer], policy: Policy | None) -> list[Chunk]:
    if policy is None or policy.cap is None or len(offers) <= policy.cap:
        return [Chunk(None, tuple(offers))]
    if policy.chunk_by == "flat-batch":
        return _batches("batch", offers, policy.cap)
    groups: dict[str, list[Offer]] = {}
    for offer in offers:
        prefix, dot, _ = offer.name.partition(".")
        groups.setdefault(prefix if prefix and dot else _NO_PREFIX, []).append(offer)
    chunks = []
    for prefix, group in groups.items():
        by_name = sorted(group, key=lambda offer: offer.name)
        if prefix == _NO_PREFIX and len(group) == 1:
            chunks.append(Chunk(group[0].name, tuple(group)))
        elif len(group) <= policy.cap:
            chunks.append(Chunk(prefix, tuple(group)))
        elif prefix == _NO_PREFIX or policy.allow_sub_chunks:
            chunks += _batches(prefix, by_name, policy.cap, evenly=prefix == _NO_PREFIX)
        else:
            raise ValueError(
                f"toolCountPolicy: {len(group)} tools start with {prefix}, but maxToolsPerRun is "
                f"{policy.cap}; raise it, or set allowSubChunking: true"
            )
    return chunks


Placement = tuple[BoundCase, Chunk, tuple[Offer, ...]]


def _shown(offers: Sequence[Offer], overlay: Overlay) -> tuple[Offer, ...]:
    return tuple(offer for offer in offers if not overlay.hides(offer.name))


def _chunked(tests: list[BoundCase], chunks: list[Chunk], cap: int | None) -> Iterator[Placement]:
    homes = {offer.name: chunk for chunk in chunks for offer in chunk.offers}
    for test in tests:
        chunk = homes[test.entry.tool]
        yield test, chunk, _around(test, chunk.offers, cap)


def _swept(
    tests: list[BoundCase], pool: tuple[Offer, ...], sizes: Sequence[int], plan: Plan
) -> Iterator[Placement]:
    positions = {offer.name: position for position, offer in enumerate(pool)}
    if max(sizes) > len(pool):
        plan.warnings.append(f"there are only {len(pool)} tools, so the sweep ends at {len(pool)}")
    for size in sorted({min(size, len(pool)) for size in sizes}):
        fitting = [test for test in tests if len(test.offers) <= size]
        if left_out := len(tests) - len(fitting):
            plan.warnings.append(
                f"with {size} in context, {left_out} of {len(tests)} cases are left out: "
                "they need more tools"
            )
        for test in fitting:
            # Neighbours share a window, and the last window wraps round to be full.
            start = positions[test.entry.tool] // size * size
            window = (pool + pool)[start : start + size]
            yield test, Chunk(None, window), _around(test, window, size)


def _around(test: BoundCase, offers: Sequence[Offer], cap: int | None) -> tuple[Offer, ...]:
    """The offers with all of the test's own among them. Others make room, to keep the cap."""
    needed = test.offers
    context = list(({offer.name: offer for offer in offers} | needed).values())
    for offer in reversed(offers):
        if cap is not None and len(context) > cap and offer.name not in needed:
            context.remove(offer)
    return tuple(context)


def _batches(prefix: str, offers: Sequence[Offer], cap: int, evenly: bool = False) -> list[Chunk]:
    count = -(-len(offers) // cap)
    cuts = [len(offers) * n // count if evenly else cap * n for n in range(count + 1)]
    return [
        Chunk(f"{prefix[: MAX_NAME - 8]}:{number}", tuple(offers[start:end]))
        for number, (start, end) in enumerate(pairwise(cuts))
    ]


def picks(only: Sequence[str], *names: str) -> bool:
    """Whether a pattern fits one of the names, or is all of them: `TOOL::CASE_ID`."""
    fits = (pattern in name or fnmatchcase(name, pattern) for pattern in only for name in names)
    return "::".join(names) in only or any(fits)


def _is_picked(test: BoundCase, only: Sequence[str]) -> bool:
    is_tagged = any(f"tag:{tag}" in only for tag in test.case.tags)
    return is_tagged or picks(only, test.entry.tool, test.case.case_id)


def _shapes(offers: Sequence[Offer]) -> str | None:
    """Shapes are given for all the tools alike: one alone would tell the model which to call."""
    aliases = Aliases([offer.tool for offer in offers])
    shapes = [f"{aliases.alias(o.tool.name)} {o.shape}" for o in offers if o.shape]
    return "\n".join(["The tools take these arguments:", *shapes]) if shapes else None
