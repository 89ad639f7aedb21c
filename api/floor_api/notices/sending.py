"""Words the messages about notices, each within its receiver's limits, for Apprise to send."""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from floor_contract.errors import BadInput
from floor_contract.text import printable
from floor_projections.rules.notices import Notice

_MOST_NAMED = 30
_MOST_MESSAGES = 10  # When there are too many to name them all anyway.
# Chat services read these as mentions, links and markup, whatever escapes are put round them.
_LOOK_ALIKES = str.maketrans("<>@[]`&", "\u2039\u203a\uff20\uff3b\uff3d\u02cb\uff06")

Changes = dict[str, str | None]  # By id: the message of a notice that opened, or None if it closed.


class Message(NamedTuple):
    """Whole notices only, so that each is told by exactly one delivery."""

    lines: list[str]
    changes: Changes

    def joined(self, later: "Message") -> "Message":
        return Message(self.lines + later.lines, self.changes | later.changes)

    @property
    def title(self) -> str:
        closed = list(self.changes.values()).count(None)
        counts = {"opened": len(self.changes) - closed, "closed": closed}
        return "Granite Floor: " + ", ".join(f"{n} {what}" for what, n in counts.items() if n)


class Receiver:
    def __init__(self, url: str, number: int) -> None:
        from apprise import Apprise, OverflowMode  # It takes long to load.

        for library in ("apprise", "urllib3"):  # Their log lines can quote the URL.
            logging.getLogger(library).setLevel(logging.CRITICAL + 1)
        self.name = f"--notify number {number}"
        self._apprise = Apprise()
        if not self._apprise.add(url):
            raise BadInput(f"{self.name} is no URL that Apprise knows, such as json://HOST/PATH")
        # Apprise knows each service's limit, and what its markup adds. But when it splits a message
        # itself, it cannot say which parts arrived. So it only splits in a twin that sends nothing.
        self._twin = Apprise(url)
        self._services: list[Any] = list(self._twin)
        self._parts = 0
        for service in self._services:
            service.overflow_mode, service.send = OverflowMode.SPLIT, self._count_part

    def messages(self, opened: Sequence[Notice], closed: dict[str, str]) -> list[Message]:
        """`closed` has, by id, the messages that those notices opened with. It blocks."""
        changes: Changes = {each.id: each.message for each in opened} | dict.fromkeys(closed)
        news = [(each.id, f"Open: {each.message}", each.link) for each in opened]
        news += [(key, f"Closed: {message}", "") for key, message in closed.items()]
        lines = [self._line(text, link, {k: changes[k]}) for k, text, link in news[:_MOST_NAMED]]
        messages = self._packed(lines)
        if len(news) <= _MOST_NAMED:
            return messages
        named = sum(len(each.lines) for each in messages[: _MOST_MESSAGES - 1])
        rest = {key: changes[key] for key, _, _ in news[named:]}
        more = self._line(f"And {len(rest)} more; the dashboard lists all that are open.", "", rest)
        # The count is in the first message. Were it last, each failure would name 30 others.
        first, *others = self._packed([more, *lines[:named]])
        return [first._replace(lines=first.lines[1:] + more.lines), *others]

    def send(self, message: Message) -> bool:
        """It blocks."""
        kind = "warning" if any(message.changes.values()) else "success"
        body = "\n".join(message.lines)
        return bool(self._apprise.notify(body, message.title, kind, body_format="text"))

    def _line(self, text: str, link: str, changes: Changes) -> Message:
        """One that fits a message alone: without its link if need be, and then its middle."""
        text = printable(text).translate(_LOOK_ALIKES)
        whole = [f"{text} {link}", text] if link and link[0] != "/" else [text]
        for line in whole:
            if self._fits(message := Message([line], changes)):
                return message

        def cut(keep: int) -> Message:
            return Message([f"{text[:keep]}…{text[len(text) - keep :]}"], changes)

        too_many = bisect_left(range(len(text) // 2), True, key=lambda n: not self._fits(cut(n)))
        return cut(max(too_many - 1, 0))

    def _packed(self, lines: list[Message]) -> list[Message]:
        messages: list[Message] = []
        for line in lines:
            if messages and self._fits(longer := messages[-1].joined(line)):
                messages[-1] = longer
            else:
                messages.append(line)
        return messages

    def _fits(self, message: Message) -> bool:
        for service in self._services:  # Apprise drops lines past this limit, and does not split.
            if 0 < service.body_max_line_count < len(message.lines) + (service.title_maxlen <= 0):
                return False
        # Some services count bytes, and some add to the text, as Discord does for `ping`.
        body = "\n".join(message.lines).encode().decode("ascii", "replace")
        body += "x" * (len(body) // 20)
        self._parts = 0
        self._twin.notify(body, message.title, body_format="text")
        return self._parts <= len(self._services)

    def _count_part(self, *_: object, **__: object) -> bool:
        self._parts += 1
        return True
