"""Only like is blended or compared with like."""

import re
from urllib.parse import parse_qs, urlsplit

import msgspec
from playwright.sync_api import expect

from floor_cli.demo.benchmarks import benchmark
from floor_contract.records.reports.bench import categories_of
from floor_contract.times import now
from tests.dashboard.visitor import PHONE, recent
from tests.support.reports import report_record


def test_a_persona_gap_is_of_one_models_latest_results_on_the_main_line(floor, visit):
    def run(run_id, days_ago, user, **fields):
        return [
            recent(days_ago, run_id=run_id, case_id=str(n), persona=who, outcome=outcome, **fields)
            for n in range(6)
            for who, outcome in (("user", user), ("admin", "pass"))
        ]

    floor.send(run("old", 3, "fail") + run("mended", 2, "pass") + run("pr", 1, "fail", branch="pr"))
    floor.send(run("weak", 1, "fail", model="weak"))
    reader = visit(floor).open("personas")
    expect(reader.rows("Persona gaps")).to_have_text(
        [
            re.compile(r"weak\+1000%.*0 of 6100%.*6 of 6Unlikely to be chancep\s=\s0.002"),
            re.compile(r"granite0100%.*6 of 6100%.*6 of 6Could be chancep\s=\s1.000"),
        ]
    )
    expect(reader.open(model="weak").follow("1 persona gap").rows("Persona gaps")).to_have_count(1)


def test_a_phone_shows_each_repos_gap_in_a_hosts_tool_and_how_long_a_case_has_failed(floor, visit):
    for repo in ("mail", "wiki"):
        hosted = {"repo": repo, "target_host": "desk", "case_id": "c"}
        floor.send([recent(persona="admin", **hosted), recent(outcome="fail", **hosted)])
    reader = visit(floor, **PHONE).open("personas")
    rows = reader.rows("Persona gaps")
    expect(rows.locator("td:first-child .sub")).to_have_text(
        ["host desk, tested by mail", "host desk, tested by wiki"]
    )
    rows.first.hover(position={"x": 9, "y": 9})
    expect(rows.first.get_by_role("cell", name="+100")).to_be_in_viewport(ratio=0.9)
    row = reader.open("failures").rows("Failing now").first
    row.hover(position={"x": 9, "y": 9})
    expect(reader.page.get_by_role("columnheader", name="In a row")).to_be_in_viewport(ratio=0.9)
    expect(row.locator("td:visible").last).to_have_text("1")


def test_a_row_of_real_use_opens_the_model_that_made_its_calls(floor, visit):
    floor.send(recent(target_host=host) for host in (None, "desk") for _ in range(9))
    used = {"mode": "wild", "run_id": "use"}
    floor.send([recent(model="field", **used), recent(model="field", target_host="desk", **used)])
    floor.send(recent(model=model, persona="admin", **used) for model in ("a", "b", "b"))
    reader = visit(floor)
    for params, title, row, model in (
        ({"page": "tools"}, "Plugin tools", "userwild", "field"),
        ({"page": "tools"}, "Plugin tools", "adminwild", "b"),
        ({"page": "tools"}, "Plugin tools", "userci", "granite"),
        ({"page": "tools", "mode": "wild"}, "Host tools", "desk", "field"),
        ({"page": "real_use"}, "Every tool in use", "user", "field"),
        ({"page": "real_use"}, "Host tools in use", "desk", "field"),
    ):
        found = reader.open(**params).rows(title).filter(has_text=row)
        heading = reader.follow("notes.create", within=found).main.locator(".heading code")
        expect(heading).to_have_text(model)


def test_a_plugins_tool_and_a_hosts_of_the_same_name_are_kept_apart(floor, visit):
    hosted = {"target_host": "desk", "outcome": "fail"}
    floor.send([recent(case_id="own"), *(recent(case_id=f"h{n}", **hosted) for n in range(3))])
    reader = visit(floor).open("tools")
    expect(reader.rows("Plugin tools")).to_have_text([re.compile("100%.*1 of 1")])
    expect(reader.open("run", run_id="run-1").rows("Tools")).to_have_text(
        [re.compile("host desk.*0 of 3"), re.compile("plug-notes.*1 of 1")]
    )
    reader.follow("notes.create", within=reader.rows("Tools").last)
    expect(reader.rows("Cases")).to_have_text([re.compile("^own")])
    expect(reader.main).not_to_contain_text(re.compile("of [34]|schema-issue"))
    reader.follow("desk")
    expect(reader.rows("Cases")).to_have_count(3)
    expect(reader.card("Why it fails now")).to_contain_text("3 of 3 failing cases")


