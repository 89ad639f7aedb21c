"""Our own NATS server with JetStream, on loopback."""

import hashlib
import os
import socket
from pathlib import Path
from urllib.parse import quote

from floor_cli.local.child import Child
from floor_cli.local.folders import open_private
from floor_cli.local.programs import find_nats
from floor_contract.errors import BadInput
from floor_contract.limits import MAX_BUS_MESSAGE_BYTES

_HOST = "127.0.0.1"
_HEADER_ROOM = 64 * 1024


class LocalNats(Child):
    def __init__(self, data_dir: Path, port: int, token: str | None, more_config: str = "") -> None:
        super().__init__(data_dir, "nats")
        self.port = port
        self._token = token
        self._more_config = more_config
        self.server_name = f"floor-{hashlib.sha256(bytes(self.folder)).hexdigest()[:12]}"

    @property
    def url(self) -> str:
        credential = f"{quote(os.fsencode(self._token), safe='')}@" if self._token else ""
        return f"nats://{credential}{_HOST}:{self.port}"

    def claim_port(self) -> None:
        """Checks that the port is free. Port 0 becomes one that is, and stays so over restarts."""
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((_HOST, self.port))
            except (OSError, OverflowError) as error:
                reason = getattr(error, "strerror", None) or str(error)
                raise BadInput(
                    f"NATS cannot listen on port {self.port}: {reason.lower()}; give another "
                    "--nats-port, or --nats-url to use a NATS that is already running"
                ) from None
            self.port = probe.getsockname()[1]

    def is_ready(self) -> bool:
        # The greeting names the server, so a stranger that took the port first is not ours.
        try:
            with (
                socket.create_connection((_HOST, self.port), timeout=2) as connection,
                connection.makefile("rb") as stream,
            ):
                return self.server_name.encode() in stream.readline(8192)
        except OSError:
            return False

    def _launch(self) -> None:
        self.claim_port()
        program = find_nats()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        # A file, because anyone on the machine can read a command line.
        path = self.folder / "nats.conf"
        with os.fdopen(open_private(path, os.O_WRONLY | os.O_TRUNC), "w") as file:
            file.write(self._config())
        self._spawn([program.path, "--config", path])

    def _config(self) -> str:
        lines = [
            f"server_name: {self.server_name}",
            f'listen: "{_HOST}:{self.port}"',
            f"max_payload: {MAX_BUS_MESSAGE_BYTES + _HEADER_ROOM}",
            # Left alone, JetStream acknowledges up to two minutes before it syncs.
            f"jetstream {{ store_dir: {_quoted(str(self.folder))}, sync_interval: always }}",
            f"authorization {{ token: {_quoted(self._token)} }}" if self._token else "",
            self._more_config,
        ]
        return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\$')
    body = "".join(chr(byte) if byte in plain else f"\\x{byte:02x}" for byte in os.fsencode(text))
    return f'"{body}"'
