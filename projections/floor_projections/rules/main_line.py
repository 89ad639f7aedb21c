"""What a repo's main-line runs say of each case: which run had it last, and whether it is gone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from floor_contract.times import DAY
from floor_projections.items import Case, Sample, mark_time

GONE_AFTER = 14 * DAY

Tool = tuple[str, str, str | None]  # The start of a `Case`: a model, a tool and its host.


class Roster:
    """The cases of a run, without their outcomes. Runs of the same suite share one."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.proof: dict[Case, int] = {}  # The best that a pass of each case could prove.
        self.cases_of: defaultdict[Tool, list[Case]] = defaultdict(list)
        self.results: Counter[Case] = Counter()
        for sample in samples:
            self.proof[sample.case] = max(sample.proof, self.proof.get(sample.case, 0))
            self.results[sample.case] += 1
        for case in self.proof:
            self.cases_of[case[:3]].append(case)

    def __contains__(self, case: Case) -> bool:
        return case in self.proof

    def shares_a_case(self, other: "Roster") -> bool:
        return not self.proof.keys().isdisjoint(other.proof)


class MainRun(Struct, eq=False):
    run_id: str
    repo: str
    roster: Roster
    commit: int  # A run that names no commit has one of its own.
    latest: bytes  # The mark of its latest result, by which runs are ordered.
    began: int
    first_position: int
    is_full: bool
    met_plan: bool
    fails: dict[Case, list[Sample]]

    @property
    def time(self) -> int:
        return mark_time(self.latest)

    def has_a_pass(self, case: Case) -> bool:
        return self.roster.results[case] > len(self.fails.get(case, ()))


class _Track:
    """One tool's runs under one model, earliest first."""

    def __init__(self) -> None:
        self.runs: list[MainRun] = []
        self.last_run: dict[Case, MainRun] = {}
        self.full_at = 0
        self.whole: dict[Roster, MainRun] = {}  # The last full run of each that met its plan.


class MainLine:
    """One repo's main line, up to the last run that was added."""

    def __init__(self, runs: Sequence[MainRun] = ()) -> None:
        self.tools: dict[Tool, _Track] = {}
        self._commits: defaultdict[int, list[MainRun]] = defaultdict(list)
        self.add(runs)

    def add(self, runs: Sequence[MainRun]) -> None:
        """Takes runs in order of time, none of them earlier than those that it has."""
        last_of = {run.roster: run for run in runs}
        for run in runs:
            self._commits[run.commit].append(run)
            for tool, cases in run.roster.cases_of.items():
                track = self.tools.get(tool) or self.tools.setdefault(tool, _Track())
                track.runs.append(run)
                if last_of[run.roster] is run:
                    track.last_run.update(dict.fromkeys(cases, run))
                    track.full_at = run.time if run.is_full else track.full_at
                    if run.is_full and run.met_plan:
                        track.whole[run.roster] = run

    def cases(self, tool: Tool) -> dict[Case, MainRun]:
        """The tool's cases that are not gone, each with its latest run."""
        track = self.tools[tool]
        newest = track.runs[-1]
        return {
            case: run
            for case, run in track.last_run.items()
            if run is newest
            or not (track.full_at - run.time >= GONE_AFTER or self._dropped(case, run, newest))
        }

    def was_dropped(self, case: Case, last: MainRun) -> bool:
        """Whether any commit has dropped the case, even if it is no longer its tool's latest."""
        whole = self.tools[case[:3]].whole.values()
        return any(self._dropped(case, last, run) for run in whole if run is not last)

    def _dropped(self, case: Case, last: MainRun, later: MainRun) -> bool:
        """Whether the job that ran the case has run to its end on a later commit, without it."""
        runs = self._commits[later.commit]
        # An old job that was run again lacks the newer cases, and does not take them away.
        is_later = runs[0].latest > self._commits[last.commit][0].latest
        return (
            is_later
            and not any(case in run.roster for run in runs)
            and any(r.is_full and r.met_plan and r.roster.shares_a_case(last.roster) for r in runs)
        )
