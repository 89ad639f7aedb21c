"""Keeps what a release offers and stores: `python -m tests.releases.record CHECKOUT N`.

It writes the folder `N` beside this file. A folder that has been committed never changes.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from floor_cli.local.programs import find_postgres
from tests.support.events import event
from tests.support.floor import COMMAND, Floor
from tests.support.programs import Nats, Postgres, free_port

HERE = Path(__file__).parent
SPOOLED_FOR = "floor.invalid"  # It is reached through `http_proxy`, and so never looked up.
VIEWS = [
    *("records", "events", "rejects", "tools", "host-tools", "runs", "runs/run-1", "repos"),
    *("failures", "flaky", "trend", "models", "catalog/plug-notes", "milestone?stale_days=99999"),
    *("compare?base=day-1&head=day-2", "reports", "reports/demo-smoke-anvil-2"),
]


def answers(floor):
    """Each view's lines, decoded."""
    bodies = {view: floor.request("GET", view).body for view in VIEWS}
    return {view: list(map(json.loads, body.splitlines())) for view, body in bodies.items()}


def _fill(floor):
    floor.post("records", (HERE.parent / "cases" / "export-v1.jsonl").read_bytes())
    host = {"target_kind": "host-tool", "target_host": "host", "tool": "draw"}
    for day, outcome in enumerate(["pass", "fail", "pass", "fail"], 1):
        run = {"run_id": f"day-{day}", "case_id": "d", "timestamp": f"2026-06-0{day}T12:00:00Z"}
        floor.send([event(**run, outcome=outcome), event(**run, **host)])
    floor.post("events", [event(**run), event(**run, **host), event(persona="root")])


def _record(checkout, folder, scratch):
    release = {"PYTHONPATH": os.pathsep.join(str(p.parent) for p in checkout.glob("*/floor_*"))}

    def run(*command, **options):
        environment = os.environ | release | options.pop("env", {})
        return subprocess.check_output(command, env=environment, text=True, **options)

    with Postgres(scratch / "postgres") as postgres, Nats(scratch / "nats") as nats:
        database = postgres.create_database()
        floor = Floor(
            ["--database-url", database, "--nats-url", nats.url], scratch / "log", release
        )
        try:
            _fill(floor.start())
            (folder / "answers.json").write_text(json.dumps(answers(floor)) + "\n")
            (folder / "surface.txt").write_text(run(sys.executable, HERE / "surface.py", floor.url))
        finally:
            floor.stop()
        run(*COMMAND, "emit", "-", "--url", nats.url, input=json.dumps(event(repo="waiting")))
        pg_dump = find_postgres(postgres.major_version(), {}).path.with_name("pg_dump")
        dump = run(pg_dump, "--inserts", "--no-owner", "--no-privileges", database)
        (folder / "database.sql").write_text(re.sub(r"(?m)^(--.*|\\.*|)\n", "", dump))
    shutil.copytree(nats.folder / "jetstream", folder / "nats" / "jetstream")
    away = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
    catalog = {"record_kind": "granite-floor.catalog.v1", "record_id": "spooled"}
    catalog |= {"recorded_at": "2026-06-05T00:00:00Z", "body": {"repo": "spooled", "tools": ["t"]}}
    run(
        *COMMAND,
        *("emit", "-", "--spool-ok", "--url", f"http://{SPOOLED_FOR}"),
        input=json.dumps([event(repo="spooled", tool="größe"), catalog]),
        env=away | {"GRANITE_FLOOR_SPOOL_DIR": str(folder / "spool")},
    )


if __name__ == "__main__":
    (target := HERE / sys.argv[2]).mkdir()
    with TemporaryDirectory() as name:
        _record(Path(sys.argv[1]).resolve(), target, Path(name))
