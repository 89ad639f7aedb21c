"""Configs for the four reference MCP servers, from their public tool lists and our cases.

To try a command by hand: `python -m tests.support.reference_servers FOLDER [SET...]`. A set, such
as `held-out` or `more`, adds its cases to the configs. `FOLDER/fresh.json` is for `--held-out`.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from floor_suites.files import read_data

CASES = Path(__file__).parents[1] / "cases" / "servers"
TOOLS = Path(__file__).parents[3] / "shared" / "data" / "tools"
NAMES = ("git", "filesystem", "memory", "time")

needs_tools = pytest.mark.skipif(not TOOLS.exists(), reason=f"the public data is not in {TOOLS}")


def write_config(name, folder, sets=()):
    cases = defaultdict(list)
    for path in filter(Path.exists, (CASES / each / f"{name}.yaml" for each in ("", *sets))):
        for entry in read_data(path):
            cases[entry["tool"]] += entry["cases"]
    tools = [
        {"tool": tool["name"], "description": tool["description"]}
        | {"parameters": tool["inputSchema"], "cases": cases[tool["name"]]}
        for tool in read_data(TOOLS / f"mcp-{name}.json")
    ]
    path = folder / name / "granite-test.config.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(tools))
    return path


if __name__ == "__main__":
    for each in NAMES:
        print(write_config(each, Path(sys.argv[1]), sys.argv[2:]))
    fresh = [entry for each in NAMES[:3] for entry in read_data(CASES / "fresh" / f"{each}.yaml")]
    Path(sys.argv[1], "fresh.json").write_text(json.dumps(fresh))
