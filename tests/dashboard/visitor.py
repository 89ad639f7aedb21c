"""Someone reading the dashboard in a browser."""

import csv
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from floor_contract.times import DAY, format_time, now
from tests.support.events import event

PHONE = {"viewport": {"width": 375, "height": 740}}
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}

_CLICK_A_LINK = """href => {
    const link = document.body.appendChild(Object.assign(document.createElement("a"), {href}));
    link.click();
    link.remove();
}"""
_UNTIL_DRAWN = """() => new Promise((resolve, reject) => {
    const look = () => document.querySelector("main:not([aria-busy]) h1") && resolve();
    new MutationObserver(look).observe(document.querySelector("main"), {attributes: true});
    setTimeout(() => reject(new Error("the page was never drawn")), 60000);
    look();
})"""


def recent(days_ago=0, **fields):
    """An event that the milestone does not take for stale."""
    return event(timestamp=format_time(now() - int(days_ago * DAY)), **fields)


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.troubles = []
        self._allows_failed_requests = False
        page.on("console", self._note_console)
        page.on("pageerror", lambda error: self.troubles.append(str(error)))
        page.on("dialog", lambda dialog: self.troubles.append(f"a dialog: {dialog.message}"))
        page.on("request", self._note_request)

    def _note_console(self, message):
        excused = self._allows_failed_requests and "Failed to load resource" in message.text
        if message.type in ("error", "warning") and not excused:
            self.troubles.append(f"{message.text} ({message.location['url']})")

    def _note_request(self, request):
        if not request.url.startswith((self.url, f"blob:{self.url}")):
            self.troubles.append(f"a request to {request.url}")

    def allow_failed_requests(self):
        """Chromium logs each refused request as an error, even one that the page handles."""
        self._allows_failed_requests = True
        return self

    def open(self, page=None, **params):
        query = urlencode(({"page": page} if page else {}) | params)
        return self.go(f"?{query}")

    def go(self, query):
        """The first visit loads the dashboard, and later ones move within it as a link does."""
        if self.page.url.startswith(self.url):
            self.page.evaluate(_CLICK_A_LINK, f"./{query}")
        else:
            self.page.goto(f"{self.url}/{query}")
        return self.settle()

    def settle(self):
        self.page.evaluate(_UNTIL_DRAWN)
        return self

    def follow(self, name, within=None):
        (within or self.page).get_by_role("link", name=name, exact=True).first.click()
        return self.settle()

    @property
    def main(self):
        return self.page.locator("main")

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def rows(self, title):
        return self.card(title).locator("tbody tr")

    def copy(self, what, within=None):
        """What the first button "Copy `what`" puts on the clipboard, which takes `CLIPBOARD`."""
        within = within or self.page
        within.get_by_role("button", name=f"Copy {what}").first.click()
        expect(within.get_by_role("button", name="Copied").first).to_be_visible()
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self, title):
        """A table's CSV, as a dict for each row."""
        with self.page.expect_download() as waiting:
            self.page.get_by_role("button", name=f"CSV of {title}").click()
        with Path(waiting.value.path()).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
