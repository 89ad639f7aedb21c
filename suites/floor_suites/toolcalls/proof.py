"""What one run's results prove of each tool. The floor judges the same over several runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from floor_contract.records.catalog import CatalogTool
from floor_suites.toolcalls.plan import Job

CASES_TO_PROVE = 10


@dataclass(frozen=True)
class Evidence:
    tool: str
    target_host: str | None
    # How many more distinct cases must pass, not counting those that prove nothing.
    cases_needed: int
    # Every result that was planned for the tool has been measured, and has passed.
    all_passed: bool

    @property
    def is_enough(self) -> bool:
        return self.all_passed and not self.cases_needed


def weigh(
    catalog: Sequence[str | CatalogTool], jobs: Sequence[Job], events: Mapping[Job, dict[str, Any]]
) -> list[Evidence]:
    """One for each tool of the catalog, whether or not it has a case."""
    found = []
    by_tool: dict[tuple[str, str | None], list[Job]] = {}
    for job in jobs:
        by_tool.setdefault((job.test.entry.tool, job.test.entry.target_host), []).append(job)
    for listed in catalog:
        key = (listed, None) if isinstance(listed, str) else (listed.tool, listed.target_host)
        own = by_tool.get(key, [])
        unpassed = {job.test for job in own if events.get(job, {}).get("outcome") != "pass"}
        proving = {
            job.test.case.case_id
            for job in own
            if not (job.test in unpassed or job.alone or job.test.case.expect)
            and job.source != "starter"
        }
        found.append(Evidence(*key, max(CASES_TO_PROVE - len(proving), 0), not unpassed))
    return found
