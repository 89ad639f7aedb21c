"""A resumed run makes a new report. People's scores on its earlier reports go with it."""

import hashlib
from collections.abc import Iterator

import msgspec

from floor_contract.errors import FloorError
from floor_contract.records.record import new_record
from floor_contract.records.reports import RULING_KIND, Ruling
from floor_contract.records.reports.bench import BenchReport
from floor_emitter import Client
from floor_suites.reporting import Reporter, Tell


def with_earlier_scores(report: BenchReport, reporter: Reporter, warn: Tell) -> BenchReport:
    """Copies the rulings to a report that was just sent, and gives it as it then stands."""
    try:
        client = Client(reporter.url, reporter.token)
        earlier = list(_earlier(client, report))
        if records := [record for old in earlier for record in _copies(old, report)]:
            client.post("records", body=records)
        ruled = _read(client, report.report_id)
    except FloorError as error:
        warn(
            f"any scores that people gave {report.model} are not in this report: {error}. "
            "The next --resume that reaches the floor carries them over."
        )
        return report
    once = {task.id for old in earlier for task in old.tasks if task.human}
    if lost := [task.id for task in ruled.tasks if task.id in once and not task.human]:
        warn(f"the replies to {', '.join(lost)} have changed, so they need scoring again")
    return ruled


def _read(client: Client, report_id: str) -> BenchReport:
    return msgspec.convert(client.get("reports", report_id), BenchReport)


def _earlier(client: Client, report: BenchReport) -> Iterator[BenchReport]:
    for row in client.rows("reports", suite="bench", model=report.model):
        if row["report_id"] != report.report_id and row["created_at"] >= report.started_at[:19]:
            other = _read(client, row["report_id"])
            if other.started_at == report.started_at:
                yield other


def _copies(old: BenchReport, new: BenchReport) -> Iterator[dict[str, object]]:
    """A copy keeps its ruling's time, so that a later score still outranks it."""
    before, after = ({t.id: [s.reply for s in t.samples] for t in r.tasks} for r in (old, new))
    same = {task for task, replies in before.items() if after.get(task) == replies}
    for ruling in (each for each in old.rulings if not each.void):
        if scores := {task: score for task, score in ruling.scores.items() if task in same}:
            copy = Ruling(report_id=new.report_id, by=ruling.by, why=ruling.why, scores=scores)
            # Named by its content, so that no later --resume copies it twice.
            name = hashlib.sha256(msgspec.json.encode([ruling.at, copy])).hexdigest()[:32]
            yield new_record(RULING_KIND, copy, name) | {"recorded_at": ruling.at}
