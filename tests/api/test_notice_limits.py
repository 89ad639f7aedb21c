"""Every message fits its receiver. Apprise's own plugins send them to a mock with the limits."""

import html
import json
import random
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.kodi import NotifyXBMC
from apprise.plugins.telegram import NotifyTelegram
from msgspec.structs import replace

from floor_api.notices.sending import Receiver
from floor_projections.rules import notices as rules
from tests.support.events import event
from tests.support.floor import wait_for

DISCORD, TELEGRAM = "discord://1234567890/abcdefghij", "tgram://123456789:abcdefg_hijklmnop/100"
LIMITS = {"content": 2_000, "text": 4_096}  # Discord's field, and Telegram's.


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [field] = LIMITS.keys() & body.keys()
        text = html.unescape(re.sub("</?b>", "", body[field])) if field == "text" else body[field]
        server.tries[field] += 1
        status = 500 if server.tries[field] in server.failing else 200
        if len(text.encode("utf-16-le")) // 2 > LIMITS[field]:
            status = 400
        server.heard[field] += [text] * (status == 200)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.heard, server.tries, server.failing = defaultdict(list), defaultdict(int), ()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        for plugin in (NotifyDiscord, NotifyTelegram):
            monkeypatch.setattr(plugin, "notify_url", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def regressions(names):
    found = [rules.regressed(name, f"#{n}#", None, name, [1]) for n, name in enumerate(names)]
    return [replace(each, link=f"https://floor.example{each.link}") for each in found]


def told(texts):
    """The numbers of the notices that are named, and how many others are counted."""
    text = "\n".join(texts)
    counted = sum(map(int, re.findall(r"And (\d+) more", text)))
    return sorted(map(int, re.findall(r"#(\d+)#", text))), counted


@pytest.mark.parametrize("url", [DISCORD, f"{DISCORD}?ping=@everyone", TELEGRAM])
@pytest.mark.parametrize("count", [1, 30, 31, 1_000])
def test_each_notice_is_named_or_counted_once_whatever_its_names(chat, url, count):
    draw = random.Random(count)
    names = [draw.choice("x'&😀\u202e") * draw.choice([1, 40, 256]) for _ in range(count)]
    receiver, notices = Receiver(url, 1), regressions(names)
    closed = {each.id: each.message for each in notices[count // 2 :]}
    messages = receiver.messages(notices[: count // 2], closed)
    assert not chat.tries
    assert all(map(receiver.send, messages))
    [heard] = chat.heard.values()
    named, counted = told(heard)
    assert named == list(range(count - counted))
    assert sorted(key for each in messages for key in each.changes) == sorted(n.id for n in notices)
    assert len(heard) <= 10 if count > 30 else counted == 0


def test_a_notice_that_is_too_long_alone_loses_its_link_and_then_its_middle(chat):
    receiver = Receiver(DISCORD, 1)
    for name in ("x", "é" * 256, "x" * 9_000):
        assert all(map(receiver.send, receiver.messages(regressions([name]), {})))
    whole, unlinked, cut = (text.splitlines()[1] for text in chat.heard["content"])
    assert whole.endswith("&model=x")
    assert unlinked.endswith(f"fails with {'é' * 256}")
    assert re.fullmatch("Open: #0# in x{800,}…x{800,}", cut)


def test_a_receiver_that_shows_two_lines_is_sent_no_more_at_once(monkeypatch):
    shown = []
    monkeypatch.setattr(NotifyXBMC, "send", lambda _, body, **__: shown.append(body) or True)
    receiver = Receiver("kodi://127.0.0.1", 1)
    assert all(map(receiver.send, receiver.messages(regressions("abcde"), {})))
    assert (told(shown), len(shown)) == (([0, 1, 2, 3, 4], 0), 3)


def test_a_later_message_that_fails_repeats_nothing_and_a_flood_ends(chat, start_floor, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from apprise.plugins import discord, telegram\n"
        f"discord.NotifyDiscord.notify_url = telegram.NotifyTelegram.notify_url = {chat.url!r}\n"
    )
    chat.failing = (2, 4)
    floor = start_floor(
        *("--notify", DISCORD, "--notify", TELEGRAM, "--notify-every", "0.2"),
        env={"PYTHONPATH": str(tmp_path), "https_proxy": chat.url},  # Never the real services.
    )
    floor.post("events", [event(repo=f"#{n}#{'x' * 240}", persona="root") for n in range(100)])

    def all_is_told():
        return all(len(a) + b >= 100 for a, b in (told(chat.heard[field]) for field in LIMITS))

    wait_for(all_is_told, "both receivers to be told")
    wait_for(lambda: floor.get("health")["status"] == "ok", "health to recover")
    for field in LIMITS:
        named, counted = told(chat.heard[field])
        assert (len(named), len(set(named)), counted) == (30, 30, 70)
        assert chat.tries[field] == len(chat.heard[field]) + 2
