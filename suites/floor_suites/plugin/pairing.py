"""Pairs what was expected with what came, one to one, in any order."""

from collections.abc import Sequence


def pairs(fits: Sequence[Sequence[int]]) -> dict[int, int]:
    """As many pairs as can be, from what came to what was expected, each by its index.

    `fits[n]` lists what would do for expected item n. Two items may fit the same thing, so an
    earlier one gives it up if it can have another.
    """
    owners: dict[int, int] = {}

    def seat(index: int, tried: set[int]) -> bool:
        for at in fits[index]:
            if at not in tried:
                tried.add(at)
                if at not in owners or seat(owners[at], tried):
                    owners[at] = index
                    return True
        return False

    for index in range(len(fits)):
        seat(index, set())
    return owners
