"""Runs a suite, sends and prints what it found, and picks the exit status. All suites end here."""

import argparse
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TypeVar

from floor_cli.render import output
from floor_contract.errors import FloorError, Unreachable
from floor_emitter.address import named_url
from floor_suites.ci_systems import is_ci
from floor_suites.ending import Ending
from floor_suites.reporting import Outlets, Reporter

T = TypeVar("T")


def reporter_from(args: argparse.Namespace) -> Reporter:
    """For a command that has the flags of `add_floor`."""
    return Reporter(named_url(args.url), args.token, output.caution)


def conclude(
    args: argparse.Namespace,
    run: Callable[[Outlets], Ending[T]],
    show: Callable[[Ending[T], argparse.Namespace], None],
    reporter: Reporter | None = None,
    *,
    only_sends: bool = False,
) -> int:
    """Gives 0 only for a run that finished and passed, and raises whatever stopped another.

    In CI it must also have been delivered, since the spool goes with the runner. A command that
    `only_sends` must deliver anywhere, and its answer is no if the floor refuses.
    """
    reporter = reporter or Reporter()
    with ExitStack() as at_end:
        # The SIGTERM that cancels a CI job keeps its results, as Ctrl-C does.
        handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        at_end.callback(signal.signal, signal.SIGTERM, handler)
        with closing(reporter):
            ending = run(Outlets(output.warn, output.progress, reporter))
            at_end.callback(show, ending, args)  # Even if the sending is interrupted.
            for record in ending.to_send:
                reporter.send(record)
    if (cause := ending.unfinished) is not None:
        if not (isinstance(cause, FloorError) and cause.exit_status == 1):
            raise cause
        output.warn(str(cause))  # A plain no, which a failed delivery outranks.
    if reporter.unsendable:
        raise reporter.unsendable
    if only_sends and reporter.is_refused and not reporter.is_lost:
        return 1
    if reporter.failure and (only_sends or is_ci(os.environ)):
        only_waits = not (reporter.is_lost or reporter.is_refused)
        if not (only_waits and args.spool_ok):
            advice = "; if the spool will be kept and sent later, give --spool-ok" * only_waits
            raise Unreachable(f"the run was not delivered: {reporter.failure}{advice}")
    return 0 if ending.passed else 1
