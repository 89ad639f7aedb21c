"""Reads a config for the two things that the guard takes from it: `repair` and `timezone`."""

from pathlib import Path

from pydantic import Field

from floor_suites.files import read_data, validate
from floor_suites.plugin.config import Config, Entry
from floor_suites.plugin.script_config import SCRIPT_SUFFIXES, evaluate
from floor_suites.reporting import Tell


class GuardConfig(Config):
    """A config of `test`, in which a misspelt key is still an error. Requests bring the tools."""

    tools: list[Entry] = Field(default_factory=list)


def load_guard_config(path: Path, tell: Tell) -> GuardConfig:
    data = evaluate(path, tell) if path.suffix.lower() in SCRIPT_SUFFIXES else read_data(path)
    return GuardConfig() if isinstance(data, list) else validate(data, GuardConfig, path)
