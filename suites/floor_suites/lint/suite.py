"""Applies every rule to a plugin, or to a saved list of tools."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from httpx2 import EventSource, Request, Response
from pydantic import BaseModel, BeforeValidator, Field, RootModel

from floor_contract.errors import BadInput
from floor_suites.ending import Ending
from floor_suites.files import Strict, read_data, read_text, validate
from floor_suites.lint.rules import Finding, LintRule, of_listing, of_plugin
from floor_suites.plugin.config import JsonObject, Name
from floor_suites.plugin.opening import open_plugin
from floor_suites.plugin.toolbox import make_offer
from floor_suites.reporting import Outlets
from floor_suites.runtimes import Tool


@dataclass(frozen=True)
class LintSettings:
    config: Path | None = None
    tools: Path | None = None
    runtime: str = "auto"


def _ignored(value: Any) -> Any:
    if isinstance(value, str):
        rule, _, tool = value.partition(":")
        return {"rule": rule.strip(), "tool": tool.strip() or None}
    return value


class _Ignored(Strict):
    rule: LintRule
    tool: Name | None = None


class _Lint(Strict):
    ignore: list[Annotated[_Ignored, BeforeValidator(_ignored)]] = Field(default_factory=list)


class _InConfig(Strict):
    lint: _Lint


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
        findings = list(of_listing(offers, settings.runtime))
    else:
        plugin = open_plugin(settings.config or Path(), outlets)
        own = validate({"lint": plugin.config.lint}, _InConfig, plugin.path).lint
        ignored = {(each.rule, each.tool) for each in own.ignore}
        findings = [
            each
            for each in dict.fromkeys(of_plugin(plugin, settings.runtime))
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
