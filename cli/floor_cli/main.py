"""The entry point: picks a command, imports that one alone, and turns errors into exit statuses."""

import argparse
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

from floor_contract import VERSION
from floor_contract.errors import BadInput, FloorError
from floor_contract.text import printable

COMMANDS = {
    "Run the floor": {
        "serve": "run the server, with its own PostgreSQL and NATS unless given others",
        "doctor": "check that a server really stores what it is sent",
        "demo": "look around in made-up results, on a throwaway server",
        "export": "write out the whole log",
        "rebuild": "replay the log into fresh projections",
        "verify": "compare the live projections with a replay of the log",
    },
    "Send and correct results": {
        "emit": "send events from files",
        "import": "send the results in other tools' files",
        "catalog": "show or set the tools that a repo has",
        "retract": "take a run that measured nothing out of the figures",
        "restore": "undo a retraction",
        "redact": "erase an event's free text",
    },
    "Read results": {
        "report": "show the rollups",
        "milestone": "show the share of tools that the model can call",
        "compare": "show what changed between two runs",
        "gate": "fail a CI job when a run regressed",
    },
    "Test a model": {
        "init": "write a starter config and CI workflow for a plugin",
        "test": "test a model's tool calls",
        "lint": "find what is wrong with a plugin's definitions and cases",
        "cases": "have a model write more cases",
        "tune": "search for better definitions, and say whether the gain is real",
        "forge": "teach a model the tools, and say whether the gain is real",
        "smoke": "run the five promotion tests",
        "rule": "record reviews and a ruling on a report",
        "eval-gate": "judge a candidate's scores against a baseline's",
        "bench": "benchmark a model reproducibly",
        "probe": "check that a model obeys a conversational protocol",
    },
    "Use a model": {
        "guard": "repair a model's tool calls in production, as a proxy before its server",
    },
}
_SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except FloorError as error:
        # An error may list several causes, one a line.
        for line in str(error).split("\n"):
            print(printable(line), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _run(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(_overview())
        return 0 if argv else 2
    name, *arguments = argv
    if name == "--version":
        print(f"granite-floor {VERSION}")
        return 0
    if name not in _SUMMARIES:
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, _SUMMARIES, 1))
        raise BadInput(f"granite-floor has no command {name!r}; --help lists them.{hint}")
    module = "import_" if name == "import" else name.replace("-", "_")
    command = import_module(f"floor_cli.commands.{module}")
    parser = argparse.ArgumentParser(
        prog=f"granite-floor {name}",
        description=_SUMMARIES[name],
        # An abbreviation that works today would break when a later release adds a flag like it.
        allow_abbrev=False,
    )
    command.configure(parser)
    args, left_over = parser.parse_known_args(arguments)
    if left_over:  # A file follows a flag. This is tried second, since it mishandles `--`.
        args = parser.parse_intermixed_args(arguments)
    status: int = command.run(args)
    return status


def _overview() -> str:
    lines = ["usage: granite-floor COMMAND [--help]"]
    for heading, group in COMMANDS.items():
        lines += ["", heading, *(f"  {name:<11}{summary}" for name, summary in group.items())]
    return "\n".join(lines)
