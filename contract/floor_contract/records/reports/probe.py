"""The protocol probe's report."""

from typing import Literal

from msgspec import Struct, field

from floor_contract.event import Name
from floor_contract.records.reports.base import Report

Result = Literal["PASS", "FAIL", "SKIP"]


class ProbeTurn(Struct, frozen=True, kw_only=True):
    """One exchange. A turn with `problems` failed, and is its test's last."""

    say: str
    reply: str
    calls: list[str] = field(default_factory=list)  # to the made-up file system
    problems: list[str] = field(default_factory=list)


class ProbeTest(Struct, frozen=True, kw_only=True):
    """One conversation. `required` is what a skipped test lacked."""

    id: str
    expected: str
    result: Result
    required: str | None = None
    turns: list[ProbeTurn] = field(default_factory=list)


class Disagreement(Struct, frozen=True, kw_only=True):
    """A test that the model graded otherwise than we did. `claimed` is null if it gave no line."""

    id: str
    measured: Result
    claimed: Result | None


class SelfReport(Struct, frozen=True, kw_only=True):
    """The model's own account of its tests, which changes no result."""

    reply: str
    disagreements: list[Disagreement]


class ProbeReport(Report, frozen=True, kw_only=True):
    """`verdict` is FAIL if a test failed, else INCOMPLETE, else PASS, or SKIP if all skipped."""

    suite: Literal["probe"] = "probe"
    name: Name
    spec_sha256: str | None = None
    runtime: str | None = None
    weights_digest: str | None = None
    vouched_for: list[str] = field(default_factory=list)
    planned: int
    passed: int
    failed: int
    skipped: int
    tests: list[ProbeTest]
    self_report: SelfReport | None = None
