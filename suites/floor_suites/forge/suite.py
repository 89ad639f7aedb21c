"""Teaches a model the tools, ships it as a GGUF, and judges that file on cases it never saw."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from floor_contract.errors import BadInput
from floor_contract.records.reports.forge import ForgeReport
from floor_suites.ending import Ending
from floor_suites.forge.lessons import lesson_of
from floor_suites.forge.material import gather
from floor_suites.forge.preparing import ForgeSettings, Prepared, prepare
from floor_suites.forge.workshop import check_out, workshop
from floor_suites.reporting import Outlets

_EXTRA = ("torch", "transformers", "peft", "accelerate")


class Forged(NamedTuple):
    prepared: Prepared
    held_out: int
    report: ForgeReport | None  # None with --dataset-only.


def run(settings: ForgeSettings, outlets: Outlets) -> Ending[Forged]:
    if not (settings.base or settings.dataset_only):
        raise BadInput("name the model to teach, as in --base ibm-granite/granite-4.0-350m")
    check_out(settings.out)
    material = gather(settings.configs or [Path()], settings.held_out, settings.check, outlets)
    for job in material.to_teach:  # A wrong answer is found before any model is loaded.
        lesson_of(job)
    if settings.dataset_only:
        with workshop(settings.out) as shop:
            prepared = prepare(settings, material, None, shop, outlets)
        return Ending(Forged(prepared, len(material.held_out), None), True)
    if not all(map(find_spec, _EXTRA)):
        raise BadInput("forge needs the extra granite-floor[forge]; in a clone, run `make forge`")
    from floor_suites.forge.making import make

    prepared, report = make(settings, material, outlets)
    is_good = report.verdict in ("BETTER", "UNPROVEN")
    return Ending(Forged(prepared, len(material.held_out), report), is_good, to_send=[report])


def is_an_assistant() -> bool:
    """Under `accelerate launch`, every process but the first only helps to train."""
    return "LOCAL_RANK" in os.environ and os.getenv("RANK", "0") != "0"
