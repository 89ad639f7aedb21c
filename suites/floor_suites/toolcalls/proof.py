"""What one run's results prove of each tool. The floor judges the same over several runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from floor_contract.event_parsing import stored_event
from floor_contract.proof import CASES_TO_PROVE, CaseProof, Worth, proving, worth
from floor_contract.records.catalog import CatalogTool
from floor_emitter.lines import encode
from floor_suites.plugin.hashes import prompt_hash
from floor_suites.plugin.plan import Job
from floor_suites.toolcalls.events import RunFields, to_event
from floor_suites.toolcalls.runner import Measured


@dataclass(frozen=True)
class Evidence:
    tool: str
    target_host: str | None
    # How many more distinct prompts must pass, not counting those that prove nothing.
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
    by_tool: dict[tuple[str, str | None], list[CaseProof]] = {}
    for job in jobs:
        entry = job.test.entry
        by_tool.setdefault((entry.tool, entry.target_host), []).append(_shown(job, events.get(job)))
    for listed in catalog:
        key = (listed, None) if isinstance(listed, str) else (listed.tool, listed.target_host)
        own = by_tool.get(key, [])
        needed = max(CASES_TO_PROVE - len(proving(own, has_rivals=len(catalog) > 1)), 0)
        found.append(Evidence(*key, needed, not any(case.is_failing for case in own)))
    return found


def at_best(catalog: Sequence[str | CatalogTool], jobs: Sequence[Job]) -> list[Evidence]:
    """What the cases would prove if all of them passed."""
    return weigh(catalog, jobs, {job: _passing(job) for job in jobs})


def provable(jobs: Iterable[Job]) -> int:
    """How many of one tool's cases would count towards its proof, given a pass and a rival."""
    return len(proving((_shown(job, _passing(job)) for job in jobs), has_rivals=False))


def _shown(job: Job, event: dict[str, Any] | None) -> CaseProof:
    case, passed = job.test.case, event is not None and event["outcome"] == "pass"
    its_worth = worth(stored_event(encode(event))) if event and passed else Worth.UNFINISHED
    return CaseProof(case.case_id, prompt_hash(case), not passed, its_worth)


def _passing(job: Job) -> dict[str, Any]:
    run = RunFields("run", "repo", "model", None, None, None, 1, "full")
    return to_event(Measured(job, (), None, 0), run)
