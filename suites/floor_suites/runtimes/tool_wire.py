"""Tools as servers take them, under names without dots."""

from collections.abc import Sequence
from typing import Any

from floor_contract.calls.names import LONGEST_NAME, plain_name
from floor_suites.runtimes.chat import Tool


class Aliases:
    """A reversible name for each tool that OpenAI's rules allow: `notes.create`, `notes_create`."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        # Names that are fine claim themselves first, so no alias is another tool's own name.
        self._names = {tool.name: tool.name for tool in tools if plain_name(tool.name) == tool.name}
        for name in sorted({tool.name for tool in tools} - self._names.keys()):
            alias, number = plain_name(name), 1
            while alias in self._names:
                number += 1
                alias = f"{plain_name(name)[: LONGEST_NAME - len(str(number)) - 1]}_{number}"
            self._names[alias] = name
        self._aliases = {name: alias for alias, name in self._names.items()}

    def alias(self, name: str) -> str:
        return self._aliases.get(name, name)

    def name(self, alias: str) -> str:
        """A tool's own name, from either form. An unknown one stays as it is."""
        return self._names.get(alias, alias)


def declare(tools: Sequence[Tool], aliases: Aliases) -> list[dict[str, Any]]:
    return [
        {
            "type": "function",
            "function": {
                "name": aliases.alias(tool.name),
                "description": tool.description,
                "parameters": {"type": "object", "properties": {}} | tool.parameters,
            },
        }
        for tool in tools
    ]
