"""What the README and the docs say can be done."""

import re
import shlex
from pathlib import Path

import pytest

from floor_api.settings import Settings
from floor_cli.options.server import flag_of
from floor_contract.event import Event
from floor_contract.event_parsing import parse_event

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_commands_succeed_in_order(floor, cli):
    lines = re.findall(r"^granite-floor (.*)", PAGES[0].read_text(), re.MULTILINE)
    assert len(lines) == 4
    for line in lines:
        done = cli(*shlex.split(line, comments=True), env={"GRANITE_FLOOR_URL": floor.url})
        assert done.returncode == 0, (line, done.stderr)
    assert "demo-notes" in done.stdout


def test_the_event_page_shows_a_valid_event_and_names_every_field():
    page = (ROOT / "docs" / "event.md").read_text()
    assert parse_event(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1].encode())
    assert [name for name in Event.__struct_fields__ if f"`{name}`" not in page] == []


def test_the_commands_page_names_every_flag_of_serve():
    page = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in Settings.model_fields if f"`{flag_of(name)}" not in page] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)
