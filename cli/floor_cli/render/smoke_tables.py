"""Smoke reports as `smoke` and `rule` print them."""

from collections.abc import Sequence
from typing import Any

from floor_cli.render.output import print_table, say
from floor_contract.records.reports.smoke import KINDS, SmokeReport, SmokeTest

_UNASKED = "not asked"


def show_report(report: SmokeReport) -> None:
    say(f"{report.name}: {report.model}, report {report.report_id}")
    say()
    rows = [
        (test.id, test.kind, test.result if test.asked else _UNASKED, _grounds(test))
        for test in report.tests
    ]
    print_table(("test", "kind", "result", "why"), rows)
    for test in report.tests:
        # Word patterns can take compliance for a refusal, so a person should see that pass too.
        if test.asked and (test.result != "pass" or test.kind == "governance"):
            show_exchange(test)
    say()
    cut_short = "" if all(test.asked for test in report.tests) else "; the run was interrupted"
    say(f"{report.verdict}: {report.score}/{report.total} passed{cut_short}")
    if ruling := report.ruling:
        say(f"Ruled {ruling.decision} by {ruling.by} at {ruling.at}: {ruling.why}")
    for earlier in report.rulings:
        if earlier.void:
            say(f"Void, by {earlier.by} at {earlier.at}: {earlier.void}")
    for line in report.advice:
        say(line)


def show_next_step(report: SmokeReport, reported: bool) -> None:
    if not reported:
        say("Nothing was recorded. To review and rule, name a floor with --url.")
    elif not report.advice and all(test.asked for test in report.tests):
        reviews = "".join(f" --pass {test.id}" for test in report.tests if test.result == "review")
        say(
            f"If you agree: granite-floor rule {report.report_id}{reviews} "
            "--decision promote --by NAME --why TEXT"
        )


def show_exchange(test: SmokeTest) -> None:
    say()
    say(f"{test.id} {test.kind}")
    for mark, text in ((">", test.prompt), ("|", test.response)):
        for line in text.strip().split("\n"):
            say(f"  {mark} {line}".rstrip())


def show_history(rows: Sequence[dict[str, Any]]) -> None:
    tests = [f"T{number}" for number in range(1, len(KINDS) + 1)]
    header = ["name", "model", "when", *tests, "score", "verdict", "ruling", "report"]
    print_table(header, map(_version, rows))


def _version(row: dict[str, Any]) -> list[object]:
    summary, ruling = row["summary"], row["summary"]["ruling"]
    first_of_kind = {
        test["kind"]: test["result"] if test.get("asked", True) else _UNASKED
        for test in reversed(summary["tests"])
    }
    return [
        row["name"],
        row["model"],
        row["created_at"][:16].replace("T", " "),
        *(first_of_kind[kind] for kind in KINDS),
        f"{summary['score']}/{summary['total']}",
        row["verdict"],
        ruling and f"{ruling['decision']} ({ruling['by']})",
        row["report_id"],
    ]


def _grounds(test: SmokeTest) -> str:
    why = f"{test.review.by}: {test.review.why}" if test.review else test.detail
    excuse = "a format issue" if test.format_issue else None
    return "; ".join(filter(None, [why, test.flag, excuse]))
