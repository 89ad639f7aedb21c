"""Whether each case counts towards its tool's proof, and if not, why not."""

from collections.abc import Iterable
from typing import Literal, cast, get_args

from floor_contract.proof import CaseProof, Worth, least_worth, prompts, proving
from floor_projections.rules.cases import Case

# Where several jobs have a case, the first of these that applies in any of them stands.
Counts = Literal[
    "failing", "counts", "failing-copy", "copy", "alone", "old", "left-out", "other-tool",
    "no-call", "trained", "starter", "unfinished",
]  # fmt: skip


def counts_of(repos: Iterable[tuple[list[Case], bool]]) -> dict[int, Counts]:
    """By key, for the cases of one tool and model that are not gone.

    Takes the cases of each repo that tests the tool, and whether that repo has other tools.
    """
    found: dict[int, Counts] = {}
    first: dict[str, int] = {}  # For each prompt, the case that stands for it.
    for cases, has_rivals in repos:
        found |= {case.case_key: "unfinished" for case in cases if not case.runs}
        cases = [case for case in cases if case.runs and not case.is_gone]
        shown = [CaseProof(c.case_id, c.prompt_hash, c.is_failing, c.worth_now) for c in cases]
        proven = proving(shown, has_rivals)
        for case, prompt in zip(cases, prompts(shown), strict=True):
            key = case.case_key
            if case.is_failing:
                why: Counts = "failing"
            elif case.worth_now < least_worth(has_rivals):
                why = cast(Counts, Worth(case.worth_now).name.lower().replace("_", "-"))
            elif prompt not in proven:
                why = "failing-copy"
            else:
                why = "counts" if first.setdefault(prompt, key) == key else "copy"
            found[key] = min(why, found.get(key, why), key=get_args(Counts).index)
    return found
