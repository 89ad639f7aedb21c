"""`granite-floor lint`: what is wrong with a plugin's definitions and cases."""

import argparse
from functools import partial
from itertools import groupby
from pathlib import Path

from floor_cli import options
from floor_cli.concluding import conclude
from floor_cli.options import suite as flags
from floor_cli.render import output
from floor_suites.ending import Ending
from floor_suites.lint import suite
from floor_suites.lint.rules import Finding


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser, default=None)
    add = parser.add_argument
    add("--tools", type=Path, metavar="FILE", help="a saved tools/list answer, instead of a config")
    runtimes = ("auto", "ollama", "llama.cpp", "openai")
    add("--runtime", choices=runtimes, default="auto", help="only this one's rules (default: all)")
    options.add_formats(parser)


def run(args: argparse.Namespace) -> int:
    return conclude(args, partial(suite.run, flags.settings_from(args, suite.LintSettings)), _show)


def _show(ending: Ending[list[Finding]], args: argparse.Namespace) -> None:
    findings = ending.found
    errors = sum(each.severity == "error" for each in findings)
    if args.json:
        output.print_json({"findings": findings})
        return
    page = output.Page(args.markdown)
    for (rule, severity, fix), group in groupby(findings, lambda f: (f.rule, f.severity, f.fix)):
        page.heading(f"{rule} ({severity}). To fix it, {fix}.")
        page.bullets(": ".join(filter(None, (f.tool, _place(f), f.message))) for f in group)
    warnings = output.plural(len(findings) - errors, "warning")
    page.text(f"{output.plural(errors, 'error')} and {warnings}.")
    output.print_lines(page.lines)


def _place(finding: Finding) -> str | None:
    return None if finding.rule == "dropped-keyword" else finding.path  # Its message names each.
