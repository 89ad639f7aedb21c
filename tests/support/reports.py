"""Smoke reports and rulings for tests."""

import msgspec

from floor_contract.records import kinds
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND, RULING_KIND
from floor_contract.records.reports.smoke import KINDS, SmokeReport, SmokeTest, settle

RESULTS = {"p": "pass", "f": "fail", "r": "review"}


def smoke_report(results="ppprr", kinds=KINDS, **fields):
    """`results` has a letter a test: pass, fail or review."""
    tests = [
        SmokeTest(id=f"T{n}", kind=kind, result=RESULTS[letter], prompt="Well?", response="Quite.")
        for n, (kind, letter) in enumerate(zip(kinds, results, strict=True), 1)
    ]
    return settle(SmokeReport(**{"name": "anvil", "model": "anvil:v2", "tests": tests} | fields))


def report_record(report):
    return new_record(REPORT_KIND, msgspec.to_builtins(report), report.report_id)


def ruling(passed=(), failed=(), **fields):
    return {"by": "ada", "why": "I read it", "pass": list(passed), "fail": list(failed)} | fields


def ruling_record(report, recorded_at, *args, **fields):
    body = ruling(*args, report_id=report.report_id, **fields)
    return new_record(RULING_KIND, body, recorded_at=recorded_at)


def parse_report(raw):
    """The report, decoded and checked as a new record's body is."""
    report = kinds.decode_body(REPORT_KIND, raw)
    kinds.KINDS[REPORT_KIND].check(report)
    return report
