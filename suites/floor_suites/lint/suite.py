"""Applies every rule to a plugin, or to a saved list of tools."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from httpx2 import EventSource, Request, Response
from pydantic import BaseModel, Field, RootModel

from floor_contract.errors import BadInput
from floor_suites.ending import Ending
from floor_suites.files import read_data, read_text, validate
from floor_suites.lint.cases import of_cases
from floor_suites.lint.definitions import of_context, of_each
from floor_suites.lint.finding import Finding, found
from floor_suites.lint.llama_cpp import breaks_runtime
from floor_suites.lint.ollama import dropped_keywords
from floor_suites.plugin.config import USUAL_CAP, JsonObject, LintRule
from floor_suites.plugin.opening import Plugin, open_plugin
from floor_suites.plugin.plan import cut
from floor_suites.plugin.toolbox import Offer, make_offer
from floor_suites.plugin.wording import is_deprecated
from floor_suites.reporting import Outlets
from floor_suites.runtimes import Tool


@dataclass(frozen=True)
class LintSettings:
    config: Path | None = None
    tools: Path | None = None
    runtime: str = "auto"


class _Listed(BaseModel):
    name: str
    description: str | None = None
    parameters: JsonObject = Field(alias="inputSchema")


class _Listing(BaseModel):
    tools: list[_Listed]


def run(settings: LintSettings, outlets: Outlets) -> Ending[list[Finding]]:
    """The findings, errors first, and then in the order of the rules."""
    if settings.tools and settings.config:
        raise BadInput("give a config or --tools, not both")
    if settings.tools:
        offers = [make_offer(tool) for tool in _read_tools(settings.tools)]
        findings = list(_of_offers(offers, settings.runtime))
        findings += of_context([offer.tool for offer in offers], USUAL_CAP)
    else:
        plugin = open_plugin(settings.config or Path(), outlets)
        ignored = {(each.rule, each.tool) for each in plugin.config.lint.ignore}
        findings = [
            each
            for each in dict.fromkeys(_of_plugin(plugin, settings.runtime))
            if not ignored & {(each.rule, None), (each.rule, each.tool)}
        ]
    findings.sort(key=lambda each: (each.severity, get_args(LintRule).index(each.rule)))
    return Ending(findings, all(each.severity != "error" for each in findings))


def _read_tools(path: Path) -> list[Tool]:
    """A `tools/list` answer: its list, the object around that, or the whole JSON-RPC reply."""
    data: Any = _streamed(path) or read_data(path)
    if isinstance(data, list):
        listed = validate(data, RootModel[list[_Listed]], path).root
    elif isinstance(data, dict) and "result" in data:
        listed = validate(data["result"], _Listing, f"{path}: result").tools
    else:
        listed = validate(data, _Listing, path).tools
    if not listed:
        raise BadInput(f"{path}: it lists no tool")
    return [Tool(each.name, each.description or "", each.parameters) for each in listed]


def _streamed(path: Path) -> Any:
    """The reply, if the file is the event stream with which a server answers over HTTP."""
    text = read_text(path) if path.is_file() else ""  # A pipe cannot be read twice.
    if not re.search("^data:", text, re.M):
        return None
    kind = {"Content-Type": "text/event-stream"}
    saved = Response(200, headers=kind, text=f"{text}\n\n", request=Request("POST", "/"))
    try:
        messages = [event.json() for event in EventSource(saved, None) if event.data]
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: an event of this event stream is not JSON: {error}") from None
    if replies := [each for each in messages if isinstance(each, dict) and "result" in each]:
        return replies[-1]
    raise BadInput(f"{path}: no event of this event stream holds a result")


def _of_plugin(plugin: Plugin, runtime: str) -> Iterator[Finding]:
    box, policy = plugin.box, plugin.config.policy
    offers = [*box.offers, *box.spare]
    yield from _of_offers(offers, runtime)
    # Without a chain, a case's context is its tool's chunk.
    jobs = plugin.plan().jobs if box.tests else []
    try:
        contexts = {chunk.offers: None for chunk in cut(box.offers, policy)}
    except ValueError as error:
        raise BadInput(f"{plugin.path}: {error}") from None
    for context in contexts | {job.context.offers: None for job in jobs}:
        yield from of_context([o.tool for o in context], policy.cap if policy else USUAL_CAP)
    yield from of_cases(plugin, jobs, {offer.name for offer in offers if is_deprecated(offer.tool)})


def _of_offers(offers: Sequence[Offer], runtime: str) -> Iterator[Finding]:
    """A host hands on the server's own name and schema, so those are what is judged."""
    served = [replace(offer.tool, name=offer.served_as or offer.name) for offer in offers]
    names = {tool.name: offer.name for tool, offer in zip(served, offers, strict=True)}
    yield from (replace(each, tool=names[each.tool or ""]) for each in of_each(served))
    for offer in offers:
        breaks = [] if runtime == "ollama" else list(breaks_runtime(offer.name, offer.written))
        yield from breaks
        if offer.problem and all(each.severity != "error" for each in breaks):
            message = f"its schema cannot be used: {offer.problem}"
            yield found("breaks-runtime", offer.name, None, message, "correct the schema")
        if runtime != "llama.cpp":
            yield from dropped_keywords(offer.name, offer.tool.description, offer.written)
