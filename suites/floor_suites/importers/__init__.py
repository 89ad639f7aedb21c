"""Other tools' results, as events. A format is one module here, and one line in `FORMATS`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from floor_suites.importers import bfcl, ctrf, inspect, junit, promptfoo
from floor_suites.importers.results import ImportedRun


class Format(NamedTuple):
    # Takes the paths, the repo (by default the format's name) and the model (by default empty).
    read: Callable[[Sequence[Path], str, str], list[ImportedRun]]
    # Whether `read` would open this file in a folder, so that --events must not overwrite it.
    is_input: Callable[[Path], bool]
    # Defaults for --repo and --model where the files say nothing. The summary names each one used.
    stand_ins: Mapping[str, str] = {}
    # For --help: what those flags mean where they have no stand-in.
    meanings: Mapping[str, str] = {}


_ONE_MODEL = {"model": "the one model to import"}

FORMATS = {
    "junit": Format(junit.read, junit.is_input, {"repo": "junit", "model": "unknown"}),
    "bfcl": Format(bfcl.read, bfcl.is_input, meanings=bfcl.MEANINGS),
    "promptfoo": Format(promptfoo.read, promptfoo.is_input, {"repo": "promptfoo"}, _ONE_MODEL),
    "inspect": Format(inspect.read, inspect.is_input, {"repo": "inspect"}, _ONE_MODEL),
    "ctrf": Format(ctrf.read, ctrf.is_input, {"repo": "ctrf", "model": "unknown"}),
}
