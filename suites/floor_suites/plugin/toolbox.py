"""Joins a config with its MCP server: what the model is offered, and what each case expects."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from floor_contract.calls.limits import Unchecked
from floor_contract.calls.names import plain_name
from floor_contract.calls.schema import Schema
from floor_contract.errors import BadInput
from floor_contract.records.catalog import CatalogTool
from floor_suites.plugin.clock import Clock
from floor_suites.plugin.config import Case, Config, Entry, ExpectedCall
from floor_suites.plugin.expectations import obstacle
from floor_suites.plugin.history import as_messages
from floor_suites.plugin.inlining import inline
from floor_suites.plugin.matching import readings
from floor_suites.plugin.schemas import infer, outline
from floor_suites.plugin.times import pinned
from floor_suites.runtimes import Tool


@dataclass(frozen=True, eq=False)
class Offer:
    """A tool as the model is offered it."""

    name: str  # The config's spelling, which results keep though an overlay renames `tool`.
    tool: Tool
    schema: Schema
    # Its schema as its author wrote it. In `tool`, the references are written out.
    written: dict[str, Any]
    # Its arguments in words, for the system prompt; None to leave them out.
    shape: str | None
    # The server's spelling, which a call may use too.
    served_as: str | None = None
    # Why its own schema is of no use. It is then offered with none, as a rival to the others.
    problem: str | None = None
    # Where only its cases say what it takes: its schema, requiring the keys that they all have.
    implied: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Step:
    offer: Offer
    expected: dict[str, Any] | None
    result: Any = None
    also_right: "tuple[Step, ...]" = ()


@dataclass(frozen=True, eq=False)
class BoundCase:
    """A case, with the calls that it expects: one, or a chain, or several in one reply."""

    entry: Entry
    case: Case
    steps: tuple[Step, ...]
    # Where the case stands in its file.
    place: str
    # Why no model could pass it.
    problem: str | None
    clock: Clock = field(default_factory=Clock)
    # The tools that its history calls, under the names that it has for them.
    recalled: dict[str, Offer] = field(default_factory=dict)

    @property
    def is_parallel(self) -> bool:
        return len(self.case.expected_calls) > 1

    @property
    def offers(self) -> dict[str, Offer]:
        """The tools that it must be offered, by name."""
        needed = [*self.recalled.values(), *(step.offer for step in self.steps)]
        return {offer.name: offer for offer in needed}

    def needs(self, tool: str) -> bool:
        return tool in self.offers


@dataclass
class Toolbox:
    offers: list[Offer] = field(default_factory=list)
    tests: list[BoundCase] = field(default_factory=list)
    # The server's tools that the config does not list. A sweep fills its contexts with them.
    spare: list[Offer] = field(default_factory=list)
    catalog: list[str | CatalogTool] = field(default_factory=list)
    instructions: str = ""
    warnings: list[str] = field(default_factory=list)


def served_tools(config: Config, path: Path) -> tuple[list[Tool] | None, str]:
    """The tools of the config's MCP server, or None if it names none, and its instructions."""
    if not (config.mcp_command or config.mcp_endpoint):
        return None, ""
    from floor_suites.plugin import mcp_tools  # The SDK takes a second to import.

    try:
        if config.mcp_command:
            command = [with_variables(word) for word in config.mcp_command]
            return mcp_tools.tools_over_stdio(command, path.parent)
        headers = {"Authorization": config.mcp_auth_header} if config.mcp_auth_header else {}
        tls = {}
        if config.mcp_fetch_init is not None:
            headers, tls = config.mcp_fetch_init.headers, config.mcp_fetch_init.tls
        return mcp_tools.tools_over_http(
            with_variables(config.mcp_endpoint or ""),
            {name: with_variables(value) for name, value in headers.items()},
            {name: with_variables(value) for name, value in tls.items()},
        )
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def with_variables(text: str) -> str:
    """Fills in each `${NAME}` from the environment, so that no secret need be in the file."""

    variables = {"GRANITE_FLOOR_PYTHON": sys.executable, **os.environ}

    def value(found: re.Match[str]) -> str:
        if found[1] not in variables:
            raise BadInput(f"it uses {found[0]}, but the variable {found[1]} is not set")
        return variables[found[1]]

    return re.sub(r"\$\{(\w+)\}", value, text)


