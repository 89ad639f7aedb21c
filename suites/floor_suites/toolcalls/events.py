"""Turns a result into its event."""

import hashlib
import json
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from floor_contract.event import EVENT_KIND, Scope
from floor_contract.limits import MAX_EVENT_BYTES, MAX_FAIL_DETAIL, MAX_NAME
from floor_contract.times import format_time
from floor_suites.clipping import clipped
from floor_suites.plugin.hashes import expect_hash, prompt_hash
from floor_suites.repair.replies import listed
from floor_suites.runtimes import Reply
from floor_suites.toolcalls.grading import called_instead
from floor_suites.toolcalls.runner import Measured


@dataclass(frozen=True)
class RunFields:
    """What all of a run's events say alike, under the event's own field names."""

    run_id: str
    repo: str
    model: str
    runtime: str | None
    commit: str | None
    branch: str | None
    run_planned: int
    run_scope: Scope
    tenant_context: dict[str, Any] | None = None
    job: str | None = None
    commit_time: str | None = None


def to_event(result: Measured, run: RunFields, taught: Container[str] = ()) -> dict[str, Any]:
    """`taught` has the hashes of the prompts that the model was trained on."""
    job, fault = result.job, result.fault
    entry, steps = job.test.entry, job.test.steps
    shared, prompt = dict(vars(run)), prompt_hash(job.test.case)
    optional: dict[str, Any] = {
        "tenantContext": shared.pop("tenant_context"),
        "trial": job.trial,
        "prompt_hash": prompt,
        "expect_hash": expect_hash(job.test, job.latency_limit_ms),
        "case_source": "trained" if prompt in taught else job.source,
        "expect": job.test.case.expect,
        "tags": list(dict.fromkeys(job.test.case.tags)) or None,
        "target_kind": entry.target_kind if entry.target_host else None,
        "target_host": entry.target_host,
        "chunk_id": job.chunk.id,
        "chunk_size": len(job.chunk.offers) if job.chunk.id else None,
    }
    if job.test.case.expected_multiturn:
        optional["multiturn"] = {
            "step_count": len(steps),
            "failed_at_step": fault.step if fault else None,
            "expected_tools": [step.offer.name for step in steps],
        }
    detail = None
    if fault:
        optional["fail_sub_category"] = fault.kind
        optional["curable"] = None if job.repair else result.curable
        for key in ("called_tool", "wrong_argument"):
            optional[key] = clipped(getattr(fault, key) or "", MAX_NAME) or None
        is_chain = len(job.test.case.expected_multiturn) > 1
        detail = f"step {fault.step}: {fault.detail}" if is_chain else fault.detail
    else:
        optional["called_tool"] = called_instead(job, [turn.reply for turn in result.turns])
    if job.repair:
        optional |= _of_repairs(result)
    event = {
        "event_kind": EVENT_KIND,
        "case_id": job.test.case.case_id,
        "tool": entry.tool,
        "persona": entry.persona,
        "mode": "ci",
        "outcome": "fail" if fault else "pass",
        "fail_category": fault.category if fault else None,
        "fail_detail": detail and _clipped_detail(detail),
        "latency_ms": sum(reply.latency_ms for reply in result.replies),
        "timestamp": format_time(result.ended_at // 1_000 * 1_000),
        "tools_in_context": len(job.context.offers),
    } | {key: value for key, value in (shared | optional).items() if value is not None}
    return with_replay(event, result) if fault else event


def _of_repairs(result: Measured) -> dict[str, Any]:
    is_unrepairable = not all(turn.is_well_formed for turn in result.turns)
    after = "pass" if not result.fault else "unrepairable" if is_unrepairable else "fail"
    applied = (each for turn in result.turns for each in turn.applied)
    return {
        "outcome_raw": "pass" if result.passed_raw else "fail",
        "outcome_post_repair": after,
        "applied_repairs": listed((each.rule_id, each.with_values) for each in applied) or None,
    }


def with_replay(event: dict[str, Any], result: Measured) -> dict[str, Any]:
    """A copy with its `replay_bundle`. Each text's room is halved until the event fits."""
    event, job = dict(event), result.job
    case = job.test.case
    expected = case.expected_tool_args
    texts = {
        "system_prompt": job.context.system,
        "user_prompt": case.prompt,
        "granite_response": "\n\n".join(map(_transcript, result.replies)),
        "expected_tool_args": "" if expected is None else json.dumps(expected, ensure_ascii=False),
        "tools": ", ".join(offer.name for offer in job.context.offers),
    }
    further = case.model_dump(include={"history", "expected_calls"}, exclude_defaults=True)
    texts |= {key: json.dumps(value, ensure_ascii=False) for key, value in further.items()}
    digest = hashlib.sha256(job.context.system.encode(errors="surrogatepass")).hexdigest()
    room = MAX_EVENT_BYTES
    while True:
        bundle: dict[str, Any] = {key: clipped(text, room) for key, text in texts.items()}
        if bundle != texts:
            bundle["trimmed"] = True
        event["replay_bundle"] = {"system_prompt_hash": digest} | bundle
        if len(json.dumps(event)) <= MAX_EVENT_BYTES or room == 1:
            return event
        room //= 2


def _transcript(reply: Reply) -> str:
    calls = [
        json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
        for call in reply.calls
        if not call.from_text
    ]
    # With nothing else to show, the thinking may hold the call.
    thought = "" if reply.content or calls else reply.thinking
    return "\n".join(filter(None, [thought, reply.content, *calls]))


def _clipped_detail(text: str) -> str:
    """JavaScript readers count an emoji as two characters, so it is counted so here."""
    room = MAX_FAIL_DETAIL
    while len(clipped(text, room).encode("utf-16-le", "replace")) > 2 * MAX_FAIL_DETAIL:
        room -= 10
    return clipped(text, room)
