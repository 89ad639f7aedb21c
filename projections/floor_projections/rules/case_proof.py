"""Whether each case counts towards its tool's proof, and if not, why not."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, cast, get_args

from floor_contract.proof import CaseProof, Worth, least_worth, prompts, proving

# Where several jobs have a case, the first of these that applies in any of them stands.
Counts = Literal[
    "failing", "counts", "failing-copy", "copy", "alone", "old", "left-out", "other-tool",
    "no-call", "trained", "starter", "unfinished",
]  # fmt: skip


class InJob(NamedTuple):
    """A case that is not gone, in one job."""

    key: int
    is_finished: bool  # It has a result that counts.
    shown: CaseProof


def what_counts(repos: Iterable[tuple[list[InJob], bool]]) -> dict[int, Counts]:
    """By key, for the cases of one tool and model.

    Takes the cases of each repo that tests the tool, and whether that repo has other tools.
    """
    found: dict[int, Counts] = {}
    first: dict[str, int] = {}  # For each prompt, the case that stands for it.
    for cases, has_rivals in repos:
        found |= {case.key: "unfinished" for case in cases if not case.is_finished}
        keys = [case.key for case in cases if case.is_finished]
        shown = [case.shown for case in cases if case.is_finished]
        proven = proving(shown, has_rivals)
        for key, case, prompt in zip(keys, shown, prompts(shown), strict=True):
            if case.is_failing:
                why: Counts = "failing"
            elif case.worth < least_worth(has_rivals):
                why = cast(Counts, Worth(case.worth).name.lower().replace("_", "-"))
            elif prompt not in proven:
                why = "failing-copy"
            else:
                why = "counts" if first.setdefault(prompt, key) == key else "copy"
            found[key] = min(why, found.get(key, why), key=get_args(Counts).index)
    return found
