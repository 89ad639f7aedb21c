"""Whatever a client makes of /openapi.json, it gets no 500 and no hang."""

import subprocess
import sys
from pathlib import Path

from tests.support.events import event

CHECKS = "not_a_server_error,response_schema_conformance"


def test_no_request_gets_a_server_error_or_a_reply_unlike_its_schema(floor, tmp_path):
    floor.send([event(), event(outcome="fail"), event(target_host="host", persona="admin")])
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{floor.url}/openapi.json"]
    command += ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "15", "--seed", "1"]
    command += ["--request-timeout", "60", "--max-redirects", "0", "--no-shrink"]
    command += ["--suppress-health-check", "all"]
    command += ["--exclude-path-regex", "/(stream|doorbell)$"]  # These wait, by design.
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert floor.get("health")["status"] == "ok"
    assert "Traceback" not in floor.log_file.read_text()
