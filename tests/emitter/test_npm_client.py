"""The client that plugin CI uses today, unchanged."""

import json
import os
import re
import shutil
import subprocess
import uuid
from pathlib import Path

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from floor_contract.event import EVENT_KIND
from floor_contract.event_parsing import parse_event
from floor_contract.limits import MAX_COUNT
from floor_emitter import Client
from tests.suites.test_origin import checkout
from tests.support.events import event
from tests.support.npm import npm_project  # noqa: F401

RUN = str(uuid.UUID(int=7, version=4))


def node(project, action, events, **env):
    script = shutil.copy(Path(__file__).with_name("npm_events.mjs"), project)
    lines = "\n".join(json.dumps(one) for one in events).encode()
    return subprocess.run(
        ["node", script, action],
        input=lines,
        env=os.environ | env,
        capture_output=True,
        check=False,
    )


def npm_event(**fields):
    return {"fail_category": None, "fail_detail": None} | event(run_id=RUN, **fields)


def test_report_to_cluster_raises_the_total_by_what_it_sent(start_floor, npm_project):  # noqa: F811
    floor = start_floor("--token", "s3cret", "--public-reads")
    events = [npm_event() for _ in range(5)] + [npm_event(outcome="fail", fail_detail="cut \ud83d")]
    endpoint = f"{floor.url}/api/messages"
    refused = node(npm_project, "report", events, CHATBUS_ENDPOINT=endpoint, CHATBUS_TOKEN="no")
    assert b"401" in refused.stderr
    done = node(npm_project, "report", events, CHATBUS_ENDPOINT=endpoint, CHATBUS_TOKEN="s3cret")
    assert done.returncode == 0, done.stderr
    client = Client(floor.url)
    assert client.get("health")["events_total"] == 6
    (run,) = client.rows("runs", repo="plug-notes")
    assert (run["run_id"], run["total"], run["passed"]) == (RUN, 6, 5)


# Candidates lie on both sides of the client's rules, but within our limits. The client decides.
texts = st.sampled_from(["", " ", "a", "b", "\0", "\ud83d", "\udc00\ud83d", "😀", "\n"]) | st.text(
    max_size=8
)
names = texts.map(lambda text: text or "n")
counts = st.sampled_from([0, 1, 2, 1.0, -0.0, 1e15, MAX_COUNT])
values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
timestamps = st.builds(
    "{}T{}{}Z".format,
    st.sampled_from(["1970-01-01", "2024-02-29", "2400-02-29", "9999-12-31"]),
    st.sampled_from(["00:00", "23:59"]),
    st.sampled_from(["", ":00", ":59", ":59.9", ":59.999999999999", ":60"]),
)
bundles = st.builds(
    dict.__or__,
    st.fixed_dictionaries(
        {"system_prompt_hash": texts, "granite_response": texts},
        optional={
            "kind": st.just("tool-call"),
            "actual_tool_args": st.dictionaries(texts, values, max_size=2),
            "tool_state_before": st.dictionaries(texts, values, max_size=2),
            "multiturn_step": counts,
            "local_log_ref": texts,
        },
    ),
    st.dictionaries(st.sampled_from(["user_prompt", "user_prompt_hash"]), texts, min_size=1),
)
categories = ["schema-issue", "multiturn-state-loss", "hallucination", "silent-fail"]
categories += ["length-exceeded", "latency-spike", "text-leak"]
outcomes = st.sampled_from(
    [{"outcome": "pass", "fail_category": None}] * 3
    + [{"outcome": "fail", "fail_category": category} for category in [*categories, None]]
)
targets = st.sampled_from([{}, {"target_kind": "plugin-tool"}]) | st.fixed_dictionaries(
    {"target_kind": st.just("host-tool"), "target_host": texts}
)
repairs = st.fixed_dictionaries({"rule_id": texts, "audit_reason": texts})
fields = st.fixed_dictionaries(
    {
        "event_kind": st.just(EVENT_KIND),
        "run_id": st.sampled_from([RUN, RUN.upper()]),
        **dict.fromkeys(["case_id", "repo", "tool", "model"], names),
        "persona": st.sampled_from(["user", "admin", "any"]),
        "mode": st.sampled_from(["ci", "wild"]),
        "fail_detail": st.sampled_from([None, "é" * 500, "😀" * 250, "\ud83d" * 500]) | texts,
        "latency_ms": counts,
        "timestamp": timestamps,
    },
    optional={
        "multiturn": st.fixed_dictionaries(
            {
                "step_count": counts,
                "failed_at_step": st.none() | counts,
                "expected_tools": st.lists(texts, max_size=2),
            }
        ),
        "replay_bundle": bundles,
        "runner_scrubbed": st.booleans(),
        "outcome_raw": st.sampled_from(["pass", "fail"]),
        "outcome_post_repair": st.sampled_from(["pass", "fail", "unrepairable"]),
        "applied_repairs": st.lists(repairs, max_size=2),
        "pass_id": counts | names,
        "fail_sub_category": st.none() | texts,
        "fail_sub_categories": st.lists(texts, max_size=2),
        "strengthen_recipes_applied": st.lists(texts, max_size=2),
        **dict.fromkeys(["prompt_version_hash", "pass_predecessor_event_id", "domain_kind"], texts),
        **dict.fromkeys(["tools_in_context", "chunk_size"], counts),
        "chunk_id": names,
        "trial": values,  # Ours, and unknown to the client, which must strip it.
    },
)


