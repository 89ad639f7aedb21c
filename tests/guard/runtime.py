"""A model server that sends the very bytes that a test gives it, piece by piece."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.guard import function

LAMP = function("lamp_dim", ["level"], level={"type": "integer"}, room={"type": "string"})
DONE = b"data: [DONE]\n\n"
DIE = object()
USAGE = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


class Answer(NamedTuple):
    pieces: list  # Bytes; an Event to wait for; `DIE`; or a function of the connection.
    status: int = 200
    headers: tuple = (("Content-Type", "application/json"),)


class Asked(NamedTuple):
    method: str
    path: str
    headers: object
    body: bytes


def called(arguments, name="lamp_dim", **more):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": "call_q7Xw2a", "type": "function", "function": {"name": name, "arguments": text}}
    return call | more


def chunk(delta, finish_reason=None, index=0):
    return _event(choices=[{"index": index, "delta": delta, "finish_reason": finish_reason}])


def _event(**fields):
    about = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "granite"}
    return b"data:" + json.dumps(about | fields, separators=",:").encode() + b"\r\n\r\n"


def streamed(*pieces):
    return Answer(list(pieces), headers=(("Content-Type", "text/event-stream"),))


def says(stream, *messages, finish_reason=None):
    """One choice for each message. A stream has its texts in pieces of three characters."""
    choices = [
        {
            "index": index,
            "message": {"role": "assistant"} | message,
            "finish_reason": finish_reason or ("tool_calls" if "tool_calls" in message else "stop"),
        }
        for index, message in enumerate(messages)
    ]
    if not stream:
        whole = {"id": "chatcmpl-1", "choices": choices, "usage": USAGE}
        return Answer([json.dumps(whole, indent=1).encode()])
    pieces = [b": a comment\n\n"]
    for index, choice in enumerate(choices):
        pieces += [chunk(delta, index=index) for delta in _deltas(choice["message"])]
        pieces.append(chunk({}, choice["finish_reason"], index))
    return streamed(*pieces, _event(choices=[], usage=USAGE), DONE)


def _deltas(message):
    def cut(text):
        return [text[at : at + 3] for at in range(0, len(text), 3)]

    yield {"role": "assistant"}
    for key in ("reasoning_content", "content"):
        yield from ({key: piece} for piece in cut(message.get(key, "")))
    for index, call in enumerate(message.get("tool_calls", ())):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield {"tool_calls": [opening]}
        for piece in cut(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


class Runtime(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.will()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *answers):
        self.answers, self.asked = list(answers), []

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answers.pop(0)
        self.server.asked.append(Asked(self.command, self.path, self.headers, body))
        self.send_response(answer.status)
        for header in (*answer.headers, ("Transfer-Encoding", "chunked"), ("Connection", "close")):
            self.send_header(*header)
        self.end_headers()
        for piece in answer.pieces:
            if isinstance(piece, bytes):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
            elif isinstance(piece, threading.Event):
                piece.wait()
            else:
                return piece is DIE or piece(self.connection)
        return self.wfile.write(b"0\r\n\r\n")

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass
