"""The dashboard over the demo's story."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import floor_api
from tests.dashboard.visitor import CLIPBOARD, PHONE

PAGES = {file.stem for file in Path(floor_api.__file__).parent.glob("static/pages/*.js")}
DETAILS = {"report_id", "task", "test", "target_host", "base"}


@pytest.fixture(scope="module")
def demo(shared_floor, cli):
    assert cli("demo", "--url", shared_floor.url).returncode == 0
    shared_floor.settle()
    return shared_floor


def kind_of(address):
    """A page's name, and the parameters that make it show something else altogether."""
    params = parse_qs(urlsplit(address).query)
    return params.get("page", ["overview"])[0], *sorted(DETAILS & params.keys())


def test_links_lead_to_every_page_and_each_fits_a_phone_with_no_error(demo, visit):
    reader = visit(demo, color_scheme="dark", **PHONE).open()
    page, seen, waiting = reader.page, {kind_of("")}, [""]
    while waiting:
        address = waiting.pop()
        reader.go(address)
        assert page.locator(".notice").count() == 0, (address, reader.main.inner_text())
        assert not re.search(r"undefined|NaN|\bnull\b|\[object", reader.main.inner_text()), address
        assert not page.locator("a[href*=undefined], a[href*='=null']").count(), address
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        for link in page.eval_on_selector_all("a[href^='./']", "all => all.map(a => a.search)"):
            if kind_of(link) not in seen:
                seen.add(kind_of(link))
                waiting.append(link)
    assert {kind[0] for kind in seen} == PAGES


def test_the_overview_shows_the_milestone_that_the_api_gives(demo, visit):
    milestone = demo.get("milestone")
    reader = visit(demo).open()
    hero = reader.card("Milestone")
    shares = [f"{milestone[name]:.0%}" for name in ("share", "proven_share")]
    expect(hero.locator(".share")).to_have_text(shares)
    expect(hero).to_contain_text(f"{milestone['callable']} of {milestone['total']} tools")
    for state, number in milestone["by_state"].items():
        expect(hero.get_by_role("link", name=re.compile(f"^{state} ?{number} "))).to_be_visible()
    expect(hero.locator(".chart .point")).to_have_count(30)
    expect(reader.card("Repos").get_by_role("link", name="demo-")).to_have_count(27)
    expect(reader.card("Notices")).to_contain_text(re.compile("demo-fleet.*18 days ago"))
    expect(reader.main.locator("h1")).to_contain_text("made-up demo data")


def test_the_overview_does_not_wait_for_the_history(demo, visit):
    reader, held = visit(demo), []
    reader.page.route("**/milestone/history*", lambda route: held.append(route))
    reader.open()
    expect(reader.rows("Fix first").first).to_be_visible()
    expect(reader.card("Milestone")).to_contain_text("Loading the last 30 days")
    (route,) = held
    route.continue_()
    expect(reader.page.get_by_role("img", name="The milestone by day")).to_be_visible()


def test_a_failure_is_one_click_from_the_overview_and_back_returns(demo, visit):
    reader = visit(demo).open()
    worst = reader.rows("Fix first").first
    expect(worst).to_contain_text(re.compile("ticket.update.*schema-issue"))
    reader.follow("See a failure", within=worst)
    expect(reader.main).to_contain_text("title is missing")
    expect(reader.card("Prompt and output")).to_contain_text("Spring review ticket")
    expect(reader.card("Prompt and output")).to_contain_text('"limit": "one"')
    reader.page.go_back()
    expect(reader.card("Milestone")).to_be_visible()


def test_a_tool_shows_its_personas_and_leads_to_the_step_that_failed(demo, visit):
    reader = visit(demo).open().follow("ticket.update")
    expect(reader.rows("By persona and mode")).to_have_text(
        [re.compile(r"user25%.*32 of 128.*of 16"), re.compile(r"admin100%.*128 of 128no results")]
    )
    reader.follow("two-steps", within=reader.card("Cases"))
    expect(reader.card("The chain").get_by_role("listitem")).to_have_text(
        ["1. ticket.finddone", "2. ticket.updatefailed here"]
    )


def test_the_regression_is_told_in_plain_words(demo, visit):
    reader = visit(demo).open("runs", repo="demo-billing").follow("demo-billing-16")
    expect(reader.rows("Regressed")).to_have_count(6)
    reader.follow("Compare with another run")
    reader.page.get_by_label("Base", exact=True).select_option("demo-billing-15")
    expect(reader.main).to_contain_text("The head is worse: 6 cases regressed and none was fixed.")
    expect(reader.main).to_contain_text("unlikely to be chance (p = 0.031)")
    expect(reader.rows("Regressed")).to_have_count(6)


def test_the_models_page_says_where_the_model_saturates(demo, visit):
    reader = visit(demo).open("models")
    expect(reader.card("Where does it saturate?")).to_contain_text("drops past 10 tools in context")
    reader.page.get_by_label("Repo", exact=True).select_option("demo-mail")
    expect(reader.card("Where does it saturate?")).not_to_contain_text("drops past")


def test_filters_search_and_order_live_in_the_address(demo, visit):
    reader = visit(demo).open("tools")
    reader.page.get_by_label("Persona", exact=True).select_option("any")
    reader.settle().page.get_by_label("Search Plugin tools").fill("ci demo-")
    for _ in range(2):
        reader.card("Plugin tools").get_by_role("button", name="Tool", exact=True).click()
    expect(reader.card("Plugin tools").locator("[aria-sort=descending]")).to_have_text("Tool")
    shown = reader.rows("Plugin tools").locator("a").all_inner_texts()
    assert len(shown) > 1
    assert shown == sorted(shown, reverse=True)
    assert all(name.endswith(".export") for name in shown)

    colleague = visit(demo)
    colleague.page.goto(reader.page.url)
    expect(colleague.rows("Plugin tools").locator("a")).to_have_text(shown)
    expect(colleague.rows("Plugin tools").first.locator("td").nth(1)).to_have_text("any")


def test_host_tools_have_a_table_of_their_own(demo, visit):
    reader = visit(demo).open("tools", repo="demo-mail")
    expect(reader.rows("Host tools")).to_have_count(3)
    expect(reader.card("Plugin tools")).not_to_contain_text("clipboard.copy")
    reader.follow("clipboard.copy")
    expect(reader.main.locator("h1")).to_have_text(
        re.compile("clipboard.copy callable (proven|needs 7)")
    )


def test_the_keyboard_alone_reaches_a_failure(demo, visit):
    reader = visit(demo).open()
    keyboard = reader.page.keyboard
    keyboard.press("Tab")
    expect(reader.page.get_by_role("link", name="Skip to the content")).to_be_focused()
    keyboard.press("Enter")
    for _ in range(20):
        keyboard.press("Tab")
        if reader.page.evaluate("document.activeElement.textContent") == "See a failure":
            break
    keyboard.press("Enter")
    expect(reader.card("Prompt and output")).to_be_visible()
    expect(reader.main).to_be_focused()


def test_the_eval_gate_shows_each_delta(demo, visit):
    reader = visit(demo).open("eval_gate").follow("demo-anvil-v2b")
    expect(reader.main).to_contain_text("REJECTED: SOUL")
    rows = reader.rows("Candidate against baseline")
    expect(rows).to_have_count(5)
    expect(rows.first).to_have_text("crisis sacredsession0.8500.810\u22120.040rejects")
    expect(rows.filter(has_text="composite")).to_contain_text("+0.090")


def test_a_benchmark_points_out_its_environment_and_never_scores_the_unscored(demo, visit):
    reader = visit(demo).open("bench")
    expect(reader.rows("Differences in environment")).to_have_text(["runtime_version2.02.1"])
    expect(reader.rows("Dimensions").nth(1)).to_contain_text("lower is better; the wordings scored")
    reader.card("Categories").get_by_role("link", name="1 of 5 tasks unscored").click()
    expect(reader.rows("Tasks").nth(1)).to_contain_text("unscored: judge unreadable")
    reader.follow("creative-2")
    expect(reader.card("Replies").locator("pre")).to_have_text(["A made-up reply on creative."] * 3)