def assemble(config: Config, served: Sequence[Tool] | None, instructions: str = "") -> Toolbox:
    """Raises `BadInput` with every tool and chain that does not fit."""
    box, problems = Toolbox(instructions=instructions), []
    server = None if served is None else {tool.name: tool for tool in served}
    offers, calls = [], _expected_calls(config)
    for entry in config.tools:
        try:
            offers.append(
                _offer(entry, config, server, calls.get((entry.tool, entry.target_host), []))
            )
        except ValueError as error:
            problems.append(f"{entry.place}: {entry.tool}: {error}")
    if problems:
        raise BadInput("\n".join(problems))
    # Entries that offer a tool alike share one offer, and so their cases share a context.
    alike: dict[object, Offer] = {}
    offers = [
        alike.setdefault((o.name, entry.target_host, o.shape, repr(o.tool)), o)
        for entry, o in zip(config.tools, offers, strict=True)
    ]
    known: dict[str, Offer] = {}
    for offer in offers:
        known.setdefault(offer.name, offer)
    box.offers = list(known.values())
    taken = {offer.served_as for offer in offers} | known.keys()
    box.spare = [make_offer(tool, tool.name) for tool in served or () if tool.name not in taken]
    for entry, offer in zip(config.tools, offers, strict=True):
        for index, case in enumerate(entry.cases):
            place = f"{entry.place}.cases[{index}]"
            try:
                clock = Clock.at(case.now or config.now, case.timezone or config.timezone)
                steps = _steps(case, offer, box, server, clock)
            except ValueError as error:
                problems.append(f"{place}: {error}")
            else:
                problem, recalled = _problem(case, steps), _recalled(case, offer, box)
                box.tests.append(BoundCase(entry, case, steps, place, problem, clock, recalled))
    if problems:
        raise BadInput("\n".join(problems))
    box.catalog = _catalog(config, offers, served or ())
    box.warnings = list(dict.fromkeys([*box.warnings, *_doubts(config, offers, box)]))
    return box


def make_offer(tool: Tool, served_as: str | None = None) -> Offer:
    written = tool.parameters
    try:
        schema = Schema(written)
    except ValueError as error:
        bare = replace(tool, parameters={})
        return Offer(tool.name, bare, Schema({}), written, None, served_as, str(error))
    shown = inline(schema)
    shape = outline({"properties": {}} | shown)
    return Offer(tool.name, replace(tool, parameters=shown), schema, written, shape, served_as)


def _offer(entry: Entry, config: Config, server: dict[str, Tool] | None, calls: list[Any]) -> Offer:
    same = (entry.tool, entry.target_host)
    entries = [entry, *(each for each in config.tools if (each.tool, each.target_host) == same)]
    description = next((each.description for each in entries if each.description), "")
    served_as = implied = None
    if server is not None and entry.target_host is None:
        listed = server[served_as := _served_name(entry.tool, server)]
        description, parameters = listed.description or description, listed.parameters
    elif written := [each.parameters for each in entries if each.parameters is not None]:
        parameters = written[0]
    else:
        samples = [way for expected in calls for way in readings(expected)]
        parameters = infer(samples or [{}])
        implied = infer(samples or [{}], require=True)
    offer = make_offer(Tool(entry.tool, description, parameters), served_as)
    shape = outline(implied) if implied else offer.shape
    return replace(offer, shape=shape if config.embeds(entry) else None, implied=implied)


def _expected_calls(config: Config) -> dict[tuple[str, str | None], list[dict[str, Any]]]:
    """For each tool, the arguments that any case expects of it."""
    calls: dict[tuple[str, str | None], list[dict[str, Any]]] = {}
    for entry in config.tools:
        for case in entry.cases:
            others = [(o.tool, o.expected_tool_args) for o in case.also_right + case.expected_calls]
            for tool, expected in [(None, case.expected_tool_args), *others]:
                if expected is not None:
                    calls.setdefault((tool or entry.tool, entry.target_host), []).append(expected)
    return calls


def _served_name(name: str, server: dict[str, Tool]) -> str:
    for spelling in (name, name.partition(".")[2]):
        if spelling in server:
            return spelling
    if near := get_close_matches(name, server, 1):
        raise ValueError(f"the MCP server has no such tool; did you mean {near[0]}?")
    raise ValueError(
        f"the MCP server has no such tool (it has: {', '.join(list(server)[:10]) or 'none'}"
        f"{', …' if len(server) > 10 else ''}); if a host provides it, set target_kind: host-tool"
    )


