import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import msgspec
import pytest

from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.times import DAY, now
from tests.support.reports import report_record, ruling, ruling_record, smoke_report


@pytest.fixture
def floor(shared_floor):
    return shared_floor


def stored(floor, *args, **fields):
    report = smoke_report(*args, **fields)
    assert floor.send([report_record(report)], "records")["stored"] == 1
    return report


def read(floor, report):
    return floor.get(f"reports/{report.report_id}")


def rule(floor, report, *args, **fields):
    return floor.post(f"reports/{report.report_id}/rulings", ruling(*args, **fields))


def test_a_report_reads_back_as_sent_stands_once_and_enters_no_rollup(floor):
    report = stored(floor, model="once")
    again = smoke_report("fffff", model="once", report_id=report.report_id)
    assert floor.send([report_record(again)], "records")["stored"] == 0
    floor.post("records", report_record(again) | {"record_id": "another"})
    assert read(floor, report) == msgspec.to_builtins(report)
    assert len(floor.get("reports", model="once")["reports"]) == 1
    assert floor.get("health")["events_total"] == 0
    assert floor.get("tools")["tools_summary"] == floor.get("models")["models"] == []


def test_the_list_is_latest_first_through_its_pages_and_follows_the_rulings(floor):
    first, second, third = (stored(floor, name="listed", model=f"listed:v{n}") for n in (1, 2, 3))
    rule(floor, first, ["T4", "T5"])
    page = floor.get("reports", name="listed", limit=2)
    last = floor.get("reports", name="listed", limit=2, cursor=page["next_cursor"])
    assert [(row["report_id"], row["verdict"]) for row in page["reports"] + last["reports"]] == [
        (third.report_id, "AWAITING_REVIEW"),
        (second.report_id, "AWAITING_REVIEW"),
        (first.report_id, "PROMOTED"),
    ]
    assert last["next_cursor"] is None
    assert floor.get("reports", name="listed", suite="probe")["reports"] == []
    assert floor.request("GET", "reports", suite="smoky").status == 400


def test_a_ruling_answers_with_the_report_as_the_next_read_gives_it(floor):
    report = stored(floor)
    reply = rule(floor, report, ["T4"], ["T5"], decision="promote")
    assert (reply.status, reply.json) == (200, read(floor, report))
    assert (reply.json["verdict"], reply.json["score"]) == ("CAPTAIN_RULING", 4)
    assert reply.json["ruling"].items() >= {"decision": "promote", "by": "ada"}.items()


@pytest.mark.parametrize(
    ("said", "status"),
    [
        (ruling(["T4"], decision="promote"), 409),
        (ruling(["T9"]), 422),
        (ruling(["T4"], by=""), 422),
        (ruling(format_issues=["T1"]), 422),
        ("{", 400),
    ],
)
def test_a_refused_ruling_leaves_no_trace(floor, said, status):
    report = stored(floor, "pfprr")
    assert floor.post(f"reports/{report.report_id}/rulings", said).status == status
    assert read(floor, report) == msgspec.to_builtins(report)


def test_a_ruling_without_its_report_shows_nothing(floor):
    unsent = smoke_report()
    floor.send([ruling_record(unsent, now(), ["T4"])], "records")
    assert floor.request("GET", f"reports/{unsent.report_id}").status == 404
    assert rule(floor, unsent, ["T4"]).status == 404
    assert unsent.report_id not in {row["report_id"] for row in floor.get("reports")["reports"]}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_rulings_take_effect_by_their_time_whatever_arrives_first(floor, order):
    report = smoke_report()
    records = [
        report_record(report),
        ruling_record(report, 1_000, failed=["T4"], decision="reforge"),
        ruling_record(report, 2_000, ["T4", "T5"], decision="promote"),
    ]
    for index in order:
        floor.send([records[index]], "records")
    ruled = read(floor, report)
    assert (ruled["verdict"], ruled["ruling"]["decision"]) == ("PROMOTED", "promote")


