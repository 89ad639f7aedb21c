"""After a redaction, no table holds the secret."""

import json
import random

import pytest

from floor_contract.event import Event
from floor_contract.event_parsing import parse_event
from floor_projections.items import batch_of
from floor_store.redaction import erased
from tests.ingest.test_verdicts import publish
from tests.releases.record import HERE
from tests.support.events import event
from tests.support.tables import tables_holding

SECRET = "sk-SECRET"
REPAIR = {"rule_id": SECRET, "audit_reason": f"saw {SECRET}", "own": SECRET}
TEXTS = [
    *("fail_detail", "fail_sub_category", "prompt_version_hash", "pass_predecessor_event_id"),
    *("domain_kind", "runtime", "called_tool", "wrong_argument", "own"),
]
FREE_TEXT = dict.fromkeys(TEXTS, SECRET) | {
    "fail_sub_categories": [SECRET],
    "strengthen_recipes_applied": [SECRET],
    "tags": [SECRET],
    "replay_bundle": {"model": SECRET},
    "applied_repairs": [REPAIR],
    "multiturn": {"step_count": 2, "failed_at_step": 1, "expected_tools": [SECRET], "own": SECRET},
}
LEAK = event(outcome="fail", **FREE_TEXT)
# Whoever adds a field to the event must put it here or in FREE_TEXT.
STAYING = event(outcome="fail") | {
    **dict.fromkeys(["target_host", "chunk_id", "pass_id", "commit", "branch"], "name"),
    **dict.fromkeys(["tools_in_context", "chunk_size", "trial", "run_planned"], 3),
    **dict.fromkeys(["runner_scrubbed", "latency_unmeasured", "curable"], True),
    **dict.fromkeys(["job", "prompt_hash", "expect_hash"], "name"),
    "commit_time": "2026-05-24T11:00:00Z",
    "target_kind": "host-tool",
    "outcome_raw": "fail",
    "outcome_post_repair": "pass",
    "run_scope": "partial",
    "case_source": "starter",
    "expect": "no-call",
}
COUNTING_RULES = {
    f"floor_views.{table}"
    for table in ("results", "cell_totals", "cell_days", "repo_days", "tool_days")
}
MARKERS = {"fail_sub_category": "unknown-cause"}


@pytest.mark.parametrize("markers", [{}, MARKERS])
def test_of_all_the_fields_only_names_counts_and_markers_stay_and_they_give_every_figure(markers):
    whole = STAYING | FREE_TEXT | markers
    whole["fail_sub_categories"] = [whole["fail_sub_category"], SECRET]
    assert whole.keys() >= set(Event.__struct_fields__)
    before = parse_event(json.dumps(whole).encode())
    after = parse_event(erased(before.raw))
    assert json.loads(after.raw) == STAYING | markers | {
        "applied_repairs": [{"rule_id": "", "audit_reason": ""}],
        "multiturn": {"step_count": 2, "failed_at_step": 1, "expected_tools": []},
    }
    nameless = parse_event(
        json.dumps(whole | {"applied_repairs": [REPAIR | {"rule_id": ""}]}).encode()
    )
    assert (after.identity, batch_of(0, [after])) == (before.identity, batch_of(0, [nameless]))


def rejected_copies():
    bad = LEAK | {"latency_ms": 1.5}
    copies = [
        bad,
        bad | {"run_id": "a run that was rejected whole"},
        {"fail_detail": SECRET, "padding": "x" * 3_000} | bad,
        {"applied_repairs": [REPAIR]} | bad,
        {"expect": SECRET} | bad,
        {"case_source": SECRET} | LEAK,
        {"fail_sub_category": SECRET} | bad,
        {"multiturn": SECRET} | bad,
        LEAK | {"applied_repairs": SECRET},
        LEAK | {"fail_sub_categories": SECRET},
        LEAK | {"fail_sub_category": "another"},
        LEAK | {"multiturn": {"step_count": 1, "expected_tools": SECRET}},
        LEAK | {"repo": None},
        LEAK | {"own": "x" * 70_000},
    ]
    return [*map(json.dumps, copies), json.dumps(LEAK)[:-1], f"{SECRET} on a line of its own"]


async def send_copies(floor):
    copies = [*rejected_copies(), json.dumps(LEAK | {"latency_ms": 1})]
    for copy in copies:
        floor.post("events", copy)
        floor.post("/api/messages", {"to": "@floor", "content": copy})
    await publish(floor, copies)


async def test_a_secret_is_in_no_table_though_its_event_is_rejected_before_and_after(floor):
    floor.send([LEAK])
    await send_copies(floor)
    assert await tables_holding(floor, SECRET) == {"floor.log", "floor.rejects", *COUNTING_RULES}
    figures = floor.get("tools")
    figures["tools_summary"][0]["repair_rules"] = {"(other)": 1}

    assert floor.post("events/1/redact", {"reason": "a key"}).status == 200
    assert await tables_holding(floor, SECRET) == set()
    await send_copies(floor)
    assert await tables_holding(floor, SECRET) == set()

    assert floor.get("health")["rejected_total"] == 6 * len(rejected_copies())
    assert floor.get("tools") == figures


