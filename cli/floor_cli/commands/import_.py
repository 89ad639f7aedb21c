"""`granite-floor import`: turns other tools' result files into events."""

import argparse
import os
from collections import Counter
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from typing import Any

from floor_cli import options
from floor_cli.render.output import Page, percent, plural, print_json, print_lines, progress
from floor_contract.errors import BadInput, Refused
from floor_contract.event import MAIN_BRANCHES
from floor_contract.times import parse_time
from floor_emitter import Client, Receipt
from floor_emitter.address import resolve
from floor_suites.ci_systems import read_build
from floor_suites.importers import junit
from floor_suites.importers.first_import import first_tested, stand_in_time, stored_results
from floor_suites.importers.results import ImportedRun, default_run_id, events
from floor_suites.origin import catalog_branch, ci_branch
from floor_suites.reporting import Reporter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("format", choices=("junit", "bfcl"))
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument(
        "--repo", type=options.name, help="default: junit; for bfcl, what stands before /CATEGORY"
    )
    parser.add_argument(
        "--model", type=options.name, help="default: unknown; for bfcl, the one model to import"
    )
    parser.add_argument("--run-id", type=options.name, help="default: made from the files' content")
    parser.add_argument(
        "--timestamp", type=_time, help="for results that the files do not time (default: now)"
    )
    parser.add_argument("--commit", type=options.name, help="what was tested (default: the CI's)")
    parser.add_argument(
        "--branch", type=options.name, help="default: the CI's; none counts as the main line"
    )
    parser.add_argument("--events", type=Path, metavar="FILE", help="also write the events here")
    options.add_server(parser, optional=True)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    runs = _named(_read(args), args)
    summaries = []
    total = sum(len(one.results) for one in runs.values())
    with (
        Reporter(args.url, args.token, args.events) as reporter,
        progress("results", total) as step,
    ):
        reporter.flush()  # An earlier import may still wait in the spool, and what it says stands.
        can_ask = reporter.url and not reporter.receipt.problem and not resolve(args.url).is_bus
        client = Client(args.url, args.token, retries=0) if can_ask else None
        for run_id, one in runs.items():
            summaries.append(_send(one, run_id, args, reporter, client, step))
    receipt = reporter.receipt
    if args.json:
        totals = {
            key: sum(s[key] for s in summaries) for key in ("total", "passed", "failed", "skipped")
        }
        counts = ("stored", "duplicates", "conflicts", "queued", "spooled")
        sent = {name: getattr(receipt, name) for name in counts} | {"rejected": receipt.rejected}
        print_json({**totals, "runs": summaries, "url": reporter.url, **sent})
    else:
        print_lines(_page(summaries, _delivery(reporter.url, receipt, args.events)).lines)
    if receipt.problem and receipt.delivered + receipt.spooled + len(receipt.rejected) < total:
        return 3  # Neither the server nor the spool has them.
    return (
        1 if receipt.rejected or (receipt.spooled and isinstance(receipt.problem, Refused)) else 0
    )


def _send(
    one: ImportedRun,
    run_id: str,
    args: argparse.Namespace,
    reporter: Reporter,
    client: Client | None,
    step: Callable[[int], None],
) -> dict[str, Any]:
    """Reports one run's events, and gives its summary."""
    stored = stored_results(client, one, run_id)
    time = stand_in_time(one, run_id, args.timestamp, stored, is_sent=bool(reporter.url))
    # A floor that gave no results will give no catalog either.
    main = None if stored is None else catalog_branch(one.results[0].repo, args.url, args.token)
    current = (
        args.commit or read_build(os.environ).commit or None,
        args.branch or ci_branch(os.environ, None, main)[0],
    )
    firsts = first_tested(one, run_id, current, stored) if reporter.url else repeat(current)
    for event, first in zip(events(one, run_id, time), firsts, strict=False):
        commit, branch = tested = args.commit or first[0], args.branch or first[1]
        origin = {"commit": commit, "branch": branch}
        reporter.event(event | {key: value for key, value in origin.items() if value})
        step(1)
    if tested != current:
        one.notes.append("it was imported before, and keeps that import's commit and branch")
    why = f"its branch is {branch}" if branch else "it names no branch"
    is_aside = one.scope in ("benchmark", "sweep")
    return _summary(one, run_id, time) | {
        **origin,
        "main_line": not is_aside and branch in (*MAIN_BRANCHES, main),
        "why": f"it is a {one.scope}" if is_aside else why,
    }