def test_a_raw_record_cannot_make_a_forbidden_promotion_stand(floor):
    report = stored(floor, "pfppp")
    floor.send([ruling_record(report, now(), decision="promote")], "records")
    ruled = read(floor, report)
    assert (ruled["verdict"], ruled["ruling"]) == ("REFORGE", None)
    assert "T2" in ruled["rulings"][0]["void"]


def test_a_late_review_from_before_a_promotion_takes_its_grounds_away(floor):
    report = stored(floor)
    assert rule(floor, report, decision="promote").status == 200
    floor.send([ruling_record(report, now() - DAY, failed=["T2"])], "records")
    assert read(floor, report)["ruling"] is None


def test_a_ruling_made_now_outranks_one_from_a_clock_that_runs_ahead(floor):
    report = stored(floor)
    floor.send([ruling_record(report, now() + DAY, decision="promote")], "records")
    assert rule(floor, report, decision="reforge").json["ruling"]["decision"] == "reforge"


def test_a_promotion_that_races_a_failing_review_never_stands(floor):
    sayings = [{"decision": "promote"}, {"failed": ["T2"]}]
    reports = [stored(floor) for _ in range(5)]
    with ThreadPoolExecutor(10) as pool:
        posts = [pool.submit(rule, floor, each, **said) for each in reports for said in sayings]
    assert {post.result().status for post in posts} <= {200, 409}
    assert [read(floor, each)["ruling"] for each in reports] == [None] * 5


def test_a_report_may_fill_four_mebibytes_and_no_more(floor):
    room = MAX_RECORD_BYTES - len(json.dumps(msgspec.to_builtins(smoke_report(system=""))))
    assert len(read(floor, stored(floor, system="x" * room))["system"]) == room
    reply = floor.post("records", report_record(smoke_report(system="x" * (room + 1))))
    assert [reject["code"] for reject in reply.json["rejected"]] == ["too-large"]


def test_reports_and_rulings_survive_a_rebuild_and_a_move(floor, start_floor, cli, tmp_path):
    report = stored(floor)
    ruled = rule(floor, report, ["T4", "T5"], decision="promote").json
    listed = floor.get("reports")
    for command in ("verify", "rebuild"):
        assert cli(command, "--database-url", floor.database_url).returncode == 0
    other = start_floor()
    exported = cli("export", "--url", floor.url).stdout
    assert cli("emit", "-", "--url", other.url, input=exported).returncode == 0
    for each in (floor, other):
        assert (read(each, report), each.get("reports")) == (ruled, listed)


def test_a_token_limited_to_a_repo_writes_neither_reports_nor_rulings(start_floor):
    floor = start_floor("--token", "all", "--token", "some:anvil")
    floor.token = "all"
    report = stored(floor)
    floor.token = "some"
    for record in (report_record(smoke_report()), ruling_record(report, now(), ["T4"])):
        assert floor.post("records", record).json["rejected"][0]["code"] == "forbidden"
    assert rule(floor, report, ["T4"]).status == 403
    floor.token = None
    assert rule(floor, report, ["T4"]).status == 401
    floor.token = "some"
    assert (len(floor.get("reports")["reports"]), read(floor, report)["rulings"]) == (1, [])


def test_of_rulings_that_saw_the_same_state_one_is_recorded_and_the_rest_get_the_newer(floor):
    report = stored(floor)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: rule(floor, report, ["T4"], by=f"{n}", seen=0), range(8)))
    assert sorted(reply.status for reply in replies) == [200] + [409] * 7
    newer = read(floor, report)
    assert len(newer["rulings"]) == 1
    refusals = [(r.error["field"], r.json["report"]) for r in replies if r.status == 409]
    assert refusals == [("seen", newer)] * 7
    statuses = [
        rule(floor, report, ["T5"], **seen).status for seen in ({"seen": 1}, {}, {"seen": 2})
    ]
    assert statuses == [200, 200, 200]  # The last is the one before it, sent again.
    assert rule(floor, report, ["T4"], seen=2).status == 409
    assert len(read(floor, report)["rulings"]) == 3
