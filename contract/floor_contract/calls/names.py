"""A tool's name as model servers take it."""

import re

LONGEST_NAME = 64


def plain_name(name: str) -> str:
    """By OpenAI's rules: `notes.create` is offered as `notes_create`."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:LONGEST_NAME]
