"""The report of teaching a model a plugin's tools, and the rule for its verdict."""

from typing import Literal

from msgspec import field
from msgspec.structs import replace

from floor_contract.errors import Refused
from floor_contract.event import Count, Name
from floor_contract.records.reports import tune
from floor_contract.records.reports.base import Report
from floor_contract.records.reports.tune import HeldOut, Passes

ForgeVerdict = Literal["BETTER", "UNPROVEN", "NO_GAIN", "HARMED"]


class ToolPasses(Passes, frozen=True):
    """`taught` is false for the tools of `--check`."""

    tool: str
    repo: str
    taught: bool


class ForgeReport(Report, frozen=True, kw_only=True):
    suite: Literal["forge"] = "forge"
    verdict: ForgeVerdict
    repo: Name | None = None
    base: str
    file: str  # The GGUF's name, with no folder.
    digest: str
    data_hash: str
    held_out: HeldOut
    calls: Passes  # The held-out cases that expect a call,
    no_calls: Passes  # and those that do not.
    check: Passes | None = None
    tools: list[ToolPasses]
    trained: Count  # Cases. Each may make several examples.
    skipped: list[str]
    examples: Count
    cases_to_settle: Count | None = None
    harmed: list[str] = field(default_factory=list)  # `settle` works it out.


def verdict_of(
    held_out: HeldOut, calls: Passes, no_calls: Passes, check: Passes | None
) -> ForgeVerdict:
    """`calls` stands apart, so that a model that only learnt never to call is not BETTER."""
    if any(each and is_harmed(each) for each in (calls, no_calls, check)):
        return "HARMED"
    if calls.total and not calls.after:
        return "NO_GAIN"
    return tune.verdict_of(held_out.fixed, held_out.broken)


def is_harmed(passes: Passes) -> bool:
    """Whether the rate fell by over ten points."""
    return 10 * (passes.before - passes.after) > passes.total


def settle(report: ForgeReport) -> ForgeReport:
    """The report with the names of the groups of cases that make it HARMED."""
    groups = {"calls": report.calls, "no_calls": report.no_calls, "check": report.check}
    return replace(report, harmed=[name for name, its in groups.items() if its and is_harmed(its)])


def check(report: ForgeReport) -> None:
    held, calls, no_calls = report.held_out, report.calls, report.no_calls
    tune.check_size(held)
    groups = [("calls", calls), ("no_calls", no_calls), ("check", report.check)]
    for name, each in (*groups, *(("tools", tool) for tool in report.tools)):
        if each and max(each.before, each.after) > each.total:
            raise Refused("invalid", f"{name} cannot have more passes than cases", name)
    for key in Passes.__struct_fields__:
        if getattr(calls, key) + getattr(no_calls, key) != getattr(held, key):
            message = f"held_out.{key} must be the sum of calls.{key} and no_calls.{key}"
            raise Refused("invalid", message, "held_out")
    always = held.before - held.broken
    if (
        always != held.after - held.fixed
        or not 0 <= always <= held.total - held.fixed - held.broken
    ):
        message = "held_out's fixed and broken do not fit its total, before and after"
        raise Refused("invalid", message, "held_out")
    if report.verdict != (earned := verdict_of(held, calls, no_calls, report.check)):
        raise Refused("invalid", f"verdict must be {earned}, given the figures", "verdict")
