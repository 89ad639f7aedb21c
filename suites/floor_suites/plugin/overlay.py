"""An overlay: changes to the tools' definitions that the model sees, and the server never does."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictBool

from floor_contract.calls.limits import children
from floor_contract.calls.schema import Node, Schema
from floor_contract.errors import BadInput
from floor_suites.clipping import clipped
from floor_suites.files import Strict, Words, load
from floor_suites.plugin.matching import is_absent, readings
from floor_suites.plugin.schemas import outline
from floor_suites.plugin.toolbox import Offer, Toolbox
from floor_suites.reporting import Tell


class ArgumentChange(Strict):
    description: str | None = None
    hide: StrictBool = False
    required: StrictBool | None = None


def _spelt_out(value: Any) -> Any:
    """Plain text is the argument's description."""
    return value if isinstance(value, dict | ArgumentChange | None) else {"description": value}


class Change(Strict):
    hide: StrictBool = False
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")] | None = None
    description: str | None = None
    examples: list[Words] = Field(default_factory=list)
    arguments: dict[str, Annotated[ArgumentChange, BeforeValidator(_spelt_out)]] = Field(
        default_factory=dict
    )

    def applied(self, offer: Offer) -> Offer:
        tool = offer.tool
        description = tool.description if self.description is None else self.description
        if self.examples:
            quoted = " ".join(f'"{example}"' for example in self.examples)
            description = f"{description.strip()}\nExample requests: {quoted}".lstrip()
        tool = replace(tool, name=self.name or tool.name, description=description)
        offer = replace(offer, tool=tool, served_as=None if self.name else offer.served_as)
        if not self.arguments:
            return offer
        return replace(
            offer,
            tool=replace(tool, parameters=self._shown(tool.parameters)),
            # Calls are held to what it requires, as they will be once the server requires it.
            schema=Schema(self._requiring(offer.written)),
            shape=offer.shape and outline(self._shown(offer.implied or tool.parameters)),
        )

    def _shown(self, schema: Node) -> Node:
        properties = dict(schema.get("properties", {}))
        for name in self.arguments.keys() & properties.keys():
            if (change := self.arguments[name]).hide:
                del properties[name]
            elif change.description is not None:
                properties[name] = (properties[name] or {}) | {"description": change.description}
        return self._requiring(schema) | {"properties": properties}

    def _requiring(self, schema: Node) -> Node:
        own = children(schema.get("required"))
        more = [name for name, each in self.arguments.items() if each.required and name not in own]
        return schema | {"required": [*own, *more]} if more else schema


class Overlay(Strict):
    tools: dict[str, Change]

    def hides(self, name: str) -> bool:
        return name in self.tools and self.tools[name].hide

    def applied(self, offer: Offer) -> Offer:
        return self.tools[offer.name].applied(offer) if offer.name in self.tools else offer


NO_OVERLAY = Overlay(tools={})


def load_overlay(path: Path, box: Toolbox, warn: Tell) -> Overlay:
    """Its entries for the tools that are there, each under the config's spelling."""
    offers = [*box.spare, *box.offers]
    known = {offer.served_as: offer.name for offer in offers} | {o.name: o.name for o in offers}
    entries = load(path, Overlay).tools
    if strays := [name for name in entries if name not in known]:
        near = get_close_matches(strays[0], filter(None, known), 1, 0.85)
        hint = "".join(f"; did you mean {name}?" for name in near)
        names = clipped(", ".join(strays), 300)
        warn(f"{path}: there is no such tool, so its entry is ignored: {names}{hint}")
    overlay = Overlay(tools={known[name]: each for name, each in entries.items() if name in known})
    if problems := misfits(overlay, box):
        raise BadInput("\n".join(f"{path}: {problem}" for problem in problems))
    return overlay


def misfits(overlay: Overlay, box: Toolbox) -> list[str]:
    """Why the overlay cannot be laid over these tools."""
    offers = {offer.name: offer for offer in [*box.spare, *box.offers]}
    shown = [overlay.applied(o).tool.name for o in offers.values() if not overlay.hides(o.name)]
    problems = []
    for name, change in overlay.tools.items():
        if change.name and shown.count(change.name) > 1:
            problems.append(f"tools.{name}.name: another tool is called {change.name} too")
        problems += [
            f"tools.{name}.arguments.{argument}: {problem}"
            for argument, its_change in change.arguments.items()
            if (problem := next(_objections(argument, its_change, offers[name], box), None))
        ]
        needing = (t for t in box.tests if t.case.source != "starter" and t.needs(name))
        if change.hide and (test := next(needing, None)):
            problems.append(
                f"tools.{name}.hide: only a tool with no cases but starters can be hidden, and "
                f"{test.place} needs this one"
            )
    return problems


def _objections(name: str, change: ArgumentChange, offer: Offer, box: Toolbox) -> Iterator[str]:
    arguments = offer.tool.parameters.get("properties", {})
    is_required = name in children(offer.tool.parameters.get("required"))
    if name not in arguments:
        yield f"the tool has no such argument (it has: {', '.join(arguments) or 'none'})"
    if change.hide and (is_required or change.required):
        yield "it is required, and only an optional argument can be hidden"
    if is_required and change.required is False:
        yield "the server requires it, so an overlay cannot make it optional"
    for test in box.tests:
        for step in test.steps:
            if step.offer.name != offer.name or step.expected is None:
                continue
            ways = readings(step.expected)
            if change.hide and all(name in way and not is_absent(way[name]) for way in ways):
                yield f"it cannot be hidden, since {test.place} expects it"
            is_exact = test.case.match_mode == "exact"
            if change.required and all(is_absent(w[name]) if name in w else is_exact for w in ways):
                yield f"it cannot be required, since {test.place} expects a call without it"
