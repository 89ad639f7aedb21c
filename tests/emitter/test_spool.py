import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from floor_contract.errors import Unreachable
from floor_emitter import Emitter
from floor_emitter.spool import Spool
from tests.support.events import event
from tests.support.scripted_floor import ScriptedFloor, answer, reply, stores


@pytest.fixture
def away():
    with ScriptedFloor(then=reply(503)) as floor:
        yield floor


def spool(floor, events, **options):
    """Leaves the events in the spool, and brings the server back."""
    with Emitter(floor.url, retries=0, **options) as emitter:
        for one in events:
            emitter.emit(one)
    floor.then = stores
    floor.requests.clear()
    return [Path(path) for path in Spool(floor.url).waiting()]


def test_the_next_emitter_sends_the_spool_in_order_and_only_once(away):
    events = [event() for _ in range(10)]
    assert len(spool(away, events, batch_size=3)) == 4
    assert Emitter(away.url).flush().resent == 10
    assert Emitter(away.url).flush().resent == 0
    assert away.lines == events


def test_one_servers_spool_never_goes_to_another_even_if_moved(away):
    (file,) = spool(away, [event()])
    with ScriptedFloor() as other:
        assert Spool(other.url).other_servers() == [away.url]
        assert Emitter(other.url).flush().resent == 0
        Path(Spool(other.url).folder).mkdir()
        moved = file.rename(Path(Spool(other.url).folder, file.name))
        assert Emitter(other.url).flush().resent == 0
    assert moved.exists()
    assert not other.requests


def test_the_spool_is_private_and_holds_no_token(away):
    (file,) = spool(away, [event()], token="s3cret")
    assert b"s3cret" not in file.read_bytes() + bytes(file)
    assert file.parent.stat().st_mode & 0o077 == 0


def test_a_file_in_format_1_is_sent(away):
    """Users have such files on disk, so this must go on passing."""
    header = {"spool_version": 1, "server": away.url, "route": "events", "count": 1}
    (file,) = spool(away, [event()])
    file.write_text(f"{json.dumps(header)}\n{json.dumps(event(case_id='old'))}\n")
    assert Emitter(away.url).flush().resent == 1
    assert away.lines[0]["case_id"] == "old"


@pytest.mark.parametrize("cut_at", [b"\n", b"case_id"])
def test_a_newer_or_damaged_file_is_kept_and_blocks_nothing(away, cut_at):
    newer, damaged, _ = spool(away, [event(), event(), event()], batch_size=1)
    newer.write_text('{"spool_version": 2}\nsomething else')
    damaged.write_bytes(damaged.read_bytes().partition(cut_at)[0] + cut_at)
    warnings = []
    assert Emitter(away.url, warn=warnings.append).flush().resent == 1
    assert newer.exists()
    assert Path(f"{damaged}.damaged").exists()
    assert ["newer release" in warnings[0], "damaged" in warnings[1]] == [True, True]


def test_emitters_that_drain_together_send_each_event_once(away):
    events = [event() for _ in range(40)]
    spool(away, events, batch_size=1)
    with ThreadPoolExecutor(4) as threads:
        resent = threads.map(lambda _: Emitter(away.url).flush().resent, range(4))
    assert sum(resent) == 40
    assert sorted(line["case_id"] for line in away.lines) == sorted(e["case_id"] for e in events)


def test_a_process_killed_while_it_drains_loses_nothing(away):
    spool(away, [event()])
    script = f"import floor_emitter; input(); floor_emitter.Emitter({away.url!r}).flush()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        away.then = lambda _: process.kill() or b""
        process.communicate(b"\n")
    away.then = stores
    assert process.returncode == -9
    assert Emitter(away.url).flush().resent == 1


def test_a_process_that_dies_while_it_writes_leaves_no_half_batch(away):
    script = f"""
import os, floor_emitter
os.fsync = lambda _: os._exit(9)
floor_emitter.Emitter({away.url!r}, retries=0).emit({event()!r})
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert len(os.listdir(Spool(away.url).folder)) == 1  # noqa: PTH208
    assert Spool(away.url).waiting() == []


def test_with_no_server_and_no_spool_it_raises_and_keeps_the_events(away, tmp_path):
    (tmp_path / "file").touch()
    emitter = Emitter(away.url, retries=0, spool_dir=tmp_path / "file")
    emitter.emit(event())
    with pytest.raises(Unreachable, match="GRANITE_FLOOR_SPOOL_DIR"):
        emitter.flush()
    away.then = stores
    assert emitter.close().stored == 1


def test_a_line_that_a_proxy_never_takes_is_kept_and_blocks_nothing(away):
    def small_only(request):
        return reply(413) if any("large" in line for line in request.lines) else stores(request)

    events = [event(large=True), event(), event(), event()]
    stuck, _ = spool(away, events, batch_size=2)
    away.then, warnings = small_only, []
    assert Emitter(away.url, warn=warnings.append).flush().resent == 2
    assert [request.lines for request in away.requests[-2:]] == [events[1:2], events[2:]]
    assert Spool(away.url).waiting() == [stuck]
    assert "413" in warnings[0]


def test_a_conflict_from_the_spool_is_not_passed_over(away):
    spool(away, [event(), event()])
    away.then, warnings = reply(200, answer(1, conflicts=1)), []
    Emitter(away.url, warn=warnings.append).flush()
    assert "1 not stored" in warnings[0]
