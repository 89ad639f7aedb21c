"""Small configs to vary."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.scripted_model import call

EXAMPLE = Path(__file__).parents[3] / "examples" / "plugin"
PAGED_SERVER = [sys.executable, str(Path(__file__).with_name("paged_server.py"))]

CABLE = {
    "type": "object",
    "properties": {"amps": {"type": "integer", "maximum": 100}, "metal": {"enum": ["cu", "al"]}},
    "required": ["amps"],
}


def cable(parameters=CABLE, **case):
    """One case for `cable.size`, beside a tool that should not be called."""
    case = {"case_id": "16A", "prompt": "Size it", "expected_tool_args": {"amps": 16}} | case
    return [
        {"tool": "cable.size", "parameters": parameters, "cases": [case]},
        {"tool": "load.current", "parameters": {"type": "object"}, "cases": []},
    ]


def entry(tool, **more):
    """A tool with one case, whose prompt is the tool's name."""
    return {"tool": tool, "cases": [{"case_id": "c", "prompt": tool}]} | more


def serve(schemas, **more):
    """A config's `mcpCommand`, for a server in this folder that has tools with these schemas."""
    tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
    Path("server.json").write_text(json.dumps({"tools": tools} | more))
    return {"mcpCommand": PAGED_SERVER}


def shared_cases(name):
    lines = (Path(__file__).parents[2] / "cases" / name).read_text("utf-8").splitlines()
    return [pytest.param(case, id=case["name"]) for case in map(json.loads, lines)]


def obeys(asked):
    return call(asked.prompt.replace(".", "_"))
