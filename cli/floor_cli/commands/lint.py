"""`granite-floor lint`: what is wrong with a plugin's definitions and cases."""

import argparse
from itertools import groupby
from pathlib import Path

from floor_cli import options
from floor_cli.options import suite as flags
from floor_cli.render import output
from floor_suites.lint import suite
from floor_suites.lint.finding import Finding
from floor_suites.reporting import Outlets


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser, default=None)
    add = parser.add_argument
    add("--tools", type=Path, metavar="FILE", help="a saved tools/list answer, instead of a config")
    runtimes = ("auto", "ollama", "llama.cpp", "openai")
    add("--runtime", choices=runtimes, default="auto", help="only this one's rules (default: all)")
    # It calls no model, but one set of flags can then be given to all of a plugin's commands.
    for flag in ("--model", "--endpoint", "--api-key", "--timeout", "--context-size"):
        add(flag, help=argparse.SUPPRESS)
    options.add_formats(parser)


def run(args: argparse.Namespace) -> int:
    findings = suite.run(flags.settings_from(args, suite.LintSettings), Outlets(tell=output.warn))
    errors = sum(each.severity == "error" for each in findings)
    if args.json:
        output.print_json({"findings": findings})
        return int(errors > 0)
    page = output.Page(args.markdown)
    for (rule, severity, fix), group in groupby(findings, lambda f: (f.rule, f.severity, f.fix)):
        page.heading(f"{rule} ({severity}). To fix it, {fix}.")
        page.bullets(": ".join(filter(None, (f.tool, _place(f), f.message))) for f in group)
    warnings = output.plural(len(findings) - errors, "warning")
    page.text(f"{output.plural(errors, 'error')} and {warnings}.")
    output.print_lines(page.lines)
    return int(errors > 0)


def _place(finding: Finding) -> str | None:
    return None if finding.rule == "dropped-keyword" else finding.path  # Its message names each.
