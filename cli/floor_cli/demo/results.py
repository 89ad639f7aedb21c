"""Thirty days of made-up results, which end at a given moment."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from floor_cli.demo import cast
from floor_cli.demo.cast import DemoTool, chance
from floor_cli.demo.exchanges import CASES, FURTHER_CASES, REPAIRS, exchange, repaired
from floor_contract.event import EVENT_KIND, FailCategory, Persona
from floor_contract.times import DAY, MINUTE, SECOND, format_time

Fields = dict[str, Any]

END_FIELD = "demo_ends_at"
_RUN_DAYS = (cast.DAYS, *range(cast.DAYS - 2, -1, -2))
_SWEEP = {1: 0.99, 5: 0.97, 10: 0.95, 15: 0.78, 20: 0.61, 25: 0.47}


def events(end: int) -> list[Fields]:
    """In order of time. Each names `end`, so that the same story can be told again."""
    made = [*_sweep(end), *_larger_model(end), *_forged_model(end)]
    for repo in cast.REPOS:
        for number, days_ago in enumerate(_RUN_DAYS, 1):
            if repo != cast.SILENT_REPO or days_ago >= cast.SILENT_DAYS:
                start = end - days_ago * DAY - int(5 + chance(repo, "hour") * 50) * MINUTE
                made += _ci_run(repo, number, days_ago, start)
                made += _real_use(repo, number, days_ago, start - 180 * MINUTE)
    made.sort(key=lambda event: event["timestamp"])
    return [event | {END_FIELD: format_time(end)} for event in made]


@cache
def _tested(repo: str) -> list[DemoTool]:
    return [tool for tool in cast.tools_of(repo) if tool.fate != "untested"]


def _cases(tool: DemoTool) -> list[tuple[str, Persona]]:
    if tool.fate == "persona-gap":
        personas: tuple[Persona, ...] = ("user", "admin")
        return [(case, persona) for persona in personas for case in CASES]
    return [(case, tool.persona) for case in CASES[:3]]


def _passes(tool: DemoTool, case: str, persona: Persona, days_ago: int) -> bool:
    # One case of a weak tool always fails, and others may.
    is_weak_spot = case == CASES[int(chance(tool.name) * 3)] or chance(tool.name, case) < 0.35
    match tool.fate:
        case "broken":
            return not is_weak_spot
        case "mended":
            return not is_weak_spot or days_ago < tool.mended_days_ago
        case "regressed":
            return days_ago > 0 or case == "two-steps"
        case "flaky":
            return case != "by-date" or days_ago % 6 != 2
        case "persona-gap":
            return persona == "admin" or case in ("by-name", "polite")
        case _:
            return True


def _event(
    tool: DemoTool, case: str, passed: bool, time: int, cause: FailCategory | None = None
) -> Fields:
    usual = 500 + 900 * chance(tool.name, "speed")
    event = {
        "event_kind": EVENT_KIND,
        "case_id": case,
        "repo": tool.repo,
        "tool": tool.name,
        "model": cast.MODEL,
        "persona": tool.persona,
        "mode": "ci",
        "latency_ms": int(usual * (1 + 2 * chance(tool.name, case, time) ** 5)),
        "timestamp": format_time(time),
    }
    host = {"target_kind": "host-tool", "target_host": tool.host} if tool.host else {}
    return event | host | exchange(tool, case, passed, cause)


def _ci_run(repo: str, number: int, days_ago: int, start: int) -> Iterator[Fields]:
    tools = _tested(repo)
    usual = [(tool, case, persona) for tool in tools for case, persona in _cases(tool)]
    yield from _job(f"{repo}-{number}", "usual", usual, number, days_ago, start)
    # Bit by bit, a second job gives the sound tools enough cases to be proven.
    ready = [t for t in tools if t.fate == "sound" and chance(t.name, "proof") * 40 < 24 - days_ago]
    further = [(tool, case, tool.persona) for tool in ready for case in FURTHER_CASES]
    if days_ago % 6 == 0:
        yield from _job(
            f"{repo}-further-{number}", "further", further, number, days_ago, start - 9 * MINUTE
        )


def _job(
    run_id: str,
    job: str,
    planned: list[tuple[DemoTool, str, Persona]],
    number: int,
    days_ago: int,
    start: int,
) -> Iterator[Fields]:
    for index, (tool, case, persona) in enumerate(planned):
        repo = tool.repo
        size = sum(other.host == tool.host for other in _tested(repo))
        passed = _passes(tool, case, persona, days_ago)
        cause: FailCategory | None = "schema-issue" if tool.fate == "regressed" else None
        yield _event(tool, case, passed, start + index * SECOND, cause) | {
            "run_id": run_id,
            "persona": persona,
            "run_planned": len(planned),
            "branch": "main",
            "commit": f"{int(chance(repo, number) * 16**7):07x}",
            "commit_time": format_time(start - MINUTE),
            "job": job,
            "prompt_hash": f"{int(chance(tool.name, case, 'prompt') * 16**12):012x}",
            "expect_hash": f"{int(chance(tool.name, case, 'expect') * 16**12):012x}",
            "tools_in_context": size,
            "chunk_id": "host" if tool.host else cast.REPOS[repo],
            "chunk_size": size,
        }


def _real_use(repo: str, number: int, days_ago: int, start: int) -> Iterator[Fields]:
    if days_ago % 4:
        return
    for index, tool in enumerate(_tested(repo)[:3] * 2):
        is_weak = tool.fate not in ("sound", "mended") or chance(tool.name, "use") < 0.08
        passed = not is_weak or chance(repo, number, index) < 0.6
        event = _event(tool, "by-name", passed, start + index * MINUTE)
        bundle = {
            "user_prompt_hash": f"{int(chance(repo, index) * 16**12):012x}",
            "granite_response": event["replay_bundle"]["granite_output"],
        }
        if (
            passed
            and chance(tool.name, "slips") < 0.2
            and chance(repo, number, index, "slip") < 0.5
        ):
            event |= repaired(list(REPAIRS)[int(chance(tool.name, "rule") * len(REPAIRS))])
        yield event | {
            "run_id": f"{repo}-in-use-{number}",
            "case_id": "in-use",
            "mode": "wild",
            "replay_bundle": bundle,
        }


def _sweep(end: int) -> Iterator[Fields]:
    tools = [tool for tool in _tested(cast.SWEPT_REPO) if not tool.host]
    planned = [(size, tool, case) for size in _SWEEP for tool in tools for case in CASES]
    for index, (size, tool, case) in enumerate(planned):
        passed = chance(tool.name, case, size) < _SWEEP[size]
        event = _event(tool, case, passed, end - 3 * DAY + index * SECOND, "hallucination")
        yield event | {
            "run_id": f"{cast.SWEPT_REPO}-sweep",
            "run_scope": "sweep",
            "tools_in_context": size,
            "latency_ms": event["latency_ms"] + 40 * size,
        }


def _forged_model(end: int) -> Iterator[Fields]:
    """It was taught the first case of each tool."""
    planned = [(tool, case) for tool in _tested(cast.FORGED_REPO) for case in CASES[:4]]
    for index, (tool, case) in enumerate(planned):
        taught = {"case_source": "trained"} if case == CASES[0] else {}
        passed = bool(taught) or chance(tool.name, case, "forged") < 0.92
        event = _event(tool, case, passed, end - DAY + index * SECOND) | taught
        yield event | {
            "run_id": f"{cast.FORGED_REPO}-forged-model",
            "run_scope": "benchmark",
            "model": cast.FORGED_MODEL,
        }


def _larger_model(end: int) -> Iterator[Fields]:
    for repo in ("demo-billing", "demo-calendar", "demo-helpdesk", "demo-notes"):
        planned = [(tool, case) for tool in _tested(repo) for case in CASES[:3]]
        for index, (tool, case) in enumerate(planned):
            passed = chance(tool.name, case, "larger") < 0.97
            event = _event(tool, case, passed, end - 5 * DAY + index * SECOND)
            yield event | {
                "run_id": f"{repo}-larger-model",
                "run_scope": "benchmark",
                "model": cast.LARGER_MODEL,
                "latency_ms": event["latency_ms"] * 3,
            }
