"""A real `granite-floor serve` in a process of its own, and a plain HTTP client for it."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from floor_suites.ci_systems import is_ci, read_build

COMMAND = [sys.executable, "-m", "floor_cli"]


def clean_environment(**extra):
    """This process's environment, less a CI's variables and those that name someone's server."""
    # Without bytecode, each of the tests' many processes would compile the project again.
    ours = ("GRANITE_", "CHATBUS_", "GITHUB_", "PYTHONDONTWRITEBYTECODE")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(ours) or is_ci({name: value}) or any(read_build({name: value})))
    }
    if spool := os.environ.get("GRANITE_FLOOR_SPOOL_DIR"):
        kept["GRANITE_FLOOR_SPOOL_DIR"] = spool
    return kept | {name: str(value) for name, value in extra.items()}


def start_afresh(arguments, **options):
    """Starts `granite-floor` in a new Python. The options are those of `Popen`."""
    return subprocess.Popen([*COMMAND, *arguments], **options)


def run_to_end(launch, arguments, fed, env, cwd):
    """Pipes `fed` into a command, and gives the finished process with its output as text."""

    def feed():
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(fed)

    reading, writing = os.pipe()
    with TemporaryFile() as out, TemporaryFile() as err:
        with os.fdopen(reading, "rb") as stdin:
            streams = {"stdin": stdin, "stdout": out, "stderr": err}
            process = launch(arguments, **streams, env=clean_environment(**env), cwd=cwd)
        Thread(target=feed, daemon=True).start()
        try:
            status = process.wait(280)
        finally:
            process.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(
            arguments, status, out.read().decode(), err.read().decode()
        )


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up after {seconds} s of waiting for {what}"
        time.sleep(0.02)
    return result


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]


class Floor:
    """`token`, where it is set, goes with each request that names no other."""

    command = "serve"

    def __init__(self, arguments, log_file, env=None, launch=start_afresh):
        self.arguments = [str(argument) for argument in arguments]
        self.log_file = log_file
        self.env = env or {}
        self.launch = launch
        self.token = None
        self.url = self.nats_url = self.database_url = self.process = None

    def start(self):
        with self.log_file.open("w") as log, Path(os.devnull).open() as nothing:
            self.process = self.launch(
                [self.command, "--port", "0", *self.arguments],
                stdin=nothing,
                stdout=log,
                stderr=log,
                env=clean_environment(**self.env),
            )
        self.url = wait_for(self._announced, "the server to listen")
        if own := re.search(r"NATS: +(\S+)", self.log_file.read_text()):
            self.nats_url = own[1]
        return self

    def _announced(self):
        text = self.log_file.read_text()
        assert self.process.poll() is None, f"{self.command} ended:\n{self.log_file.read_text()}"
        found = re.search(r"listening on (\S+)\n", text)
        return found and found[1]

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(60)
            finally:
                self.process.kill()

    def restart(self):
        self.stop()
        return self.start()

    def request(self, method, route, body=None, *, headers=None, token=None, **params):
        """A route with no leading slash is under the API's prefix."""
        path = route if route.startswith("/") else f"/api/granite-floor/{route}"
        if params:
            path += "?" + urlencode(params, errors="replace")
        if isinstance(body, dict | list):
            body = json.dumps(body)
        if isinstance(body, str):
            body = body.encode()
        headers = dict(headers or {})
        if token or self.token:
            headers.setdefault("Authorization", f"Bearer {token or self.token}")
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, route, **params):
        reply = self.request("GET", route, **params)
        assert reply.status == 200, (reply.status, reply.body)
        return reply.json

    def post(self, route, body=None, **options):
        return self.request("POST", route, body, **options)

    def send(self, events, route="events"):
        """Sends events, or records to `records`, none of which may be rejected."""
        reply = self.post(route, list(events))
        assert reply.status in (200, 202), (reply.status, reply.body)
        if reply.status == 202:
            self.settle()
        return reply.json

    def settle(self):
        """Waits until the bus is drained and the views are level, and gives the health."""

        def settled():
            health = self.get("health")
            return health["bus"]["pending"] == 0 == health["projections"]["lag"] and health

        return wait_for(settled, "the bus and the views to catch up")
