"""An empty server, news, a lost connection and tokens."""

import re
import shlex
import signal
import subprocess
import time
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.dashboard.visitor import CLIPBOARD, recent
from tests.support.reports import report_record, smoke_report


def test_an_empty_server_shows_a_first_event_that_then_arrives_live(floor, visit, cli):
    reader = visit(floor, **CLIPBOARD).open()
    expect(reader.main).to_contain_text("No results yet")
    curl, retract, test, demo = (
        reader.copy("command", each) for each in reader.main.locator("figure").all()
    )
    assert (test, demo) == (f"granite-floor test --url {floor.url}", "granite-floor demo")
    reader.main.locator("pre").first.select_text()  # As when it is copied by hand.
    subprocess.run(curl, shell=True, check=True, capture_output=True)
    # Sooner than the page would look by itself, so it was the stream that told it.
    expect(reader.main.locator(".share").first).to_have_text("100%", timeout=15_000)
    floor.send([recent(tool="notes.find", outcome="fail", model="my-model")])
    expect(reader.main.locator(".share").first).to_have_text("50%", timeout=15_000)
    assert cli(*shlex.split(retract)[1:]).returncode == 0
    expect(reader.main.locator(".share").first).to_have_text("0%", timeout=15_000)

    assert floor.post("events", recent(repo="careless", persona="root")).status == 422
    reader.open().follow("careless", within=reader.card("Notices"))
    expect(reader.rows("Turned away from careless")).to_contain_text("persona must be")


def test_every_section_of_an_empty_server_opens(shared_floor, visit):
    reader = visit(shared_floor).open()
    for section in reader.page.locator("#sections a").all_inner_texts():
        reader.follow(section)
        for tab in reader.page.locator(".tabs a").all_inner_texts():
            reader.follow(tab, within=reader.main)
            expect(reader.main.locator(".nothing, .callout").first).to_be_visible()
        expect(reader.page.locator(".notice")).to_have_count(0)


def test_news_keeps_the_readers_search_and_a_burst_is_read_only_a_few_times(floor, visit):
    floor.send(recent(tool=f"notes.{number}") for number in range(20))
    reader = visit(floor).open("tools")
    search = reader.page.get_by_label("Search Plugin tools")
    search.press_sequentially("ne")
    reads, started = [], time.monotonic()
    reader.page.on("request", lambda sent: "/host-tools" in sent.url and reads.append(sent))
    for number in range(40):
        floor.send([recent(tool=f"new.{number}")])
    expect(reader.card("Plugin tools")).to_contain_text("of 40")
    assert len(reads) <= 2 + (time.monotonic() - started) / 0.7  # The least rest between reads.
    reader.page.keyboard.type("w.39")
    expect(search).to_have_value("new.39")
    expect(reader.rows("Plugin tools")).to_have_count(1)


def test_a_lost_connection_is_said_and_mends_itself(floor, visit):
    floor.send([recent()])
    reader = visit(floor).allow_failed_requests().open()
    banner = reader.page.get_by_role("status")
    expect(reader.page.locator("#pulse")).to_have_text("Live")
    floor.stop()
    expect(banner).to_contain_text("The connection to the server is lost. What you see is from")
    expect(reader.main.locator(".share").first).to_have_text("100%")
    reader.follow("Runs")
    expect(reader.main).to_contain_text("The server cannot be reached")

    floor.arguments += ["--port", str(urlsplit(floor.url).port)]
    floor.start()
    expect(reader.rows("Runs")).to_have_count(1)
    expect(banner).to_have_text("")


def test_a_closed_server_asks_for_its_token_and_then_is_live(start_floor, visit):
    floor = start_floor("--token", "writer-secret", "--read-token", "reader-secret")
    floor.token = "writer-secret"
    reader = visit(floor).allow_failed_requests().open("tools")
    expect(reader.main).to_contain_text("This server needs a token")
    for token, answer in (("wrong", "does not know"), ("reader-secret", "No results match")):
        reader.page.get_by_label("Token").fill(token)
        reader.page.get_by_label("Remember it").check()
        reader.page.keyboard.press("Enter")
        expect(reader.main).to_contain_text(answer)
        kept = reader.page.evaluate("Object.values({...localStorage, ...sessionStorage})")
        assert kept == ([] if token == "wrong" else [token])
    floor.send([recent()])
    expect(reader.rows("Plugin tools")).to_have_text([re.compile("notes.create")], timeout=15_000)
    assert "secret" not in reader.page.url
    reader.page.get_by_role("button", name="Forget token").click()
    expect(reader.main).to_contain_text("This server needs a token")