def test_a_probe_leads_to_the_turn_that_failed(demo, visit):
    reader = visit(demo).open("probe").follow("demo-protocol")
    expect(reader.rows("Tests").first).to_contain_text("fail")
    turns = reader.follow("T3").card("The conversation").get_by_role("listitem")
    expect(turns.first).not_to_contain_text("This turn failed.")
    expect(turns.last).to_contain_text(re.compile("Both have their charms.*This turn failed"))


def test_a_tune_report_shows_each_change_before_and_after(demo, visit):
    reader = visit(demo).open("tune").follow("demo-helpdesk")
    expect(reader.main).to_contain_text(re.compile("9 were fixed and 1 broken.*20 → 28 of 32"))
    expect(reader.card("ticket.update")).to_contain_text(
        re.compile("beforeHandles a ticket.*after.*Changes a ticket.*Argument title, before")
    )
    expect(reader.card("ticket.edit")).to_contain_text("the tool is hidden")


def test_the_demo_shows_repairs_and_leads_to_what_tune_found(demo, visit):
    reader = visit(demo).open()
    expect(reader.rows("Tools that need repairs").first).to_contain_text("raw 79%, repaired 100%")
    reader.follow("See what tune found.", within=reader.rows("Fix first").first)
    expect(reader.card("ticket.update")).to_be_visible()
    why = reader.open("tool", repo="demo-recipes", tool="recipe.archive").card("Why it fails now")
    expect(why).to_contain_text("A repair cures this")


def test_a_forged_model_shows_each_tool_before_and_after_and_how_to_run_it(demo, visit):
    name = "demo-small-3b-forged"
    reader = visit(demo, **CLIPBOARD).open("promotion").follow("Forge").follow(name)
    expect(reader.main.locator("h1")).to_have_text(f"{name} better")
    expect(reader.main).to_contain_text(re.compile("18 were fixed and 2 broken.*27 → 43 of 48"))
    expect(reader.rows("Each tool")).to_contain_text(
        ["ticket.update demo-helpdesk38%6 of 1681%13 of 16+44", "note.find not taught"]
    )
    assert [reader.copy("command", each) for each in reader.main.locator("figure").all()] == [
        f"granite-floor test --model ./{name}.gguf",
        f"llama-server --jinja --model ./{name}.gguf --alias {name}",
        f"ollama create {name} --file Modelfile",
    ]


def test_no_page_asks_for_more_rows_of_a_table_than_it_shows(demo, visit):
    reader, asked = visit(demo), set()
    reader.page.on("request", lambda sent: asked.add(sent.url.partition("/api/granite-floor/")[2]))
    for page in sorted(PAGES - {"event", "run", "review", "bench_report"}):
        reader.open(page, **{"tool": {"repo": "demo-mail", "tool": "message.find"}}.get(page, {}))
    long = {
        route.partition("?")[0]: len(rows)
        for route in asked - {"", "doorbell"}
        if not route.startswith("reports/")  # A report is one record.
        for rows in demo.get(route).values()
        if isinstance(rows, list) and len(rows) > 50
    }
    assert long == {"runs": 200}  # The menu of runs to compare.


def test_a_wrong_address_is_explained(demo, visit):
    reader = visit(demo).allow_failed_requests()
    for params, words in [
        ({"page": "../app"}, "No such page"),
        ({"page": "event", "position": 10**9}, "no event at position"),
        ({"page": "run", "run_id": "nope"}, "no run named"),
        ({"page": "tools", "persona": "root"}, "persona must be"),
        ({"page": "review", "report_id": "demo-probe"}, "no smoke report"),
        ({"page": "compare", "base": "nope", "head": "demo-mail-1"}, "cannot be compared"),
    ]:
        expect(reader.open(**params).main).to_contain_text(words)
