"""Any order, batching and repetition of the same records gives the figures of a plain fold."""

import json
import random
from datetime import UTC, datetime, time, timedelta, timezone
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.projections.plain_fold import CASE, PlainFold, stats, when
from tests.support.events import event

NOW = datetime.now(UTC)
CHUNKED = {"tools_in_context": 7, "chunk_id": "t"}
MARKED = [{"case_source": "starter"}, {"expect": "no-call"}, {"case_source": [1], "expect": 0.5}]
_examples = count()
unshrunk = settings(phases=[Phase.generate])  # A smaller seed is no simpler a story.


def story(seed, name):
    """Runs that overlap in time, on and off the main line, and decisions about them."""
    chance = random.Random(seed)
    pick = chance.choice
    repos = [f"{name}/a", f"{name}/b%"]
    tools = [("t.one", None), ("t.two", None), ("h.draw", f"{name}-host")]
    fail_rate = {(repo, tool): pick([0, 0.03, 0.4, 0.97]) for repo in repos for tool in tools}
    events = []
    for number in range(pick([3, 12, 70])):
        # Never near the 14-day line, which the clock might cross while the test runs.
        start = NOW - timedelta(days=pick([1, 1, 1, 2, 3, 9, 17, 25]), hours=3)
        run = {
            "run_id": f"{name}-{number // 2}",
            "repo": repos[number % 2],
            "mode": pick(["ci"] * 9 + ["wild"]),
            **pick([{}] * 8 + [{"branch": "dev"}, {"branch": "master"}, {"run_scope": "sweep"}]),
            **pick([{}, {"run_planned": 6}]),
            **pick([{}, {"commit": f"c{chance.randrange(12)}"}]),
        }
        if "run_scope" not in run:
            run |= pick([{}, {}, {}, {"run_scope": "partial"}])
        models = pick(["x", "x", "x", "y", "xy"])
        for tool, host in tools:
            # The last of these is a second trial of the first.
            tests = [(0, "user", 1), (1, "user", 1), (0, "admin", 1), (0, "user", 2)]
            for case, persona, trial in chance.sample(tests, pick([0, 4, 4, 3, 2])):
                at = start + timedelta(
                    seconds=chance.randrange(pick([9, 3000])), microseconds=len(events)
                )
                fails = chance.random() < fail_rate[run["repo"], (tool, host)]
                result = {
                    "tool": tool,
                    "case_id": f"c{case}",
                    "persona": persona,
                    "trial": trial,
                    "model": f"{name}-{pick(models)}",
                    "latency_ms": int(chance.lognormvariate(5, 3)),
                    "timestamp": at.astimezone(
                        timezone(timedelta(hours=pick([0, -9])))
                    ).isoformat(),
                    **({"target_host": host} if host else {}),
                    **pick([{}, {"tools_in_context": pick([0, 1])}, CHUNKED]),
                    **pick([{}] * 6 + MARKED),
                    **pick(
                        [{}, {}, {"outcome_raw": "fail"}, {"outcome_post_repair": "unrepairable"}]
                    ),
                }
                if fails:
                    category = pick(["schema-issue", "text-leak"])
                    result |= {"outcome": "fail", "fail_category": category, "fail_detail": str(at)}
                events.append(event(**run, **result))
    return events, [
        _decision(chance, f"{name}-{n}", n, events, tools) for n in range(pick([0, 8])) if events
    ]


def _decision(chance, record_id, number, events, tools):
    about = chance.choice(events)
    kind = chance.choice(["catalog", "retraction", "retraction", "restoration"])
    if kind == "catalog":
        listed = [{"tool": t, "target_host": h} if h else t for t, h in [*tools, ("t.new", None)]]
        body = {"repo": about["repo"], "tools": chance.sample(listed, 3)}
        body |= chance.choice([{}, {"branch": "dev"}, {"branch": None}])
    else:
        about = chance.choice([about, events[0]])
        body = {"run_id": about["run_id"], "repo": chance.choice([about["repo"], None])}
    return record(kind, body, record_id, f"2026-01-01T00:00:{number:02}Z")


def record(kind, body, record_id, recorded_at):
    head = {"record_kind": f"granite-floor.{kind}.v1", "record_id": record_id}
    return head | {"recorded_at": recorded_at, "body": body}


