"""What the emitter makes of servers that fail, stall or lie."""

import json
import ssl
import threading
import time
from email.utils import formatdate

import pytest
import trustme

from floor_contract.errors import Refused, Unreachable
from floor_emitter import Client, Emitter
from tests.support.events import event
from tests.support.scripted_floor import HANG_UP, ScriptedFloor, answer, reply, stores

pytestmark = pytest.mark.usefixtures("waits")


def send(url, count=2, **options):
    emitter = Emitter(url, **options)
    for _ in range(count):
        emitter.emit(event())
    return emitter.close()


@pytest.mark.parametrize(
    "lie",
    [
        reply(200, b"<html>Sign in</html>"),
        reply(200, {"ok": True}),
        reply(200, answer(1)),
        reply(200, answer(3, duplicates=-1)),
        reply(200, answer(1, rejected=[{"index": 2, "code": "invalid", "message": "?"}])),
        reply(200, answer(2), Content_Length=999),
        reply(204),
        reply(404, b"Not Found"),
        reply(500, answer(2)),
        b"INFO {}\r\n",
        HANG_UP,
    ],
)
def test_what_the_server_did_not_confirm_is_spooled_and_not_counted(lie):
    with ScriptedFloor(then=lie) as floor:
        receipt = send(floor.url)
        assert (receipt.delivered, receipt.spooled) == (0, 2)
        assert isinstance(receipt.problem, Unreachable)
        floor.then = stores
        assert Emitter(floor.url).flush().resent == 2


def test_a_redirect_is_not_followed_so_the_token_stays_with_its_server():
    with ScriptedFloor() as other, ScriptedFloor(then=reply(307, Location=other.url)) as floor:
        assert "redirects" in str(send(floor.url, token="secret").problem)
        with pytest.raises(Unreachable, match="redirects"):
            Client(floor.url, "secret").get("health")
    assert floor.requests[0].headers["Authorization"] == "Bearer secret"
    assert not other.requests


def test_it_retries_with_growing_waits(waits):
    with ScriptedFloor(reply(503), HANG_UP, reply(502)) as floor:
        receipt = send(floor.url)
    assert (receipt.stored, receipt.spooled, receipt.problem) == (2, 0, None)
    assert len(waits) == 3
    assert waits == sorted(waits)


@pytest.mark.parametrize("as_date", [False, True])
def test_it_waits_as_long_as_retry_after_asks(waits, as_date):
    asked = formatdate(time.time() + 21, usegmt=True) if as_date else 20
    with ScriptedFloor(reply(429, Retry_After=asked)) as floor:
        assert send(floor.url).stored == 2
    assert 10 < waits[0] < 22


def test_a_retry_after_beyond_its_patience_spools_at_once(waits):
    with ScriptedFloor(reply(503, Retry_After=3600)) as floor:
        assert send(floor.url).spooled == 2
    assert (waits, len(floor.requests)) == ([], 1)


def test_a_wait_is_never_shorter_than_asked_nor_much_longer(waits):
    with ScriptedFloor(then=reply(503, Retry_After=2)) as floor:
        send(floor.url, retries=12)
    assert len(waits) == 12
    assert all(2 < wait < 10 for wait in waits)


def test_an_outage_costs_one_round_of_retries_however_many_batches():
    with ScriptedFloor(then=reply(503)) as floor:
        assert send(floor.url, count=50, batch_size=5, retries=2).spooled == 50
    assert len(floor.requests) == 3 + 1


def test_closing_tries_once_more_so_a_short_outage_leaves_nothing_behind():
    with ScriptedFloor(reply(503)) as floor:
        receipt = send(floor.url, count=50, batch_size=5, retries=0)
    assert (receipt.stored, receipt.spooled, receipt.resent, receipt.problem) == (50, 0, 0, None)


def test_a_server_that_never_answers_is_given_up_on():
    released = threading.Event()
    with ScriptedFloor(then=lambda _: released.wait() and HANG_UP) as floor:
        receipt = send(floor.url, timeout=0.1)
        released.set()
    assert receipt.spooled == 2
    assert "timed out" in str(receipt.problem)


def test_a_batch_too_large_for_a_proxy_goes_in_parts():
    def small_only(request):
        return stores(request) if len(request.lines) <= 3 else reply(413, b"<html>")

    with ScriptedFloor(then=small_only) as floor:
        assert send(floor.url, count=20).stored == 20


def test_a_batch_is_posted_once_though_a_proxy_answers_in_chunks():
    body = json.dumps(answer(2)).encode()
    chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n"
    with ScriptedFloor(then=chunked % (len(body), body)) as floor:
        assert send(floor.url, retries=0).stored == 2
    assert [request.version for request in floor.requests] == ["HTTP/1.1"]


def test_the_environments_proxy_is_used_except_for_loopback(monkeypatch):
    with ScriptedFloor() as proxy, ScriptedFloor() as floor:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
        assert send("http://floor.invalid").stored == send(floor.url).stored == 2
        assert [r.path for r in proxy.requests] == ["http://floor.invalid/api/granite-floor/events"]
        for unusable in ("socks5://127.0.0.1:1", "ftp://127.0.0.1:1", "http://127.0.0.1:port"):
            monkeypatch.setenv("http_proxy", unusable)
            assert send("http://floor.invalid", retries=0).spooled == 2


def test_https_is_verified(monkeypatch):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with ScriptedFloor(tls=context) as floor, authority.cert_pem.tempfile() as trusted:
        assert "certificate" in str(send(floor.url, retries=0).problem)
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        receipt = send(floor.url)
    assert (receipt.stored, receipt.resent) == (2, 2)


def test_an_interrupt_while_sending_leaves_the_batch_in_the_spool(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("floor_emitter.transport.retries.sleep", interrupt)
    with ScriptedFloor(reply(503)) as floor:
        with pytest.raises(KeyboardInterrupt), Emitter(floor.url, batch_size=2) as emitter:
            emitter.emit(event())
            emitter.emit(event())
        assert Emitter(floor.url).flush().resent == 2


def test_an_invalid_event_raises_at_once_and_is_never_sent():
    with ScriptedFloor() as floor, Emitter(floor.url) as emitter:
        with pytest.raises(Refused) as refusal:
            emitter.emit(event(persona="root"))
        with pytest.raises(Refused, match="JSON"):
            emitter.emit(event(extra=object()))
    assert (refusal.value.code, refusal.value.field) == ("invalid", "persona")
    assert not floor.requests


def test_a_batch_leaves_when_it_is_full():
    with ScriptedFloor() as floor:
        send(floor.url, count=7, batch_size=3, flush_after=None)
    assert [len(request.lines) for request in floor.requests] == [3, 3, 1]


def test_a_batch_leaves_by_itself_when_no_more_events_come():
    arrived = threading.Event()
    with ScriptedFloor(then=lambda request: arrived.set() or stores(request)) as floor:
        emitter = Emitter(floor.url, flush_after=0.01)
        emitter.emit(event())
        assert arrived.wait(60)
        assert emitter.close().stored == 1


def test_a_dry_run_validates_and_says_that_it_sent_nothing(monkeypatch):
    monkeypatch.setenv("GRANITE_TEST_DRY_RUN", "1")
    warnings = []
    with ScriptedFloor() as floor:
        receipt = send(floor.url, warn=warnings.append)
    assert (receipt.withheld, receipt.delivered, floor.requests) == (2, 0, [])
    assert "nothing sent" in warnings[0]