def _steps(
    case: Case, own: Offer, box: Toolbox, server: dict[str, Tool] | None, clock: Clock
) -> tuple[Step, ...]:
    def find(name: str, key: str) -> Offer:
        offers = [own, *box.offers, *box.spare]
        if found := next((offer for offer in offers if offer.name == name), None):
            return found
        if server is None and key != "expected_multiturn":
            raise ValueError(f"{key}: {name} is not under tools; list it there, with cases: []")
        if server is None:
            box.warnings.append(f"{name} is in a chain but not under tools, so it has no schema")
            box.spare.append(make_offer(Tool(name, "", infer([{}]))))
            return box.spare[-1]
        try:
            served_as = _served_name(name, server)
        except ValueError as error:
            raise ValueError(f"{key}: {name}: {error}") from None
        if found := next((offer for offer in offers if offer.served_as == served_as), None):
            return found
        raise ValueError(f"{key}: {name} is both a host's tool and the server's")

    def steps_of(calls: Sequence[ExpectedCall], key: str) -> tuple[Step, ...]:
        return tuple(
            Step(find(call.tool or own.name, key), pinned(call.expected_tool_args, clock))
            for call in calls
        )

    if together := steps_of(case.expected_calls, "expected_calls"):
        if all(step.offer is not own for step in together):
            raise ValueError(f"expected_calls never calls {own.name}, the tool under test; add it")
        return together
    names = case.expected_multiturn or [own.name]
    chain = [find(name, "expected_multiturn") for name in names]
    also_right = steps_of(case.also_right, "also_right")
    if own not in chain:
        raise ValueError(f"expected_multiturn never calls {own.name}, the tool under test; add it")
    if strays := case.tool_results.keys() - {*names, *(offer.name for offer in chain)}:
        raise ValueError(f"tool_results has {min(strays)}, which is not in expected_multiturn")
    checked = max(index for index, offer in enumerate(chain) if offer is own)
    return tuple(
        Step(
            offer,
            pinned(case.expected_tool_args, clock) if index == checked else None,
            case.tool_results.get(name, case.tool_results.get(offer.name, {"ok": True})),
            also_right if index == checked else (),
        )
        for index, (name, offer) in enumerate(zip(names, chain, strict=True))
    )


def _recalled(case: Case, own: Offer, box: Toolbox) -> dict[str, Offer]:
    """A history may name a tool as the config does, as the server does, or as a model sees it."""
    offers, recalled = [own, *box.offers, *box.spare], {}
    for call in (call for turn in as_messages(case.history) for call in turn.calls):
        found = [offer for offer in offers if call.name in (offer.name, offer.served_as)]
        if found := found or [offer for offer in offers if plain_name(offer.name) == call.name]:
            recalled[call.name] = found[0]
        else:
            box.warnings.append(f"{call.name} is in a history, but there is no such tool to offer")
    return recalled


def _problem(case: Case, steps: Sequence[Step]) -> str | None:
    for step in [way for own in steps for way in (own, *own.also_right)]:
        offer, expected = step.offer, step.expected
        if offer.problem:
            return f"the schema of {offer.name} cannot be used: {offer.problem}"
        try:
            exact = case.match_mode == "exact"
            found = None if expected is None else obstacle(offer.schema, expected, exact)
        except Unchecked as error:
            return str(error)
        if found:
            what = "what it expects" if step in steps else f"its also_right call of {offer.name}"
            return f"{what} does not fit the schema ({found})"
    return None


def _catalog(
    config: Config, offers: list[Offer], served: Sequence[Tool]
) -> list[str | CatalogTool]:
    listed = [
        CatalogTool(entry.tool, entry.target_host) if entry.target_host else entry.tool
        for entry in config.tools
    ]
    taken = {offer.served_as for offer in offers}
    return list(dict.fromkeys([*listed, *(t.name for t in served if t.name not in taken)]))


def _doubts(config: Config, offers: list[Offer], box: Toolbox) -> Iterator[str]:
    if (init := config.mcp_fetch_init) is not None:
        if config.mcp_auth_header:
            yield "mcpAuthHeader is ignored, since mcpFetchInit is set"
        if init.tls and (config.mcp_endpoint or "").startswith("http:"):
            yield "the certificates in mcpFetchInit's dispatcher are not used without https"
        if init.dispatcher is not None and not init.tls:
            yield (
                "mcpFetchInit's dispatcher or agent is ignored; only a client certificate is taken "
                "from one, as cert, key and ca in PEM"
            )
    for entry, offer in zip(config.tools, offers, strict=True):
        if entry.description and entry.description.split() != offer.tool.description.split():
            yield f"{offer.name}: the config's description is ignored, since the MCP server has one"
    tested = {step.offer.name for test in box.tests for step in test.steps}
    for offer in [*box.offers, *box.spare]:
        if offer.problem and offer.name not in tested:  # Otherwise it is its cases' error.
            yield f"{offer.name} has a schema that cannot be used: {offer.problem}"
    for offer in box.offers:
        for pattern in offer.schema.unreadable_patterns():
            yield f"{offer.name}: the pattern /{pattern}/ cannot be read, so nothing passes it"
