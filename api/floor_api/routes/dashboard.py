"""The dashboard's files. They hold no data, so they need no token."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aiohttp import web

from floor_api.http.replies import Tagged, tagged_reply
from floor_api.http.route import Call, Route

_FOLDER = Path(__file__).parent.parent / "static"
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


def file_routes() -> Iterator[Route]:
    """A route for each file, so that no path from a request ever reaches the disk."""
    for file in sorted(_FOLDER.rglob("*")):
        if file.suffix in _TYPES:
            name = file.relative_to(_FOLDER).as_posix()
            yield _route("/" if name == "index.html" else f"/static/{name}", file)


def _route(path: str, file: Path) -> Route:
    tagged = Tagged.of(file.read_bytes())

    async def handler(call: Call[Any]) -> web.Response:
        return tagged_reply(call.request, tagged, _TYPES[file.suffix])

    return Route("GET", path, handler, query=None, open=True)
