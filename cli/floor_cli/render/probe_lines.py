"""What `probe` prints: one line a test, and nothing else unless asked."""

import sys

from floor_cli.render.output import say
from floor_contract.records.reports.probe import ProbeReport, ProbeTest


def show_test(test: ProbeTest, verbose: bool) -> None:
    required = f"; required: {test.required}" if test.required else ""
    say(f"{test.id}: {test.expected.strip()} - {test.result}{required}")
    for turn in test.turns if verbose else ():
        parts = {">": [turn.say], "*": turn.calls, "|": [turn.reply], "!": turn.problems}
        for mark, texts in parts.items():
            for line in (line for text in texts for line in text.rstrip().split("\n")):
                say(f"  {mark} {line}".rstrip())
    sys.stdout.flush()


def show_claims(report: ProbeReport) -> None:
    if (claims := report.self_report) is None:
        return
    for each in claims.disagreements:
        if each.claimed:
            say(f"self-report: {each.id} is a {each.measured}, but the model says {each.claimed}")
    if unmentioned := [each.id for each in claims.disagreements if not each.claimed]:
        say(f"self-report: the model gave no line for {', '.join(unmentioned)}")
    if not claims.disagreements:
        say("self-report: the model agrees on every test")