def test_whatever_the_npm_schema_passes_we_accept(floor, npm_project):  # noqa: F811
    candidates = []

    # Node starts too slowly to be asked about one at a time, so the examples are gathered first.
    @settings(max_examples=400, suppress_health_check=list(HealthCheck))
    @given(fields, outcomes, targets)
    def gather(common, outcome, target):
        candidates.append(common | outcome | target)

    gather()
    verdicts = node(npm_project, "parse", candidates).stdout.splitlines()
    passed = [line for line in verdicts if line != b"null"]
    assert len(verdicts) == len(candidates) > len(passed) >= 80
    for line in passed:
        parse_event(line)

    sent = [json.loads(line) | {"case_id": f"case-{n}"} for n, line in enumerate(passed[-100:])]
    done = node(npm_project, "report", sent, CHATBUS_ENDPOINT=f"{floor.url}/api/messages")
    assert done.returncode == 0, done.stderr
    assert Client(floor.url).get("health")["events_total"] == len(sent)


def test_the_readmes_address_gives_the_npm_clients_events_their_origin(
    floor,
    npm_project,  # noqa: F811
    tmp_path,
):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    [step] = yaml.safe_load(re.search(r"```yaml\n(.*?)```", readme, re.DOTALL)[1])
    checkout(tmp_path, "main")
    builds = {
        "main": ("", "refs/heads/main"),
        "main#&branch=+": ("", "refs/heads/main#&branch=+"),
        "refs/tags/main": ("", "refs/tags/main"),
        "pull-request/main": ("main", "refs/heads/main"),
    }
    for branch, (head_ref, ref) in builds.items():
        github = {"HEAD_REF": head_ref, "REF": ref, "SHA": "abc", "JOB": "j", "ENV": "env"}
        env = os.environ | {f"GITHUB_{name}": value for name, value in github.items()}
        script = step["run"].replace("https://HOST", floor.url)
        subprocess.run(["bash", "-ec", script], env=env, cwd=tmp_path, check=True)
        name, _, endpoint = (tmp_path / "env").read_text().splitlines()[-1].partition("=")
        done = node(npm_project, "report", [npm_event(tool=branch)] * 2, **{name: endpoint})
        assert done.returncode == 0, done.stderr
    stored = [row["event"] for row in Client(floor.url).rows("events")]
    assert sorted(e["branch"] for e in stored) == sorted(builds)
    assert all((e["commit"], e["job"], e["branch"]) == ("abc", "j", e["tool"]) for e in stored)
    assert all(e["commit_time"] for e in stored)
    assert floor.get("health")["rejected_total"] == 0
