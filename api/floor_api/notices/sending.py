"""Words a message about notices, and hands it to Apprise."""

import logging
from collections.abc import Sequence

from floor_contract.errors import BadInput
from floor_contract.text import printable
from floor_projections.rules.notices import Notice

_MOST_LINES = 30
# Chat services read these as mentions, links and markup, whatever escapes are put round them.
_LOOK_ALIKES = str.maketrans("<>@[]`&", "\u2039\u203a\uff20\uff3b\uff3d\u02cb\uff06")


class Receiver:
    def __init__(self, url: str, number: int) -> None:
        from apprise import Apprise  # It takes long to load.

        for library in ("apprise", "urllib3"):  # Their log lines can quote the URL.
            logging.getLogger(library).setLevel(logging.CRITICAL + 1)
        self.name = f"--notify number {number}"
        self._apprise = Apprise()
        if not self._apprise.add(url):
            raise BadInput(f"{self.name} is no URL that Apprise knows, such as json://HOST/PATH")

    def send(self, opened: Sequence[Notice], closed: Sequence[str]) -> bool:
        """`closed` has the messages that those notices opened with. It blocks."""
        lines = [
            f"Open: {_as_text(each.message)} {'' if each.link[0] == '/' else each.link}".strip()
            for each in opened
        ]
        lines += [f"Closed: {_as_text(message)}" for message in closed]
        if (more := len(lines) - _MOST_LINES) > 0:
            lines[_MOST_LINES:] = [f"And {more} more; the dashboard lists all that are open."]
        counts = {"opened": len(opened), "closed": len(closed)}
        title = "Granite Floor: " + ", ".join(f"{n} {what}" for what, n in counts.items() if n)
        kind = "warning" if opened else "success"
        return bool(self._apprise.notify("\n".join(lines), title, kind, body_format="text"))


def _as_text(message: str) -> str:
    return printable(message).translate(_LOOK_ALIKES)
