"""An overlay: changes to the tools' definitions that the model sees, and the server never does."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool

from floor_contract.errors import BadInput
from floor_suites.clipping import clipped
from floor_suites.files import Strict, Words, load
from floor_suites.plugin.toolbox import Offer, Toolbox
from floor_suites.reporting import Tell


class Change(Strict):
    hide: StrictBool = False
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")] | None = None
    description: str | None = None
    examples: list[Words] = Field(default_factory=list)
    arguments: dict[str, str] = Field(default_factory=dict)  # Their descriptions.

    def applied(self, offer: Offer) -> Offer:
        tool = offer.tool
        description = tool.description if self.description is None else self.description
        if self.examples:
            quoted = " ".join(f'"{example}"' for example in self.examples)
            description = f"{description.strip()}\nExample requests: {quoted}".lstrip()
        parameters = tool.parameters
        if self.arguments:
            properties = dict(parameters.get("properties", {}))
            for name in self.arguments.keys() & properties.keys():
                properties[name] = (properties[name] or {}) | {"description": self.arguments[name]}
            parameters = parameters | {"properties": properties}
        name = self.name or tool.name
        return replace(
            offer,
            tool=replace(tool, name=name, description=description, parameters=parameters),
            served_as=None if self.name else offer.served_as,
        )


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
        arguments = offers[name].tool.parameters.get("properties", {})
        problems += [
            f"tools.{name}.arguments.{argument}: the tool has no such argument "
            f"(it has: {', '.join(arguments) or 'none'})"
            for argument in change.arguments
            if argument not in arguments
        ]
        needing = (t for t in box.tests if t.case.source != "starter" and t.needs(name))
        if change.hide and (test := next(needing, None)):
            problems.append(
                f"tools.{name}.hide: only a tool with no cases but starters can be hidden, and "
                f"{test.place} needs this one"
            )
    return problems
