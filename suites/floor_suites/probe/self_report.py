"""The model's own account of its tests, held against ours."""

import re
from collections.abc import Sequence

from floor_contract.records.reports.probe import Disagreement, ProbeTest, Result, SelfReport
from floor_contract.text import storable
from floor_suites.probe.conversation import Dialogue
from floor_suites.probe.probe_file import ProbeFile, Turn
from floor_suites.runtimes import Runtime

_RESULTS: tuple[Result, ...] = ("PASS", "FAIL", "SKIP")
_TOKENS_A_LINE = 40


def ask(plan: ProbeFile, spec: str, runtime: Runtime, tests: Sequence[ProbeTest]) -> SelfReport:
    dialogue = Dialogue(plan, spec, runtime)
    # A model that fumbles the set-up may still claim to pass, and that is worth hearing.
    opening = plan.opening(plan.self_report.setup)
    dialogue.play([Turn(say=turn.say, capture=turn.capture) for turn in opening])
    room = max(plan.max_tokens, _TOKENS_A_LINE * len(plan.tests))
    reply, _ = dialogue.say(plan.self_report.say or _request(tests), room)
    return SelfReport(reply=storable(reply), disagreements=disagreements(reply, tests))


def disagreements(reply: str, tests: Sequence[ProbeTest]) -> list[Disagreement]:
    return [
        Disagreement(id=test.id, measured=test.result, claimed=claimed)
        for test in tests
        if (claimed := _claim(reply, test.id)) != test.result
    ]


def _claim(reply: str, test_id: str) -> Result | None:
    line = rf"^[^\w\n]*{re.escape(test_id)}[*`]*:.*\b({'|'.join(_RESULTS)})\b"
    found = re.search(line, reply, re.M)
    return next((result for result in _RESULTS if found and found[1] == result), None)


def _request(tests: Sequence[ProbeTest]) -> str:
    listed = "\n".join(f"{test.id}: {test.expected}" for test in tests)
    return (
        "SELF TEST. Each line below names a test of the protocol and what it expects. "
        'Repeat every line, adding " - PASS" if you pass that test and " - FAIL" if you do not. '
        f"Write nothing else.\n\n{listed}"
    )