def test_every_link_to_a_tool_keeps_the_model(floor, visit):
    floor.send(recent(tool=f"t{n}") for n in range(20))
    for number, outcome in enumerate(("pass", "fail", "pass", "fail")):
        case = {"run_id": f"r{number}", "case_id": "c", "model": "other"}
        floor.send([recent(4 - number, outcome=outcome, **case), recent(persona="admin", **case)])
    reader, chosen = visit(floor), {"model": "other"}
    lists = ("tools", "states", "personas", "failures", "flaky", "events")
    for params in [
        chosen,
        *({"page": page} | chosen for page in lists),
        {"page": "run", "run_id": "r3"},
        {"page": "compare", "base": "r2", "head": "r3"},
        {"page": "event", "position": 21},
    ]:
        links = reader.open(**params).main.locator("a[href*='page=tool&']").all()
        models = [parse_qs(urlsplit(a.get_attribute("href")).query).get("model") for a in links]
        assert models == [["other"]] * max(len(links), 1), params


def test_comparing_runs_of_several_models_asks_which(floor, visit):
    for run_id, outcome in (("base", "pass"), ("head", "fail")):
        case = {"run_id": run_id, "case_id": "c"}
        floor.send([recent(model="a", **case), recent(model="b", outcome=outcome, **case)])
    reader = visit(floor).open("compare", base="base", head="head")
    for side in ("base", "head"):
        expect(reader.main).to_contain_text(
            re.compile(f"Which model.*{side} holds results of a, b")
        )
        reader.page.get_by_label(f"{side} model").select_option("b")
    expect(reader.main).to_contain_text("1 case regressed")


def test_a_single_result_hides_no_drop_in_the_pass_rate(floor, visit):
    floor.send(
        recent(case_id=str(n), tools_in_context=size, outcome="pass" if n < passed else "fail")
        | {"run_scope": "sweep"}
        for size, passed, total in ((5, 40, 40), (10, 39, 40), (20, 16, 40), (25, 1, 1))
        for n in range(total)
    )
    card = visit(floor).open("models").card("Where does it saturate?")
    expect(card).to_contain_text("drops past 10 tools in context.It is 99% up to there, and 40%")
    expect(card).to_contain_text("From the sweep of plug-notes.")


def test_a_small_ordinary_run_does_not_move_where_the_sweep_drops(floor, visit):
    def run(size, passed, total, **fields):
        outcomes = ["pass"] * passed + ["fail"] * (total - passed)
        return [
            recent(case_id=str(n), tools_in_context=size, outcome=outcome, **fields)
            for n, outcome in enumerate(outcomes)
        ]

    for size, passed in ((1, 29), (5, 29), (10, 28), (20, 15), (40, 9)):
        floor.send(run(size, passed, 30, run_scope="sweep"))
    floor.send(run(4, 2, 6, run_id="ordinary"))
    card = visit(floor).open("models").card("Where does it saturate?")
    expect(card).to_contain_text("drops past 10 tools in context.It is 96% up to there, and 40%")
    expect(card.locator(".point title")).to_contain_text([f"{n} tools" for n in (1, 5, 10, 20, 40)])
    expect(card.locator(".point")).to_have_count(5)


def test_two_benchmarks_of_one_model_on_one_day_are_told_apart(floor, visit):
    for hour in ("09", "15"):
        changes = {"report_id": f"nightly-{hour}", "created_at": f"2026-06-01T{hour}:00:00Z"}
        report = msgspec.structs.replace(benchmark("demo-large-8b", now()), **changes)
        floor.send([report_record(report)], "records")
    reader = visit(floor).open("bench")
    expect(reader.rows("Reports")).to_contain_text(["06-01 15:00:00 UTC", "06-01 09:00:00 UTC"])
    expect(reader.follow("Add").card("Categories").locator("th")).to_have_text(
        ["Area", *(f"demo-large-8b, 2026-06-01 {hour}:00:00 UTC" for hour in ("15", "09"))]
    )


def test_benchmarks_on_different_tasks_are_not_compared_as_alike(floor, visit):
    whole = benchmark("demo-large-8b", now())
    tasks = [task for task in whole.tasks if task.id != "code-1"]
    changes = {"tasks": tasks, "categories": categories_of(tasks)}
    part = msgspec.structs.replace(whole, report_id="part", model="other", **changes)
    floor.send(map(report_record, (whole, part)), "records")
    reader = visit(floor).open("bench")
    expect(reader.main).to_contain_text("come from different tasks.That goes for: Code.")
    expect(reader.rows("Categories").filter(has_text="different tasks")).to_have_text(
        [re.compile("^Code")]
    )