@pytest.mark.parametrize("together", [False, True])
async def test_a_redaction_that_comes_before_its_event_reaches_rejects_too(start_floor, together):
    first, second = start_floor(), start_floor()
    first.send([LEAK])
    older = json.loads(first.request("GET", "records").body)
    first.post("events/1/redact", {"reason": "a key"})
    redaction = json.loads(first.request("GET", "records", after=1).body)
    bad = older | {"body": LEAK | {"latency_ms": 1.5}}
    for records in [[bad, redaction, older]] if together else [[bad], [redaction], [bad], [older]]:
        second.post("records", records)
    assert await tables_holding(second, SECRET) == set()
    assert second.get("events")["events"][0]["event"] == first.get("events")["events"][0]["event"]


def test_a_reject_still_shows_what_is_no_free_text_and_all_of_another_repos(floor):
    floor.send([LEAK])
    floor.post("events/1/redact", {"reason": "a key"})
    plain = event(persona="root", fail_detail=None)
    theirs = event(persona="root", repo="other", fail_detail="why")
    floor.post("events", [plain, plain | {"own": "words"}, theirs])
    rejects = floor.get("rejects")["rejects"][::-1]
    cut = json.dumps(plain)[:-1] + ",…"
    assert [r["excerpt"] for r in rejects] == [json.dumps(plain), cut, json.dumps(theirs)]
    assert all(reject["message"].endswith('got "root"') for reject in rejects)


async def test_a_case_is_redacted_in_all_its_results_so_far_and_in_every_copy(start_floor, cli):
    floor, leak = start_floor("--token", "all", "--token", "theirs:other"), LEAK | {"case_id": "c"}
    ways = [{"model": "m"}, {"branch": "pr", "trial": 2}, {"persona": "admin"}]
    ways += [{"target_kind": "host-tool", "target_host": "h"}]
    ways += [{"run_id": f"run {n}"} for n in range(1_100)]
    others = [
        event(outcome="fail", fail_detail="stays", **{"case_id": "c"} | {name: "other"})
        for name in ("repo", "tool", "case_id")
    ]
    sent = [leak, *(leak | way for way in ways), *others, leak | {"latency_ms": 1}]
    floor.post("events", sent, token="all")

    def read(route):
        return floor.request("GET", route, token="all").body

    def redact(position, token):
        flags = ("--case", "--reason", "a key", "--url", floor.url, "--token", token)
        return cli("redact", str(position), *flags)

    figures, older = read("tools").replace(SECRET.encode(), b"(other)"), read("records")
    assert "this token is scoped" in redact(1, "theirs").stderr
    assert "there is no event at position 9999" in redact(9999, "all").stderr
    assert read("records") == older
    assert redact(2, "all").stdout.startswith("Redacted 1,105 results")
    assert (read("tools"), read("records").count(b'"stays"')) == (figures, 3)
    assert SECRET.encode() not in read("records") + read("rejects") + read("failures")
    assert cli("verify", "--database-url", floor.database_url).returncode == 0

    redactions = read("records").splitlines()[len(sent) - 1 :]
    lines, copy = older.splitlines() + redactions, start_floor()
    random.Random(1).shuffle(lines)
    for part in (lines[:1_000], lines[1_000:]):
        copy.post("records", b"\n".join(part))
    assert sorted(copy.request("GET", "records").body.splitlines()) == sorted(
        read("records").splitlines()
    )
    assert await tables_holding(copy, SECRET) == set()

    again = floor.post("events", [*sent, leak | {"run_id": "later"}], token="all").json
    assert (again["duplicates"], again["stored"]) == (len(sent), 1)
    assert SECRET.encode() in read("records")
    assert redact(2, "all").stdout.startswith("Redacted 1,106 results")
    assert SECRET.encode() not in read("records")


async def test_a_result_of_the_case_that_the_log_has_not_taken_is_redacted_too(floor, postgres):
    poison = "ALTER TABLE floor.log ADD CHECK (run_id <> 'poison')"
    postgres.execute(poison, floor.database_url)
    floor.post("events", [LEAK, LEAK | {"run_id": "poison"}])
    namesake = json.loads(floor.request("GET", "records").body) | {"body": LEAK | {"run_id": "n"}}
    assert floor.post("records", [namesake]).json["conflicts"] == 1
    stored = {"floor.log", "floor.rejects", "floor.set_aside"}
    assert await tables_holding(floor, SECRET) == stored | COUNTING_RULES
    assert floor.post("events/1/redact", {"reason": "a key", "case": True}).json["redacted"] == 3
    assert await tables_holding(floor, SECRET) == set()


async def test_an_upgrade_erases_what_an_earlier_release_left(postgres, start_floor, cli):
    database = postgres.create_database()
    postgres.execute((HERE / "2" / "database.sql").read_text(), database)
    left = json.dumps({"fail_sub_category": SECRET, "runtime": SECRET})[:-1] + ","
    postgres.execute(
        f"""
        UPDATE floor.log SET body = '{left}'::bytea || substr(body, 2)
        WHERE identity IN (TABLE floor.redacted);
        INSERT INTO floor.rejects (received_at, source, code, message, excerpt, identity, body)
        SELECT 0, 'http', 'conflict', '', '{left}', identity, body
        FROM floor.log JOIN floor.redacted USING (identity)
        UNION SELECT 0, 'http', 'malformed', '', '{left}', NULL, NULL
        """,
        database,
    )
    assert await tables_holding(start_floor(database_url=database), SECRET) == set()
    assert cli("verify", "--database-url", database).returncode == 0
