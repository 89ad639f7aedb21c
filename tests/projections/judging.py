"""Holds a server's answers against those of the `plain_*` modules."""

from datetime import UTC, datetime, time, timedelta

from tests.projections import plain_fold, plain_gate, plain_insight
from tests.projections.plain_history import CASE, passes
from tests.projections.stories import NOW

OPTIONS = ("strict", "net", "ignore_flaky", "allow_removed", "allow_new")
WORDS = {
    "unfinished": "incomplete",
    "regressed": "regressed",
    "removed": "--allow-removed",
    "changed": "--allow-removed",
    "new": "--allow-new",
    "partial": "partial",
    "stand-in": "--allow-new",
    "silent job": "run all jobs",
}


def assert_rows(rows, fields, expected):
    rows = [row | {"job": row.get("job") or ""} for row in rows]
    found = {tuple(row[field] for field in fields): row for row in rows}
    assert len(found) == len(rows)
    assert found.keys() == expected.keys()
    for key, wanted in expected.items():
        assert {name: found[key][name] for name in wanted} == wanted, key


def rows_of(floor, history, route, key, **params):
    repos = sorted({result["repo"] for result in history.all})
    return [row for repo in repos for row in floor.get(route, repo=repo, **params)[key]]


def assert_counts(floor, name, history):
    def check(route, key, fields, expected, **params):
        assert_rows(rows_of(floor, history, route, key, **params), fields, expected)

    rollup, events = plain_fold.rollup, history.kept
    since, until = ((NOW - timedelta(days=days)).date() for days in (18, 3))
    inside = [event for event in events if since <= plain_fold.when(event).date() <= until]
    by_tool = ("repo", "tool", "persona", "mode")
    for chosen, span in ((events, {}), (inside, {"since": since, "until": until})):
        check("tools", "tools_summary", by_tool, rollup(chosen, *by_tool), **span)
    check("runs", "runs", ("run_id", "repo"), plain_fold.runs(history))
    check("chunks", "chunks", ("chunk_id", "repo"), rollup(events, "chunk_id", "repo"))
    hosts = floor.get("host-tools", target_host=f"{name}-host")["host_tools"]
    assert_rows(hosts, ("target_host", "tool"), rollup(events, "target_host", "tool"))
    for field, value in {(field, e[field]) for e in history.all for field in ("repo", "model")}:
        points = floor.get("trend", **{field: value})["points"]
        assert_rows(points, ["day"], plain_fold.trend(events, field, value))
    for model in {event["model"] for event in history.all}:
        own = [event for event in events if event["model"] == model]
        for route, key, field in (
            ("tool-count", "points", "tools_in_context"),
            ("models", "models", "model"),
        ):
            assert_rows(floor.get(route, model=model)[key], [field], rollup(own, field))


def assert_cases(floor, history):
    for route, key, fields, plain in (
        ("failures", "failures", (*CASE, "model"), plain_insight.failures),
        ("flaky", "flaky", (*CASE, "model", "job"), plain_insight.flaky),
        ("persona-gaps", "gaps", (*CASE[:3], "model"), plain_insight.persona_gaps),
        ("diagnoses", "diagnoses", (*CASE[:3], "model"), plain_insight.diagnoses),
    ):
        assert_rows(rows_of(floor, history, route, key), fields, plain(history))
    tagged = [row for row in rows_of(floor, history, "failures", "failures") if "de" in row["tags"]]
    assert rows_of(floor, history, "failures", "failures", tag="de") == tagged


def assert_milestone(floor, name, history, repo=None, **params):
    """With `repo`, its own tools. Else all of the story's, the host's too."""
    params = {"model": f"{name}-x", "min_cases": 2} | params
    tools = floor.get("milestone", **params, **({"repo": repo} if repo else {}))["tools"]
    ours = [
        t for t in tools if (t["repo"] or t["target_host"]).startswith((f"{name}/", f"{name}-"))
    ]
    rows = plain_insight.milestone(history, now=NOW, **params)
    expected = {
        key: row | plain_fold.stats(results)
        for key, (row, results) in rows.items()
        if repo in (None, key[0])
    }
    assert_rows(ours, CASE[:3], expected)
    if params.keys() == {"model", "min_cases"}:
        for tool in ours:
            assert_its_cases_agree(floor, tool, **params)


