"""The overview in Chromium at 5,400 tools: how soon it can be used, and what an idle tab costs."""

import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.pages import MANY, RUNS
from benchmarks.rig import rig
from tests.dashboard.chromium import QUIET, find_chromium

LOADING_SECONDS, IDLE_SECONDS = 20, 60


def run(rounds):
    with rig() as servers, servers.floor() as floor:
        send_in_bulk(floor, workload.events(workload.RUN_SIZE * MANY * RUNS, repos=MANY))
        servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        with sync_playwright() as playwright:
            chromium = playwright.chromium
            browser = chromium.launch(executable_path=find_chromium(playwright), args=QUIET)
            taken = median(_usable(floor, browser) for _ in range(rounds))
            alone = _idle(floor)
            browser.new_page().goto(floor.url)
            watched = _idle(floor)
    work = f"the overview at {MANY * workload.TOOLS:,} tools, right after all repos have sent"
    yield Figure(work, "2 s", taken, 2_000, "ms", at_most=1)
    work = "the server's processor time with that tab idle"
    yield Figure(work, "itself with no tab", watched, alone, "ms/s")


def _usable(floor, browser):
    floor.send(workload.one_case_again(MANY))
    with browser.new_page() as page:
        started = time.perf_counter()
        page.goto(floor.url)
        page.wait_for_selector("#fix-first tbody tr", timeout=60_000)
        taken = time.perf_counter() - started
        page.wait_for_selector(".hero .chart", timeout=60_000)
    return taken * 1_000


def _idle(floor):
    def spent():
        threads = Path(f"/proc/{floor.process.pid}/task").glob("*/schedstat")
        return sum(int(each.read_text().split()[0]) for each in threads) / 1e6

    time.sleep(LOADING_SECONDS)
    before = spent()
    time.sleep(IDLE_SECONDS)
    return (spent() - before) / IDLE_SECONDS
