"""`granite-floor doctor`: sends a marker as plugin CI does, and looks for it in the figures."""

import argparse
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from floor_cli import options
from floor_cli.render.output import print_json, say
from floor_cli.reply_errors import having
from floor_contract.addresses import MESSAGES_PATH
from floor_contract.errors import BadInput, Refused, Unreachable
from floor_contract.event import EVENT_KIND
from floor_contract.times import format_time, now
from floor_emitter import Client
from floor_emitter.address import resolve
from floor_emitter.lines import encode
from floor_emitter.receipt import Line
from floor_emitter.transport import bus, floor_http


class _Check(msgspec.Struct):
    check: str
    ok: bool
    detail: str


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repo",
        type=options.name,
        default="granite-floor-doctor",
        help="the marker's repo, for a scoped token",
    )
    parser.add_argument("--nats-url", help="send the marker over this bus instead of HTTP")
    parser.add_argument(
        "--wait", type=options.count, default=10, metavar="SECONDS", help="default: 10"
    )
    options.add_server(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    run_id = f"doctor-{uuid.uuid4()}"
    checks = []
    for check in _examine(client, run_id, args):
        checks.append(check)
        if not args.json:
            say(f"{'ok  ' if check.ok else 'FAIL'}  {check.check}: {check.detail}")
    ok = all(check.ok for check in checks)
    if args.json:
        print_json({"ok": ok, "url": client.url, "run_id": run_id, "checks": checks})
    return 0 if ok else 1


def _examine(client: Client, run_id: str, args: argparse.Namespace) -> Iterator[_Check]:
    health = _health(client)
    before = health["events_total"]
    yield _Check("health", health["status"] == "ok", f"{client.url} is {_condition(health)}")
    try:
        status = _send(_marker(run_id, args.repo), args)
    except Refused as refusal:
        yield _Check("send", False, f"the marker was refused: {refusal}")
        return
    yield _Check("send", True, f"the marker was {status}")

    listed = _soon(lambda: _is_listed(client, run_id, args.repo), args.wait)
    after = _health(client)["events_total"]
    yield _Check("count", after > before, f"events_total went from {before:,} to {after:,}")
    yield _Check("run", listed, f"{run_id} is {'' if listed else 'not '}listed")


def _health(client: Client) -> dict[str, Any]:
    return having("events_total", client.get("health"), client)


def _condition(health: dict[str, Any]) -> str:
    if health["status"] == "ok":
        return f"up, version {health.get('version')}"
    away = [name for name in ("database", "bus") if not health.get(name, {}).get("connected")]
    causes = [f"its {name} is away" for name in away] or health.get("problems", [])
    return f"degraded: {' and '.join(causes)}"


def _marker(run_id: str, repo: str) -> dict[str, object]:
    """`wild`, so that it never moves the milestone."""
    return {
        "event_kind": EVENT_KIND,
        "run_id": run_id,
        "case_id": "marker",
        "repo": repo,
        "tool": "doctor.marker",
        "model": "doctor",
        "persona": "any",
        "mode": "wild",
        "outcome": "pass",
        "latency_ms": 0,
        "latency_unmeasured": True,
        "timestamp": format_time(now()),
    }


def _send(marker: dict[str, object], args: argparse.Namespace) -> str:
    """Once, and never to the spool: a marker that arrives tomorrow proves nothing."""
    raw = encode(marker)
    if args.nats_url:
        if not (address := resolve(args.nats_url)).is_bus:
            raise BadInput("--nats-url must start with nats:// or tls://")
        bus.publish(address, [Line(raw, "marker")], args.wait)
        return "queued"
    envelope = msgspec.json.encode({"content": raw.decode(), "to": "@floor"})
    reply = floor_http.request(resolve(args.url, args.token), "POST", MESSAGES_PATH, envelope, 30)
    if reply.status not in (200, 202) or reply.body is None or "status" not in reply.body:
        raise reply.failure()
    return str(reply.body["status"])


def _is_listed(client: Client, run_id: str, repo: str) -> bool:
    try:
        runs = client.get("runs", repo=repo, run_id=run_id).get("runs", [])
    except Unreachable:
        return False
    return any(run["run_id"] == run_id for run in runs)


def _soon(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
