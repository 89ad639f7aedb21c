"""An HTTP server that misbehaves on cue, for the failures that a real floor does not make."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

HANG_UP = b""


class Request(NamedTuple):
    path: str
    headers: dict
    lines: list
    at: float
    version: str


def reply(status, body=b"", **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content_Length": len(body)} | headers
    head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{head}\r\n".encode() + body


def answer(stored, **rest):
    return {"stored": stored, "duplicates": 0, "conflicts": 0, "queued": 0, "rejected": []} | rest


def stores(request):
    return reply(200, answer(len(request.lines)))


class ScriptedFloor:
    """Gives each reply of the script once, and `then` for ever after.

    A reply is the bytes to send, or a function from the request to them.
    """

    def __init__(self, *script, then=stores, port=0, tls=None):
        self.requests = []
        self.then = then
        script = list(script)
        floor = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                lines = [json.loads(line) for line in body.splitlines()]
                request = Request(
                    self.path, dict(self.headers), lines, time.monotonic(), self.request_version
                )
                floor.requests.append(request)
                step = script.pop(0) if script else floor.then
                self.wfile.write(step(request) if callable(step) else step)

            do_GET = do_POST

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    @property
    def lines(self):
        return [line for request in self.requests for line in request.lines]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