def test_a_reject_for_a_tokens_scope_names_the_repo_and_counts_for_none(start_floor, visit):
    floor = start_floor("--token", "scoped:mine", "--public-reads")
    assert floor.post("events", recent(repo="theirs"), token="scoped").status == 422
    rows = visit(floor).open("health").rows("Turned away")
    expect(rows.locator("td").nth(1)).to_have_text("theirsover http")
    assert floor.get("repos")["repos"] == []


def test_the_page_says_when_it_waits_for_the_reader_or_never_updates(floor, visit):
    floor.send([recent()])
    reader = visit(floor).open("tools")
    pulse = reader.page.locator("#pulse")
    reader.main.locator("h1").select_text()
    floor.send([recent(tool="notes.find")])
    expect(pulse).to_have_text("Paused")
    assert reader.page.evaluate("String(getSelection())").strip() == "Tools"
    reader.page.evaluate("getSelection().removeAllRanges()")
    expect(reader.rows("Plugin tools")).to_have_count(2, timeout=15_000)
    expect(pulse).to_have_text("Live")

    floor.send([report_record(smoke_report(report_id="still"))], "records")
    reader.open("review", report_id="still")
    expect(pulse).to_have_text("Not live")


def test_a_server_that_hangs_is_not_called_live(floor, visit):
    reader = visit(floor).allow_failed_requests().open("tools")
    pulse = reader.page.locator("#pulse")
    expect(pulse).to_have_text("Live")
    reader.main.locator("h1").select_text()
    floor.send([recent()])
    expect(pulse).to_have_text("Paused")
    floor.process.send_signal(signal.SIGSTOP)
    try:
        expect(pulse).to_have_text("Offline")
        expect(reader.follow("Runs").main).to_contain_text("The server does not answer.")
    finally:
        floor.process.send_signal(signal.SIGCONT)
    expect(pulse).to_have_text("Live")


def test_views_that_are_behind_the_log_are_not_called_live(shared_floor, visit):
    reader, health = visit(shared_floor), shared_floor.get("health")
    behind = health | {"projections": {"lag": 3, "errors": 0}}
    reader.page.route("**/granite-floor/health", lambda route: route.fulfill(json=behind))
    expect(reader.open("tools").page.locator("#pulse")).to_have_text("Behind")
    expect(reader.page.get_by_role("status")).to_contain_text("lack its latest results")


def test_a_date_can_be_typed_and_updates_go_on(floor, visit):
    def result(tool, day):
        return recent(tool=tool) | {"timestamp": f"2026-11-{day}T12:00:00Z"}

    floor.send([result("early", 10), result("late", 25)])
    reader = visit(floor, locale="en-US").open("tools", since="2026-01-01")
    field = reader.page.get_by_label("From", exact=True)
    field.focus()
    for key in "11232026":
        reader.page.keyboard.press(key)
        reader.settle()
    expect(field).to_have_value("2026-11-23")
    expect(reader.rows("Plugin tools")).to_have_text([re.compile("^late")])
    floor.send([result("later", 26)])
    expect(reader.rows("Plugin tools")).to_have_count(2, timeout=15_000)
    expect(field).to_be_focused()
    reader.follow("Tools")
    expect(field).to_have_value("")


def test_an_idle_page_asks_only_for_health_and_so_hears_of_a_reject(floor, visit):
    floor.send([recent()])
    reader, asked = visit(floor), []
    reader.page.on("request", lambda sent: asked.append(urlsplit(sent.url).path.split("/")[-1]))
    reader.open("flaky")
    while asked.count("flaky") < 2:  # The first drawing, and the refresh that follows it.
        reader.page.wait_for_timeout(100)
    with reader.page.expect_request_finished(lambda sent: sent.url.endswith("/health")):
        reader.page.wait_for_timeout(2_000)
        asked.clear()
    reader.page.wait_for_timeout(1_000)
    assert asked == ["health"]

    reader.open("health")
    assert floor.post("events", recent(persona="root")).status == 422
    expect(reader.rows("Turned away")).to_have_count(1)
