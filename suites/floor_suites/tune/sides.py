"""Divides the cases between the search and the final test."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from floor_contract.held_out import FEWEST_HELD_OUT, falls_out
from floor_suites.plugin.hashes import prompt_hash
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import Quotes, words
from floor_suites.plugin.toolbox import BoundCase


class Sides(NamedTuple):
    tuning: list[BoundCase]
    held_out: list[BoundCase]

    @property
    def lack(self) -> str | None:
        """Why these cases are too few to tune on."""
        if len(self.held_out) < FEWEST_HELD_OUT:
            return (
                f"only {len(self.held_out)} cases are held out, and a gain cannot be told from "
                f"chance on fewer than {FEWEST_HELD_OUT}"
            )
        if all(test.case.source == "starter" for test in self.tuning):
            return "no case is left for the search"
        return None

    def leak_into(self, *texts: object) -> bool:
        quotes = Quotes(*texts)
        return any(test.case.prompt in quotes for test in self.held_out)


def divide(jobs: Sequence[Job], named: set[BoundCase] | None, taught: Container[str] = ()) -> Sides:
    """`named` are the cases of `--held-out`, if that was given.

    `taught` has the hashes of the prompts that the model was trained on. None is held out.
    """
    known = {_asked(job.test) for job in jobs if prompt_hash(job.test.case) in taught}
    held: dict[str, BoundCase] = {}
    others = []
    for job in jobs:
        test = job.test
        is_real = job.source != "starter"
        is_picked = is_real and _falls_out(test) if named is None else test in named
        if not is_picked or _asked(test) in known:
            others.append(test)
        elif is_real:  # Copies of a prompt are one piece of evidence, and would shrink the p-value.
            held.setdefault(_asked(test), test)
    return Sides([test for test in others if _asked(test) not in held], [*held.values()])


def _asked(test: BoundCase) -> str:
    return words(" ".join(test.case.users_turns))


def _falls_out(test: BoundCase) -> bool:
    return falls_out(test.entry.tool, test.entry.target_host, test.case.case_id, test.entry.persona)