def deliver(floor, events, records, seed):
    chance = random.Random(seed)
    items = [record("event", each, "any", each["timestamp"]) for each in events] + records
    items += chance.sample(items, len(items) // 4)
    chance.shuffle(items)
    while items:
        size = chance.choice([1, 7, 40, 300])
        floor.send(items[:size], "records")
        items = items[size:]


def assert_rows(rows, fields, expected):
    found = {tuple(row[field] for field in fields): row for row in rows}
    assert len(found) == len(rows)
    assert found.keys() == expected.keys()
    for key, wanted in expected.items():
        assert {name: found[key][name] for name in wanted} == wanted, key


def assert_figures(floor, name, events, records):
    plain = PlainFold(events, records)
    repos, models = [f"{name}/a", f"{name}/b%"], [f"{name}-x", f"{name}-y"]

    def rows(route, key, **params):
        return [row for repo in repos for row in floor.get(route, repo=repo, **params)[key]]

    by_tool = ("repo", "tool", "persona", "mode")
    assert_rows(rows("tools", "tools_summary"), by_tool, plain.rollup(*by_tool))
    since, until = ((NOW - timedelta(days=days)).date() for days in (18, 3))

    def inside(event):
        return since <= when(event).date() <= until

    spanned = rows("tools", "tools_summary", since=since, until=until)
    assert_rows(spanned, by_tool, plain.rollup(*by_tool, keep=inside))
    hosts = floor.get("host-tools", target_host=f"{name}-host")["host_tools"]
    assert_rows(hosts, ("target_host", "tool"), plain.rollup("target_host", "tool"))
    assert_rows(rows("runs", "runs"), ("run_id", "repo"), plain.runs())
    assert_rows(rows("chunks", "chunks"), ("chunk_id", "repo"), plain.rollup("chunk_id", "repo"))
    assert_rows(rows("failures", "failures"), (*CASE, "model"), plain.failures())
    assert_rows(rows("flaky", "flaky"), (*CASE, "model"), plain.flaky())
    assert_rows(rows("personas", "personas"), ("repo", "tool"), plain.personas())
    assert_rows(rows("persona-gaps", "gaps"), (*CASE[:3], "model"), plain.persona_gaps())
    assert_rows(rows("diagnoses", "diagnoses"), (*CASE[:3], "model"), plain.diagnoses())
    spanned = rows("personas", "personas", since=since, until=until)
    assert_rows(spanned, ("repo", "tool"), plain.personas(inside))
    for repo in repos:
        assert_rows(floor.get("trend", repo=repo)["points"], ["day"], plain.trend("repo", repo))
    for model in models:
        assert_rows(floor.get("trend", model=model)["points"], ["day"], plain.trend("model", model))
        for route, key, field in (
            ("tool-count", "points", "tools_in_context"),
            ("models", "models", "model"),
        ):
            expected = plain.rollup(field, keep=lambda e, model=model: e["model"] == model)
            assert_rows(floor.get(route, model=model)[key], [field], expected)
    assert_milestone(floor, name, plain, models[0], repos[0])


def assert_milestone(floor, name, plain, model, repo):
    tools = floor.get("milestone", model=model, min_cases=2)["tools"]
    ours = [
        t for t in tools if (t["repo"] or t["target_host"]).startswith((f"{name}/", f"{name}-"))
    ]
    rows = plain.milestone(model, NOW, 2)
    assert_rows(ours, CASE[:3], {key: row | stats(found) for key, (row, found) in rows.items()})
    points = floor.get("milestone/history", model=model, repo=repo, min_cases=2, days=20)["points"]
    assert len(points) == 20
    for point in points:
        day = datetime.fromisoformat(point["day"]).date()
        end = min(NOW, datetime.combine(day + timedelta(days=1), time(), UTC))
        rows = [row for key, (row, _) in plain.milestone(model, end, 2).items() if key[0] == repo]
        assert (point["total"], point["callable"], point["proven"]) == (
            len(rows),
            sum(row["state"] == "callable" for row in rows),
            sum(row["proven"] for row in rows),
        ), day


@settings(unshrunk, max_examples=25)
@given(seed=st.integers(0, 2**32), order=st.integers(0, 2**32))
def test_live_figures_are_those_of_a_plain_fold(shared_floor, seed, order):
    name = f"story{next(_examples)}"
    events, records = story(seed, name)
    before = shared_floor.get("health")["events_total"]
    deliver(shared_floor, events, records, order)
    assert_figures(shared_floor, name, events, records)
    health = shared_floor.get("health")
    assert (health["events_total"], health["status"]) == (before + len(events), "ok")


@pytest.mark.parametrize("seed", [5, 6])
def test_figures_survive_a_rebuild_a_restart_and_a_move(start_floor, cli, tmp_path, seed):
    stories = {f"s{n}": story(100 * seed + n, f"s{n}") for n in range(4)}
    assert any(records for _, records in stories.values())

    def check(floor):
        for name, (events, records) in stories.items():
            assert_figures(floor, name, events, records)
        assert floor.get("health")["events_total"] == sum(len(e) for e, _ in stories.values())

    floor = start_floor()
    for events, records in stories.values():
        deliver(floor, events, records, seed)
    assert cli("verify", "--database-url", floor.database_url).returncode == 0
    done = cli("rebuild", "--database-url", floor.database_url, "--json")
    assert json.loads(done.stdout)["skipped"] == 0
    check(floor)
    check(floor.restart())

    export = cli("export", "--url", floor.url).stdout
    (tmp_path / "export.jsonl").write_text(export)
    other = start_floor()
    assert cli("emit", "--url", other.url, tmp_path / "export.jsonl").returncode == 0
    other.settle()
    check(other)
    assert cli("export", "--url", other.url).stdout == export
    assert other.get("repos") == floor.get("repos")
