"""A model server that says what a test tells it to, in llama.cpp's or Ollama's dialect.

    with ScriptedModel(lambda asked: f"You said {asked.prompt}", dialect="ollama") as model:
        cli("smoke", "smoke.yaml", "--endpoint", model.url)
        assert model.asked[0].temperature == 0

A script is an answer, a list of answers (the last repeats), or a function from `Asked` to an
answer. An answer is text, `Says`, `Raw`, `OVERFLOW` or `HANG`.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OVERFLOW = object()
HANG = object()
DIGEST = "ab" * 32


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)  # of (name, arguments)
    cut_off: bool = False
    prompt_tokens: int | None = None  # by default, the words of the prompt
    completion_tokens: int | None = None
    seconds: float = 0
    more: dict = field(default_factory=dict)  # further fields of the message


@dataclass
class Raw:
    """A response exactly as given: a server's error, or a reply recorded from a real one."""

    status: int
    body: object = "scripted failure"
    headers: dict = field(default_factory=dict)


def call(name, /, **arguments):
    return Says(calls=[(name, arguments)])


class Asked:
    """One chat request, read the same way in both dialects."""

    def __init__(self, body, headers):
        options = body.get("options", body)
        self.body = body
        self.headers = headers
        self.model = body["model"]
        self.messages = body["messages"]
        self.system = "".join(m["content"] for m in self.messages if m["role"] == "system")
        self.prompt = [m["content"] for m in self.messages if m["role"] == "user"][-1]
        self.tools = {t["function"]["name"]: t["function"] for t in body.get("tools", ())}
        self.temperature = options.get("temperature")
        self.seed = options.get("seed")
        self.max_tokens = options.get("max_tokens", options.get("num_predict"))
        self.context_size = options.get("num_ctx")


class ScriptedModel:
    """`models` lists the names that it knows; by default it takes any. A token is a word."""

    def __init__(self, script, dialect="openai", models=None):
        self.script = script
        self.dialect = dialect
        self.models = models
        self.asked = []
        self.routes = {}  # A path's `Raw` answer, in place of the dialect's own.
        self.tagged = []  # of (source, destination)
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path, body, headers):
        if path in self.routes:
            return self.routes[path]
        if self.dialect == "ollama":
            name = body and body.get("model", body.get("source"))
            if name and self.models is not None and name not in self.models:
                return Raw(404, {"error": f"model '{name}' not found"})
            match path:
                case "/api/chat":
                    return self._chat(Asked(body, headers))
                case "/api/version":
                    return Raw(200, {"version": "0.24.0"})
                case "/api/tags":
                    models = [{"name": name, "digest": "cd" * 32} for name in self.models or ()]
                    return Raw(200, {"models": models})
                case "/api/show":
                    return Raw(200, {"modelfile": f"FROM /models/blobs/sha256-{DIGEST}\n"})
                case "/api/copy":
                    self.tagged.append((body["source"], body["destination"]))
                    return Raw(200, "")
        else:
            match path:
                case "/v1/chat/completions":
                    return self._chat(Asked(body, headers))
                case "/v1/models":
                    return Raw(200, {"data": [{"id": name} for name in self.models or ()]})
                case "/props":
                    return Raw(200, {"build_info": "b9222-scripted"})
        return Raw(404, "404 page not found")

    def _chat(self, asked):
        with self._lock:
            turn = len(self.asked)
            self.asked.append(asked)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            answer = self.script(asked) if callable(self.script) else self.script
            if isinstance(answer, list):
                answer = answer[min(turn, len(answer) - 1)]
            return self._render(Says(answer) if isinstance(answer, str) else answer, asked)
        finally:
            with self._lock:
                self._at_once -= 1

    def _render(self, answer, asked):
        if answer is HANG:
            self._closing.wait()
            return Raw(503)
        if answer is OVERFLOW:
            if self.dialect == "ollama":
                return Raw(400, {"error": "the input length exceeds the context length"})
            message = "request (9000 tokens) exceeds the available context size (4096 tokens)"
            return Raw(400, {"error": {"message": message, "type": "exceed_context_size_error"}})
        if isinstance(answer, Raw):
            return answer
        self._closing.wait(answer.seconds)
        read = answer.prompt_tokens or sum(len(m["content"].split()) for m in asked.messages)
        spent = answer.completion_tokens or len(answer.text.split()) + 20 * len(answer.calls) + 1
        dialect = _ollama_reply if self.dialect == "ollama" else _openai_reply
        return Raw(200, dialect(answer, asked, read, spent))


def _ollama_reply(says, asked, read, spent):
    message = {"role": "assistant", "content": says.text} | says.more
    # As the real one does, it drops a call to a tool that it was not given.
    calls = [{"function": {"name": n, "arguments": a}} for n, a in says.calls if n in asked.tools]
    return {
        "model": asked.model,
        "message": message | ({"tool_calls": calls} if calls else {}),
        "done": True,
        "done_reason": "length" if says.cut_off else "stop",
        "prompt_eval_count": read,
        "eval_count": spent,
    }


def _openai_reply(says, asked, read, spent):
    message = {"role": "assistant", "content": says.text} | says.more
    calls = [
        {
            "id": f"id{number}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(says.calls)
    ]
    reason = "length" if says.cut_off else "tool_calls" if calls else "stop"
    message |= {"tool_calls": calls} if calls else {}
    return {
        "model": asked.model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": read, "completion_tokens": spent},
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        raw = self.server.model.respond(self.path, json.loads(sent) if sent else None, self.headers)
        payload = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        try:
            self.send_response(raw.status)
            for name, value in {"Content-Length": len(payload), **raw.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # The client gave up waiting.

    do_GET = do_POST

    def log_message(self, *_):
        pass
