"""The insight views, on small cases whose answers can be read off."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.events import event


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def states(floor, **params):
    return {tool["tool"]: tool["state"] for tool in floor.get("milestone", **params)["tools"]}


def test_each_tool_has_the_first_state_that_fits(floor):
    def result(tool, run, days, outcome="pass", case_id="c"):
        at = ago(days=days)
        return event(tool=tool, run_id=run, timestamp=at, outcome=outcome, case_id=case_id)

    floor.request("PUT", "catalog/plug-notes", {"tools": ["new", "old", "bad", "shaky", "good"]})
    floor.send(
        [
            result("old", "r0", 15, "fail"),
            result("shaky", "r1", 2, "fail"),
            *(result(tool, "r2", 1) for tool in ("shaky", "good", "bad", "removed")),
            result("bad", "r2", 1, "fail", "hard"),
        ]
    )
    milestone = floor.get("milestone")
    expected = {"new": "untested", "old": "stale", "bad": "failing", "shaky": "unsteady"}
    assert states(floor) == expected | {"good": "callable"}
    assert (milestone["model"], milestone["total"], milestone["share"]) == ("granite", 5, 0.2)
    shares = {"callable": 1, "share": 0.2, "proven": 0, "proven_share": 0}
    shares["by_state"] = milestone["by_state"]
    assert milestone["repos"] == [{"repo": "plug-notes", "total": 5} | shares]
    assert set(milestone["by_state"].values()) == {1}
    assert states(floor, runs=1)["shaky"] == states(floor, threshold=0.5)["shaky"] == "callable"
    assert states(floor, stale_days=20)["old"] == "failing"
    assert b">callable tools 20% proven 0%<" in floor.request("GET", "badge.svg").body
    for nothing in ({"repo": "<script>"}, {"model": "other"}):
        assert b">not tested<" in floor.request("GET", "badge.svg", **nothing).body


def test_the_model_is_the_one_asked_for_else_the_servers_else_the_most_tested(start_floor):
    floor = start_floor()
    assert floor.get("milestone")["model"] is floor.get("milestone")["share"] is None
    sweeps = [event(model="swept", run_scope="sweep") for _ in range(5)]
    floor.send([event(model="a"), event(model="b"), event(model="b"), *sweeps])
    assert floor.get("milestone")["model"] == "b"
    floor.arguments += ["--floor-model", "a"]
    assert floor.restart().get("milestone")["model"] == "a"
    assert floor.get("milestone", model="c")["by_state"]["untested"] == 1


def test_a_runner_with_a_clock_in_the_future_does_not_stay_latest(shared_floor):
    case = {"repo": "clock", "case_id": "c"}
    shared_floor.send([event(**case, run_id="x", outcome="fail", timestamp="2999-01-01T00:00Z")])
    assert len(shared_floor.get("failures", repo="clock")["failures"]) == 1
    shared_floor.send([event(**case, run_id="y", timestamp=ago(seconds=0))])
    assert shared_floor.get("failures", repo="clock")["failures"] == []


def test_a_late_pass_cuts_a_streak_that_is_longer_than_the_kept_results(shared_floor):
    def result(day, outcome):
        at = f"2026-03-{day:02}T12:00:00.000Z"
        return event(repo="streak", case_id="c", run_id=f"d{day}", timestamp=at, outcome=outcome)

    shared_floor.send([result(day, "fail") for day in range(1, 32) if day != 4])
    shared_floor.send([result(4, "pass")])
    [failure] = shared_floor.get("failures", repo="streak")["failures"]
    assert (failure["streak"], failure["failing_since"]) == (27, "2026-03-05T12:00:00.000Z")
    assert shared_floor.get(f"events/{failure['position']}")["event"]["run_id"] == "d31"
    [case] = shared_floor.get("cases", repo="streak")["cases"]
    assert [r["timestamp"][8:10] for r in case["results"]] == [str(day) for day in range(12, 32)]


def test_confusions_add_up_the_cases_that_fail_now(shared_floor):
    def result(case_id, run_id="new", outcome="fail", **more):
        at = ago(days=int(run_id == "old"))
        case = {"repo": "confused", "case_id": case_id, "run_id": run_id, "timestamp": at}
        return event(**case, outcome=outcome, **more)

    def confusions():
        rows = shared_floor.get("confusions", repo="confused")["confusions"]
        return [(row["called_tool"], row["wrong_argument"], row["cases"]) for row in rows]

    shared_floor.send(
        [
            result("secret", wrong_argument="day"),
            *(result(case, called_tool="decoy", trial=n) for case in "ab" for n in (1, 2)),
            result("fixed", "old", called_tool="decoy"),
            result("fixed", outcome="pass"),
            result("elsewhere", "pr", called_tool="decoy", branch="feature"),
        ]
    )
    assert confusions() == [("decoy", None, 2), (None, "day", 1)]
    failures = shared_floor.get("failures", repo="confused")["failures"]
    [position] = [row["position"] for row in failures if row["case_id"] == "secret"]
    shared_floor.post(f"events/{position}/redact", {"reason": "the model made the key up"})
    assert confusions() == [("decoy", None, 2)]


def sweep(repo, run_id, passed, cases=30, **more):
    """`passed` has how many cases pass at each count of tools."""
    run = {"repo": repo, "run_id": run_id, "run_scope": "sweep", "model": "swept"} | more
    return [
        event(**run, case_id=f"c{n}", tools_in_context=size, outcome="pass" if n < ok else "fail")
        for size, ok in passed.items()
        for n in range(cases)
    ]


def test_saturation_comes_from_one_repos_sweep_alone(shared_floor):
    def saturation(**params):
        return shared_floor.get("tool-count", model="swept", **params)["saturation"]

    shared_floor.send(sweep("swept", "ordinary", {4: 3}, cases=6, run_scope="full"))
    shared_floor.send(sweep("easy", "ordinary", {30: 200}, cases=200, run_scope="full"))
    assert saturation() is None
    shared_floor.send(sweep("swept", "sweep", {1: 29, 5: 29, 10: 28, 20: 15, 40: 9}))
    found = [saturation()[name] for name in ("up_to", "drops_at", "repo", "model")]
    assert found == [10, 20, "swept", "swept"]
    assert saturation(repo="easy") is None


def test_saturation_uses_only_the_cases_that_ran_at_every_count(shared_floor):
    events = sweep("uneven", "sweep", {5: 10}, cases=10, model="uneven")
    shared_floor.send(events + sweep("uneven", "sweep", {20: 10}, model="uneven"))
    found = shared_floor.get("tool-count", repo="uneven")["saturation"]
    assert (found["up_to"], found["drops_at"]) == (20, None)


def test_compare_lists_what_changed_and_a_case_passes_only_if_all_its_results_do(shared_floor):
    def run(run_id, **outcomes):
        return [
            event(repo="compared", run_id=run_id, case_id=case, trial=trial, outcome=outcome)
            for case, each in outcomes.items()
            for trial, outcome in enumerate(each.split(), 1)
        ]

    shared_floor.send(run("base", same="pass", worse="pass pass", better="fail", gone="pass"))
    shared_floor.send(run("head", same="pass", worse="pass fail", better="pass", new="fail"))
    found = shared_floor.get("compare", base="base", head="head")
    lists = {name: [c["case_id"] for c in found[name]] for name in list(found)[:4]}
    assert lists == {
        "regressed": ["worse"],
        "fixed": ["better"],
        "added": ["new"],
        "removed": ["gone"],
    }
    assert (found["p_value"], found["head"]["failed"]) == (1, 2)
    assert shared_floor.get(f"events/{found['regressed'][0]['position']}")["event"]["trial"] == 2

    shared_floor.send([event(repo="compared", run_id="head", model="other")])
    reply = shared_floor.request("GET", "compare", base="base", head="head")
    assert (reply.status, reply.error["field"]) == (400, "head_model")
    assert shared_floor.get("compare", base="base", head="head", head_model="granite") == found
    assert shared_floor.request("GET", "compare", base="typo", head="head").status == 404


def test_a_retracted_run_leaves_the_figures_with_what_arrives_later_until_restored(shared_floor):
    floor, run = shared_floor, {"repo": "retracted", "run_id": "broken"}
    floor.send([event(repo="retracted", latency_ms=5), event(**run, latency_ms=9_000)])
    total = floor.get("health")["events_total"]
    assert floor.post("runs/broken/retract", {}).error["field"] == "reason"
    assert floor.post("runs/typo/retract", {"reason": "down"}).status == 404
    assert floor.post("runs/broken/retract", {"reason": "down"}).status == 200
    floor.send([event(**run)])

    [row] = floor.get("tools", repo="retracted")["tools_summary"]
    assert (row["total"], row["latency_ms"]["max"]) == (1, 5)
    assert floor.get("health")["events_total"] == total + 1
    assert len(floor.get("events", run_id="broken")["events"]) == 2
    assert floor.get("runs/broken")["retracted"] is True
    assert floor.post("runs/broken/restore").status == 200
    assert floor.get("tools", repo="retracted")["tools_summary"][0]["total"] == 3


def test_a_run_id_that_spans_repos_needs_to_say_which(shared_floor):
    shared_floor.send([event(run_id="build-7", repo=repo) for repo in ("one", "two")])

    def retracted():
        return {
            r["repo"] for r in shared_floor.get("runs", run_id="build-7")["runs"] if r["retracted"]
        }

    assert shared_floor.post("runs/build-7/retract", {"reason": "x"}).error["field"] == "repo"
    shared_floor.post("runs/build-7/retract", {"reason": "x", "all_repos": True})
    assert retracted() == {"one", "two"}
    shared_floor.post("runs/build-7/restore", {"repo": "two"})
    assert retracted() == {"one"}


def test_a_retraction_reads_no_other_repos_events(floor, postgres):
    floor.send([event(repo="other"), event(run_id="good"), event(run_id="bad")])
    postgres.execute(
        "UPDATE floor.log SET body = 'unreadable' WHERE repo = 'other'", floor.database_url
    )
    assert floor.post("runs/bad/retract", {"reason": "down"}).status == 200
    assert floor.get("models")["models"][0]["total"] == 2
    assert floor.get("health")["projections"]["errors"] == 0


def test_a_catalog_put_now_replaces_one_from_a_clock_that_runs_ahead(shared_floor):
    body = {"repo": "ahead", "tools": ["old"], "branch": "dev"}
    record = {"record_kind": "granite-floor.catalog.v1", "record_id": "ahead", "body": body}
    shared_floor.send([record | {"recorded_at": "2999-01-01T00:00:00Z"}], "records")
    tools = ["new", {"tool": "draw", "target_host": "host"}]
    assert shared_floor.request("PUT", "catalog/ahead", {"tools": tools}).status == 200
    catalog = shared_floor.get("catalog/ahead")
    assert (catalog["tools"], catalog["branch"]) == (tools, None)


@pytest.mark.parametrize("redaction_first", [False, True])
def test_a_redaction_erases_the_text_everywhere_and_changes_no_figure(start_floor, redaction_first):
    floor = start_floor()
    chain = {"step_count": 1, "failed_at_step": 0, "expected_tools": [], "note": "SECRET"}
    declared = {"job": "unit", "commit_time": "2026-05-24T11:00:00Z"}
    declared |= {"prompt_hash": "p", "expect_hash": "e"}
    leak = event(
        **declared,
        outcome="fail",
        fail_detail="SECRET",
        replay_bundle={"x": "SECRET"},
        own="SECRET",
        case_source="starter",
        multiturn=chain,
    )
    floor.post("events", leak | {"latency_ms": 1.5})
    floor.send([leak, leak | {"latency_ms": 1}])
    figures, before = floor.get("tools"), floor.request("GET", "records").body
    assert b"SECRET" in floor.request("GET", "rejects").body
    assert floor.post("events/2/redact", {"reason": "a key"}).status == 404
    assert floor.post("events/1/redact", {"reason": "a key"}).status == 200
    if redaction_first:  # Another server hears of the redaction before it gets an older export.
        redaction = json.loads(floor.request("GET", "records", after=1).body)
        floor = start_floor()
        floor.send([redaction, json.loads(before)], "records")

    assert floor.send([leak, leak | {"latency_ms": 2}])["duplicates"] == 2
    for route in ("events", "records", "rejects", "failures"):
        assert b"SECRET" not in floor.request("GET", route).body
    assert floor.get("tools") == figures
    kept = floor.get("events")["events"][0]["event"]
    assert (kept["multiturn"]["step_count"], kept["case_source"]) == (1, "starter")
    assert declared.items() <= kept.items()
