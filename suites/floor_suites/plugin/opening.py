"""A plugin as each command starts from it: its config, its cases file and its server's tools."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.plugin.config import Config, find_config, load_config, more_cases
from floor_suites.plugin.overlay import NO_OVERLAY, Overlay
from floor_suites.plugin.plan import Plan, make_plan
from floor_suites.plugin.toolbox import BoundCase, Toolbox, assemble, served_tools
from floor_suites.reporting import Outlets


@dataclass(frozen=True)
class Plugin:
    path: Path  # Of its config.
    config: Config
    box: Toolbox
    further: set[BoundCase]  # Those of its cases that came from a further file.

    def with_only(self, tests: list[BoundCase]) -> "Plugin":
        return replace(self, box=replace(self.box, tests=tests))

    def plan(
        self,
        overlay: Overlay = NO_OVERLAY,
        only: Sequence[str] = (),
        repeat: int = 1,
        sweep: Sequence[int] = (),
    ) -> Plan:
        try:
            return make_plan(self.config, self.box, only, repeat, sweep, overlay)
        except ValueError as error:
            raise BadInput(f"{self.path}: {error}") from None


def open_plugin(
    given: Path, outlets: Outlets, further: Path | None = None, elsewhere: Container[str] = ()
) -> Plugin:
    """`given` is a config or its folder. `further` is one more file of cases; see `more_cases`."""
    path = config_path(given)
    config = load_config(path, outlets.tell)
    own = sum(len(entry.cases) for entry in config.tools)
    if further:
        more = more_cases(further, config, elsewhere)
        config = config.model_copy(update={"tools": config.tools + more})
    box = assemble(config, *served_tools(config, path))
    return Plugin(path, config, box, set(box.tests[own:]))


def config_path(given: Path) -> Path:
    if found := find_config(given) if given.is_dir() else given:
        return found
    raise BadInput(
        f"there is no granite-test.config.yaml, .json, .ts, .js or .mjs in {given.resolve()}; "
        "name a config, or write one with `granite-floor init`"
    )
