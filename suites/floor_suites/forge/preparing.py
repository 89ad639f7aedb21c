"""What the user asks of `forge`, and the examples that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from floor_contract.errors import BadInput
from floor_suites.clipping import some
from floor_suites.forge.course import Sitting, course, leaks
from floor_suites.forge.lessons import Chat, Lesson, lesson_of, rows_of
from floor_suites.forge.material import Material
from floor_suites.forge.workshop import Workshop
from floor_suites.reporting import Outlets
from floor_suites.runtimes import MAX_TOKENS


@dataclass(frozen=True)
class ForgeSettings:
    out: Path
    configs: Sequence[Path] = ()
    base: str | None = None
    held_out: Path | None = None
    check: Sequence[Path] = ()
    dataset_only: bool = False
    epochs: int = 3
    seed: int = 0
    budget: float | None = None
    repo: str | None = None
    max_tokens: int = MAX_TOKENS


class Prepared(NamedTuple):
    lessons: list[Lesson]
    skipped: list[str]
    sittings: list[Sitting]


def prepare(
    settings: ForgeSettings, material: Material, base: Chat | None, shop: Workshop, outlets: Outlets
) -> Prepared:
    """Makes the examples, and writes them."""
    lessons, skipped = [], []
    for job in material.to_teach:
        if (lesson := lesson_of(job, base)) and not leaks(lesson, material.unseen):
            lessons.append(lesson)
        else:
            skipped.append(f"{job.test.entry.tool} {job.test.case.case_id}")
    if skipped:
        outlets.warn(
            f"{len(skipped)} cases are skipped, since they have no whole answer or it quotes a "
            f"held-out prompt; give each an `answer`: {some(skipped, 50)}"
        )
    if all(lesson.job.test.case.expect for lesson in lessons):
        raise BadInput("no case has a whole call to teach; give some an `answer`")
    sittings = course(lessons, material.unseen, settings.epochs, settings.seed)
    held_out = (lesson_of(job) or Lesson(job, ()) for job in material.held_out)
    shop.write_data(
        (row for sitting in sittings for row in sitting),
        (row for lesson in held_out for row in rows_of(lesson)[0]),
    )
    return Prepared(lessons, skipped, sittings)