def _read(args: argparse.Namespace) -> list[ImportedRun]:
    for path in args.paths:
        if not path.exists():
            raise BadInput(f"{path}: there is no such file or folder")
        if args.events and _is_input(args.events, path):
            raise BadInput(f"{args.events}: --events would overwrite it; name another file")
    if args.format == "bfcl":
        from floor_suites.importers import bfcl  # Brings pydantic and YAML with it.

        return [
            one for path in args.paths for one in bfcl.read(path, args.repo or "bfcl", args.model)
        ]
    one = junit.read(args.paths, args.repo or "junit", args.model or "unknown")
    for flag, value, stand_in in (("repo", args.repo, "junit"), ("model", args.model, "unknown")):
        if value is None:
            one.notes.append(f'no --{flag} was given; "{stand_in}" stands in')
    return [one]


def _is_input(file: Path, path: Path) -> bool:
    """Whether the file is the path, or one that an importer would read in that folder."""
    if not file.exists():
        return False
    is_read = file.suffix.lower() == ".xml" or file.stem.endswith(("_score", "_result"))
    is_read |= "possible_answer" in file.resolve().parts
    return file.samefile(path) or (is_read and file.resolve().is_relative_to(path.resolve()))


def _named(runs: list[ImportedRun], args: argparse.Namespace) -> dict[str, ImportedRun]:
    if args.run_id is None:
        return {default_run_id(one, args.commit, args.branch): one for one in runs}
    if len(runs) == 1:
        return {args.run_id: runs[0]}
    named = {f"{args.run_id}-{one.model}": one for one in runs}
    if len(named) < len(runs):
        raise BadInput("two of the folders hold the same model; import each with its own --run-id")
    return named


def _summary(one: ImportedRun, run_id: str, time: str) -> dict[str, Any]:
    totals = Counter(result.repo for result in one.results)
    passes = Counter(result.repo for result in one.results if result.failure is None)
    lacking = {
        f"no time; {time} stands in": sum(r.timestamp is None for r in one.results),
        "no latency; they enter no latency figure": sum(r.latency_ms is None for r in one.results),
        "no known cause of failure; they show as unknown-cause": sum(
            r.failure is not None and r.failure.sub_category == "unknown-cause" for r in one.results
        ),
    }
    return {
        "run_id": run_id,
        "model": one.model,
        **_counts(passes.total(), totals.total()),
        "skipped": one.skipped,
        "repos": [{"repo": repo, **_counts(passes[repo], totals[repo])} for repo in totals],
        "notes": one.notes
        + [f"{plural(n, 'result')} with {what}" for what, n in lacking.items() if n],
    }


def _counts(passed: int, total: int) -> dict[str, int]:
    return {"total": total, "passed": passed, "failed": total - passed}


def _page(summaries: list[dict[str, Any]], delivery: str) -> Page:
    page = Page()
    for one in summaries:
        page.heading(
            f"Run {one['run_id']} of {one['model']}: "
            f"{one['passed']:,} passed, {one['failed']:,} failed, {one['skipped']:,} skipped"
        )
        page.table(
            ["repo", "passed", "total", "rate"],
            (
                [r["repo"], r["passed"], r["total"], percent(r["passed"] / r["total"])]
                for r in one["repos"]
            ),
        )
        page.bullets(one["notes"])
        counts = "counts" if one["main_line"] else "does not count"
        page.text(f"It {counts} for the main line: {one['why']}.")
    page.text(delivery)
    return page


def _delivery(url: str | None, receipt: Receipt, events_file: Path | None) -> str:
    if url is not None:
        return f"{url}: {receipt}"
    written = f"The events are in {events_file}. " if events_file else ""
    return f"{written}Nothing was sent: --url or GRANITE_FLOOR_URL names a floor to send to."


def _time(text: str) -> str:
    time = text if len(text) > len("2026-05-24") else f"{text}T00:00:00Z"
    if parse_time(time) is None:
        raise argparse.ArgumentTypeError(f"must be like 2026-05-24T11:30:00Z; got {text!r}")
    return time
