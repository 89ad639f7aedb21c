"""The made-up repos and tools, and what is to become of each tool."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Final, Literal

from msgspec import Struct

from floor_contract.event import Persona

PREFIX: Final = "demo-"
MODEL: Final = "demo-small-3b"
LARGER_MODEL: Final = "demo-large-8b"
FORGED_MODEL: Final = "demo-small-3b-forged"
FORGED_REPO: Final = "demo-helpdesk"
HOST: Final = "demo-desktop"
DAYS: Final = 30

# Each repo, and the thing that its tools handle.
_THINGS = {
    "backups": "snapshot",
    "billing": "invoice",
    "bookmarks": "bookmark",
    "calendar": "meeting",
    "contacts": "contact",
    "deploys": "release",
    "documents": "document",
    "expenses": "receipt",
    "fleet": "vehicle",
    "forms": "form",
    "helpdesk": "ticket",
    "inventory": "item",
    "library": "book",
    "mail": "message",
    "maps": "route",
    "music": "playlist",
    "notes": "note",
    "orders": "order",
    "photos": "album",
    "recipes": "recipe",
    "rooms": "booking",
    "sensors": "alarm",
    "shifts": "shift",
    "surveys": "survey",
    "tasks": "task",
    "travel": "trip",
    "wiki": "page",
}
REPOS: Final = {PREFIX + name: thing for name, thing in _THINGS.items()}
SILENT_REPO: Final = "demo-fleet"
SILENT_DAYS: Final = 18
SWEPT_REPO: Final = "demo-notes"

_VERBS = ("create", "find", "update", "share", "delete", "archive", "export", "tag", "copy", "move")
_HOST_TOOLS = ("clipboard.copy", "window.open", "notice.show")
_HOST_TESTERS = ("demo-mail", "demo-notes", "demo-tasks")

Fate = Literal["sound", "mended", "broken", "regressed", "flaky", "persona-gap", "untested"]

_PLOT: dict[str, Fate] = {
    "invoice.create": "regressed",
    "invoice.update": "regressed",
    "invoice.share": "regressed",
    "meeting.find": "flaky",
    "ticket.update": "persona-gap",
}


class DemoTool(Struct, frozen=True):
    """A mended tool failed until `mended_days_ago`."""

    repo: str
    name: str
    fate: Fate
    persona: Persona = "user"
    host: str | None = None
    mended_days_ago: int = 0


def chance(*key: object) -> float:
    """A number from 0 to 1 that is always the same for one key, so the story is too."""
    return int.from_bytes(sha256(repr(key).encode()).digest()[:6]) / 2**48


def tools_of(repo: str) -> Iterator[DemoTool]:
    for verb in _VERBS[: 6 + int(chance(repo, "size") * 5)]:
        name = f"{REPOS[repo]}.{verb}"
        persona: Persona = "admin" if verb == "delete" else "any" if verb == "export" else "user"
        mended = 4 + int(chance(name, "mended") * (DAYS - 4))
        yield DemoTool(repo, name, _PLOT.get(name) or _fate(name, verb), persona, None, mended)
    if repo in _HOST_TESTERS:
        yield from (DemoTool(repo, name, "sound", host=HOST) for name in _HOST_TOOLS)


def _fate(name: str, verb: str) -> Fate:
    draw = chance(name, "fate")
    if verb in _VERBS[-4:] and draw > 0.68:
        return "untested"
    return "broken" if draw < 0.04 else "mended" if draw < 0.28 else "sound"
