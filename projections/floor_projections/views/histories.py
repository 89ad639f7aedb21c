"""Each case's last results, read from as few main-line runs as can hold them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from floor_projections.items import Case, Sample
from floor_projections.rules.flaky import WINDOW
from floor_projections.rules.main_line import MainRun, Roster
from floor_projections.views.main_runs import last_runs, samples_of
from floor_store.database import Connection

History = list[tuple[bytes, int]]  # Each result's mark and commit, in order.
Enough = Callable[[int, bool], bool]  # Takes a number of results, and whether a whole run passed.


def fills_the_window(results: int, _: bool) -> bool:
    return results >= WINDOW


def ends_the_streak(_: int, has_passed: bool) -> bool:
    return has_passed


async def histories(
    connection: Connection,
    repo: str,
    model: str | None,
    pick: Callable[[list[MainRun]], Iterable[Case]],
    enough: Enough,
    without: str | None = None,
) -> dict[Case, History]:
    """For each case that `pick` finds in the last runs, its results back to where it has `enough`.

    `without` names a run to leave out.
    """
    most, needed = 2 * WINDOW, None
    while needed is None:
        runs = await last_runs(connection, repo, model, most)
        needed = await asyncio.to_thread(_needed, runs, pick, enough, most, without)
        most *= 8
    found: defaultdict[Case, History] = defaultdict(list)

    def note(run: MainRun, samples: Iterable[Sample]) -> None:
        cases = needed[run]
        for sample in samples:
            if sample.case in cases:
                found[sample.case].append((sample.mark, run.commit))

    with_passes = {run for run, cases in needed.items() if any(map(run.has_a_pass, cases))}
    for run in needed.keys() - with_passes:
        note(run, (sample for case in needed[run] for sample in run.fails[case]))
    async for run, samples in samples_of(connection, with_passes):
        note(run, samples)
        await asyncio.sleep(0)
    return {case: sorted(history) for case, history in found.items()}


def _needed(
    runs: list[MainRun],
    pick: Callable[[list[MainRun]], Iterable[Case]],
    enough: Enough,
    most: int,
    without: str | None,
) -> dict[MainRun, set[Case]] | None:
    """The cases for which to read each run, or None if runs older than these may be needed."""
    of_roster: defaultdict[Roster, list[MainRun]] = defaultdict(list)
    for run in runs:
        of_roster[run.roster].append(run)
    horizons = {roster: its[-most].time for roster, its in of_roster.items() if len(its) >= most}
    newest_first = [run for run in reversed(runs) if run.run_id != without]
    needed: defaultdict[MainRun, set[Case]] = defaultdict(set)
    for case in pick(runs):
        taken, since = _reaching_back(case, newest_first, enough)
        if any(time >= since and case in roster for roster, time in horizons.items()):
            return None
        for run in taken:
            needed[run].add(case)
    return needed


def _reaching_back(
    case: Case, runs: Sequence[MainRun], enough: Enough
) -> tuple[list[MainRun], int]:
    """The runs to read for a case, and the time before which no run can matter."""
    taken: list[MainRun] = []
    results, has_passed, since = 0, False, -1
    for run in runs:
        if since >= 0 and run.time < since:
            break
        if count := run.roster.results.get(case):
            taken.append(run)
            results, has_passed = results + count, has_passed or case not in run.fails
            if since < 0 and enough(results, has_passed):
                # Runs can overlap, so an earlier one may yet hold a later result.
                since = min([each.began for each in taken])
    return taken, since
