"""Records what real instrumentations export: `python -m tests.api.senders.record SCRATCH`.

It installs them under SCRATCH with pip and npm, and drives each through `REPLIES`.
"""

import gzip
import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

from tests.support.floor import clean_environment
from tests.support.scripted_model import Raw, ScriptedModel
from tests.support.spans import LAMP

HERE = Path(__file__).parent
_PYTHON = "opentelemetry-sdk==1.46.1 opentelemetry-exporter-otlp-proto-http==1.46.1"
_NODE = (
    "zod@4.6.7 @opentelemetry/sdk-trace-node@2.12.2 @opentelemetry/resources@2.12.2 "
    "@opentelemetry/exporter-trace-otlp-http@0.223.3"
)
PACKAGES = {
    "py": f"{_PYTHON} langchain==1.7.1 langchain-openai==1.8.11 langchain-ollama==1.2.0 "
    "openinference-instrumentation-langchain==0.1.90 openinference-instrumentation-openai==0.1.81 "
    "opentelemetry-instrumentation-langchain==0.62.4",
    "lite": f"{_PYTHON} litellm==1.115.1 openinference-instrumentation-litellm==0.1.51",
    "v5": f"{_NODE} ai@5.0.299 @ai-sdk/openai-compatible@1.0.61",
    "v7": f"{_NODE} ai@7.1.5 @ai-sdk/openai-compatible@3.0.103 @ai-sdk/otel@1.0.185",
}
_OPENINFERENCE, _OPENLLMETRY = "openinference.instrumentation", "opentelemetry.instrumentation"
_BOTH = f"{_OPENINFERENCE}.langchain {_OPENINFERENCE}.openai"
SENDERS = {
    "openinference": f"py langchain {_BOTH}",
    "openinference-stream": f"py langchain-stream {_BOTH}",
    "openllmetry": f"py langchain {_OPENLLMETRY}.langchain",
    "openllmetry-stream": f"py langchain-stream {_OPENLLMETRY}.langchain",
    "ollama": f"py ollama {_OPENLLMETRY}.langchain {_OPENINFERENCE}.langchain",
    "litellm": "lite litellm",
    "litellm-openinference": f"lite litellm {_OPENINFERENCE}.litellm",
    "vercel-5": "v5 generateText",
    "vercel-5-stream": "v5 streamText",
    "vercel-7": "v7 generateText OpenTelemetry",
    "vercel-7-legacy": "v7 generateText LegacyOpenTelemetry",
}
_RIGHT = ("lamp_set", '{"room": "zeppelin", "level": 40}')
_NOT_JSON = ("lamp_set", '{"room": zeppelin')
REPLIES = [
    [_RIGHT],
    [("lamp_set", '{"room": "zeppelin", "level": "40"}')],
    [("lamp_dim", '{"room": "zeppelin"}')],
    [("lamp_set", "{}")],
    [("lamp_list", "{}")],
    [],
    [_NOT_JSON],  # Ollama can send none from here on.
    [("lamp_set", '{"room": "zeppelin"')],
    [_NOT_JSON, _RIGHT],
]
TOOLS = {"lamp_set": LAMP, "lamp_list": {"type": "object", "properties": {}}}


def answer(asked):
    """As a server that calls the first call of every reply `call_0`."""
    number, is_ollama = int(asked.prompt.split()[0]), "options" in asked.body
    calls = [
        {"index": n, "id": f"call_{n}", "type": "function"}
        | {"function": {"name": name, "arguments": json.loads(text) if is_ollama else text}}
        for n, (name, text) in enumerate(REPLIES[number])
    ]
    message = {"role": "assistant", "content": "" if calls else "xylophone", "tool_calls": calls}
    if is_ollama:
        return Raw(200, {"model": "tiny", "message": message, "done": True, "done_reason": "stop"})
    is_stream = asked.body.get("stream")
    choice = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    choice["delta" if is_stream else "message"] = message
    reply = {"id": f"chatcmpl-{number}", "created": 1, "model": "tiny", "choices": [choice]}
    reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    if is_stream:
        events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
        return Raw(200, events, {"Content-Type": "text/event-stream"})
    return Raw(200, reply, {"Content-Type": "application/json"})


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while "Content-Length" not in self.headers and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:-2]
        self.server.exports.append(body)
        self.send_response(200)
        self.end_headers()


def install(folder, packages):
    """Gives the command that runs its host."""
    if "ai@" in packages:
        subprocess.run(["npm", "install", "--prefix", folder, *packages.split()], check=True)
        return ["node", shutil.copy(HERE / "host.mjs", folder)]
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", *packages.split()], check=True)
    return [folder / "bin/python", HERE / "host.py"]


def record(name, host, arguments):
    collector = HTTPServer(("127.0.0.1", 0), Collector)
    collector.exports = []
    Thread(target=collector.serve_forever, daemon=True).start()
    env = clean_environment(
        OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{collector.server_port}",
        OTEL_SERVICE_NAME=name,
        OTEL_BSP_SCHEDULE_DELAY="600000",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
    )
    dialect, replies = ("ollama", 6) if name == "ollama" else ("openai", len(REPLIES))
    functions = [{"name": n, "description": "For lamps.", "parameters": TOOLS[n]} for n in TOOLS]
    with ScriptedModel(answer, dialect) as model:
        job = {"url": model.url, "prompts": [f"{n} xylophone" for n in range(replies)]}
        job["tools"] = [{"type": "function", "function": each} for each in functions]
        subprocess.run([*host, json.dumps(job), *arguments], env=env, check=True)
    [export] = collector.exports
    (HERE / f"{name}.gz").write_bytes(gzip.compress(export, mtime=0))


if __name__ == "__main__":
    hosts = {name: install(Path(sys.argv[1], name), PACKAGES[name]) for name in PACKAGES}
    for name, how in SENDERS.items():
        host, *arguments = how.split()
        record(name, hosts[host], arguments)
