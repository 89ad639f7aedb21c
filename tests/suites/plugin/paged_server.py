"""An MCP server that lists one tool a page, and logs what it is asked.

Like those on the Rust SDK, it exits unless `initialize` comes first. A `server.json` in its folder
may hold other `tools`, `instructions`, and `modern: true` for a server with no `initialize`.
Its `cursors` are those that the pages end with. Any other gets the first page, or with
`strict: true` an error.
"""

import json
import sys
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}
TOOLS = [
    {"name": name, "description": f"Does {name}", "inputSchema": SCHEMA}
    for name in ("notes.create", "notes.find", "notes.delete")
]

GIVEN = json.loads(Path("server.json").read_text()) if Path("server.json").exists() else {}
TOOLS = GIVEN.get("tools", TOOLS)
CURSORS = GIVEN.get("cursors", [*map(str, range(1, len(TOOLS))), None])
ABOUT = {"capabilities": {"tools": {}}, "instructions": GIVEN.get("instructions")}
MODERN = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
OPENING = "server/discover" if GIVEN.get("modern") else "initialize"

for number, line in enumerate(sys.stdin):
    request = json.loads(line)
    with Path("asked.log").open("a") as log:
        print(request["method"], file=log)
    if request["method"] == OPENING == "initialize":
        named = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "paged", "version": "1"}}
        answer = {"result": ABOUT | named}
    elif request["method"] == OPENING:
        answer = {"result": ABOUT | MODERN | {"supportedVersions": ["2026-07-28"]}}
    elif number == 0 and OPENING == "initialize":
        sys.exit("expect initialized request")
    elif request["method"] == "tools/list":
        cursor = request.get("params", {}).get("cursor")
        page = CURSORS.index(cursor) + 1 if cursor in CURSORS[:-1] else 0
        more = {} if CURSORS[page] is None else {"nextCursor": CURSORS[page]}
        answer = {"result": {"tools": [TOOLS[page]], **more, **MODERN}}
        if GIVEN.get("strict") and cursor is not None and page == 0:
            answer = {"error": {"code": -32602, "message": "Invalid cursor"}}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
