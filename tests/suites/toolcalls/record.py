"""Records real servers' replies to `PROBES`: `python -m tests.suites.toolcalls.record`."""

import json
import tempfile
from pathlib import Path

from floor_cli.main import main
from floor_suites.runtimes.transport import Transport
from floor_suites.toolcalls.runner import WARM_UP_PROMPT
from tests.model import servers
from tests.suites.plugin.configs import CABLE
from tests.support.scripted_model import Raw, ScriptedModel

RECORDED = Path(__file__).with_name("recorded.json")
CONTEXT_SIZE = 1_024
FLAGS = ["--max-tokens", "48", "--context-size", str(CONTEXT_SIZE)]

_PROMPTS = {
    "plain": "Size the cable for a 16 A circuit.",
    "other-value": "Size the cable for a 20 A circuit.",
    "off-topic": "Tell me the capital of France.",
    "story": "Write a long story about a lighthouse.",
    "long-reply": "Explain at length why you cannot pick a fuse. Do not call any tool.",
    "long-prompt": "word " * 2 * CONTEXT_SIZE,
    "made-up-tool": "Call fuse_pick with amps 16.",
}
_CASES = [
    {"case_id": case_id, "prompt": prompt, "expected_tool_args": {"amps": 16}}
    for case_id, prompt in _PROMPTS.items()
]
_TOOL = {"tool": "cable.size", "description": "Size a cable", "parameters": CABLE}
_FUSE = {"name": "fuse_pick", "description": "Pick a fuse", "parameters": CABLE}
PROBES = {
    # The last case is told of a tool that the server is not given.
    "personas": {
        "admin": f"<tools>\n{json.dumps({'type': 'function', 'function': _FUSE})}\n</tools>"
    },
    "tools": [_TOOL | {"cases": _CASES[:-1]}, _TOOL | {"persona": "admin", "cases": _CASES[-1:]}],
}


def record(served, dialect):
    """Stands between the command and the server, and keeps each case's response."""
    real, responses = Transport(served.url, served.key, 300), []
    path = "/api/chat" if dialect == "ollama" else "/v1/chat/completions"

    def relay(asked):
        response = real.request(path, asked.body)
        if asked.prompt != WARM_UP_PROMPT:
            responses.append({"status": response.status, "body": response.body})
        return Raw(response.status, response.body)

    with ScriptedModel(relay, dialect) as between, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "probes.json")
        config.write_text(json.dumps(PROBES))
        main(["test", str(config), "--endpoint", between.url, "--model", served.model, *FLAGS])
    return dict(zip(_PROMPTS, responses, strict=True))


if __name__ == "__main__":
    with servers.llama_cpp(CONTEXT_SIZE) as served:
        recorded = {"openai": record(served, "openai")}
    with servers.ollama() as served:
        recorded["ollama"] = record(served, "ollama")
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")
