"""What an earlier release stored must open in this one. Add to these, and change none."""

from hashlib import sha256
from pathlib import Path

from floor_store.migrate import migrations

RELEASED_MIGRATIONS = ["cfb409bed106", "2708d97c9d02", "912df4eaf516"]
EXPORT = (Path(__file__).parents[1] / "cases" / "export-v1.jsonl").read_bytes()


def test_a_released_migration_never_changes():
    digests = [sha256(script.encode()).hexdigest()[:12] for script in migrations()]
    assert digests[: len(RELEASED_MIGRATIONS)] == RELEASED_MIGRATIONS


def test_a_first_format_export_with_every_kind_of_record_opens_whole(floor):
    assert floor.post("records", EXPORT).json["stored"] == EXPORT.count(b"\n")
    assert floor.request("GET", "records").body == EXPORT
    assert floor.get("health")["status"] == "ok"
    assert [(row["total"], row["failed"]) for row in floor.get("tools")["tools_summary"]] == [
        (2, 1)
    ]
    assert floor.get("catalog/plug-notes")["branch"] == "dev"
    reports = {
        row["suite"]: floor.get(f"reports/{row['report_id']}")
        for row in floor.get("reports")["reports"]
    }
    assert reports.keys() == {"smoke", "eval-gate", "bench", "probe"}
    assert len(reports["smoke"]["rulings"]) == 1
