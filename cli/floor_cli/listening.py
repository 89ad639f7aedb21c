"""What the commands that listen share: a port, its URL, and the signals that end them."""

import asyncio
import errno
import signal
import socket
from collections.abc import Awaitable, Callable

from floor_contract.errors import BadInput


def stop_on_signals() -> Callable[[], Awaitable[object]]:
    """Gives a function that waits for a signal. One that comes before it cancels the start."""
    loop, starting = asyncio.get_running_loop(), asyncio.current_task()
    stopped = asyncio.Event()

    def on_signal() -> None:
        if starting and not stopped.is_set():
            starting.cancel()
        stopped.set()

    async def wait() -> None:
        nonlocal starting
        starting = None
        await stopped.wait()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As by nohup.
            loop.add_signal_handler(number, on_signal)
    return wait


def claim_port(host: str, port: int) -> socket.socket:
    """Bound first, so that a port in use is found before anything starts. It listens last."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, UnicodeError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise BadInput(f"port {port} is in use; choose another with --port") from None
        cause = getattr(error, "strerror", None) or "that is no address"
        raise BadInput(f"cannot listen on {host}:{port}: {cause}") from None
    return listener


def url_of(host: str, listener: socket.socket) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
