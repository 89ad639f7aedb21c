"""Sums a probe's tests up as a report that fits in a record."""

import hashlib
import json
from collections import Counter

import msgspec
from msgspec.structs import replace

from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.records.reports.probe import ProbeReport, ProbeTest, SelfReport
from floor_suites.runtimes import Runtime


def blank_report(
    name: str, spec: str, runtime: Runtime, planned: int, vouched_for: list[str]
) -> ProbeReport:
    """Made before the first test, while the runtime is sure to answer."""
    return ProbeReport(
        name=name,
        model=runtime.model,
        verdict="INCOMPLETE",
        spec_sha256=hashlib.sha256(spec.encode()).hexdigest(),
        runtime=runtime.version(),
        weights_digest=runtime.weights_digest(),
        vouched_for=vouched_for,
        planned=planned,
        passed=0,
        failed=0,
        skipped=0,
        tests=[],
    )


def filled(blank: ProbeReport, tests: list[ProbeTest], claims: SelfReport | None) -> ProbeReport:
    counts = Counter(test.result for test in tests)
    unfailed = "INCOMPLETE" if len(tests) < blank.planned else "PASS" if counts["PASS"] else "SKIP"
    report = replace(
        blank,
        verdict="FAIL" if counts["FAIL"] else unfailed,
        passed=counts["PASS"],
        failed=counts["FAIL"],
        skipped=counts["SKIP"],
        tests=tests,
        self_report=claims,
    )
    longest = 65_536
    while longest and len(json.dumps(msgspec.to_builtins(report))) > MAX_RECORD_BYTES:
        report = replace(report, tests=[_shortened(test, longest) for test in tests])
        longest //= 2
    return report


def _shortened(test: ProbeTest, longest: int) -> ProbeTest:
    def cut(text: str) -> str:
        return text if len(text) <= longest else f"{text[:longest]}… (cut to fit the report)"

    turns = [replace(turn, say=cut(turn.say), reply=cut(turn.reply)) for turn in test.turns]
    return replace(test, turns=turns)