def assert_its_cases_agree(floor, tool, model, min_cases):
    """The cases marked as failing, or as counting, are those that the tool is judged by."""
    named = {key: tool[key] for key in CASE[:3] if tool[key]}
    kind = "host-tool" if tool["target_host"] else "plugin-tool"
    cases = floor.get("cases", model=model, target_kind=kind, **named)["cases"]
    counting = sum(case["proof"] == "counts" for case in cases)
    is_failing = any(case["state"] == "failing" for case in cases)
    assert tool["state"] == "stale" or is_failing == (tool["state"] == "failing")
    # A failing case may have another prompt in a job where it passes.
    assert is_failing or max(0, min_cases - counting) == tool["cases_needed"], (tool, cases)


def assert_history(floor, name, history, repo, **params):
    params = {"model": f"{name}-x", "min_cases": 2} | params
    points = floor.get("milestone/history", repo=repo, days=20, **params)["points"]
    assert len(points) == 20
    for point in points:
        day = datetime.fromisoformat(point["day"]).date()
        end = min(NOW, datetime.combine(day + timedelta(days=1), time(), UTC))
        rows = plain_insight.milestone(history, now=end, **params)
        rows = [row for key, (row, _) in rows.items() if key[0] == repo]
        assert (point["total"], point["callable"], point["proven"]) == (
            len(rows),
            sum(row["state"] == "callable" for row in rows),
            sum(row["proven"] for row in rows),
        ), (day, params)


def some_bars(chance):
    """Parameters of the milestone other than the defaults."""
    bars = {"runs": [1, 2, 9], "persona": ["user", "admin"], "threshold": [0.5, 1]}
    return {name: chance.choice(bars[name]) for name in chance.sample(sorted(bars), 2)}


def assert_gate(floor, history, head, chance):
    if head.is_retracted or head.mode == "wild" or head.scope == "sweep":
        return
    options = {name: "true" for name in OPTIONS if chance.random() < 0.2}
    verdict = floor.get("gate", run=head.id, repo=head.repo, **options)
    if not options:
        [listed] = floor.get("gate/runs", run_id=head.id, repo=head.repo)["runs"]
        assert (listed["verdict"], listed["verdict"] != "failed") == (
            verdict["verdict"],
            verdict["pass"],
        )
    parts = plain_gate.parts(history, head.id, head.repo, "strict" in options)
    objections = set().union(*(part.objections(options) for part in parts))
    context = head, options, objections, verdict["reasons"]
    said = " ".join(verdict["reasons"])
    if "unfinished" in objections:
        assert (verdict["pass"], WORDS["unfinished"] in said) == (False, True), context
        return

    def described(model, total, passed, compared, lists):
        return model, total, passed, compared, [(name, sorted(lists[name])) for name in lists]

    expected, found = [], []
    for part in parts:
        lists = part.lists(options)
        lists = {name: [(c[1], *c[3:]) for c in cases] for name, cases in lists.items()}
        counts = len(part.results), len(passes(part.results)), len(part.compared)
        expected.append(described(part.model, *counts, lists))
    for part in verdict["parts"]:
        lists = {n: [(c["tool"], c["case_id"], c["persona"]) for c in part[n]] for n in lists}
        found.append(described(*map(part.get, ("model", "total", "passed", "compared")), lists))
        for case in [*part["regressed"], *part["flaky"], *part["excused"]]:
            assert (case["baseline"]["outcome"], case["passed"] < case["total"]) == ("pass", True)
        for case in part["fixed"]:
            assert (case["baseline"]["outcome"], case["passed"]) == ("fail", case["total"])
        assert (part["base"] in part["bases"]) == (part["compared"] > 0), context
    assert sorted(found) == sorted(expected), context
    bases = {r.id for p in parts for job in p.jobs for its in job.baselines.values() for r in its}
    assert {base for part in verdict["parts"] for base in part["bases"]} <= bases, context
    assert verdict["pass"] == (not objections), context
    if "strict" not in objections:
        assert all(WORDS[each] in said for each in objections), context
