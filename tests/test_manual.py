"""What the README and the docs say can be done."""

import re
import shlex
from pathlib import Path

import pytest

from floor_api.settings import Settings
from floor_cli.options.server import flag_of
from floor_contract.event import Event
from floor_contract.event_parsing import parse_event
from tests.support.events import event
from tests.support.scripted_model import ScriptedModel, call

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def readme_commands():
    return re.findall(r"^granite-floor (.*)", PAGES[0].read_text(), re.MULTILINE)


def test_the_readmes_first_command_prints_what_the_readme_shows(cli):
    """A scripted model makes one of the mistakes that the real one made."""
    assert f"granite-floor {readme_commands()[0]} " in (ROOT / "Makefile").read_text()
    mistake = call("cable_voltage_drop", amps=10, length_m=40, mm2=250)
    with ScriptedModel(mistake, "ollama") as model:
        command = [*shlex.split(readme_commands()[0])[:-1], "granite4:350m"]
        done = cli(*command, env={"GRANITE_ENDPOINT": model.url}, cwd=ROOT)
    shown = re.search(r"```text\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1].splitlines()
    printed = [line for line in done.stdout.splitlines() if not line.startswith("[")]
    assert done.returncode == 1, done.stderr
    assert printed[0].split() == shown[0].split()
    assert next(line for line in shown if line.startswith("- ")).removesuffix("[…]") in done.stdout
    assert "Over 68 cases" in "".join(shown)
    assert "Over 68 cases" in done.stdout


def test_the_readmes_commands_succeed_in_order(floor, cli):
    lines = readme_commands()[1:]
    assert len(lines) == 3
    floor.send([event()])
    for line in lines:
        done = cli(*shlex.split(line, comments=True), env={"GRANITE_FLOOR_URL": floor.url})
        assert done.returncode == 0, (line, done.stderr)
    assert "plug-notes" in done.stdout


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
