"""Says in our words why the leaderboard's checker failed a case."""

import json
from collections.abc import Iterator

from floor_contract.event import FailCategory
from floor_suites.importers.json_files import Row
from floor_suites.importers.results import Cause, unknown_cause

# The first that is part of the checker's error type decides.
_CATEGORIES: dict[str, FailCategory] = {
    "empty_turn_model_response": "silent-fail",
    "relevance_error:decoder_failed": "silent-fail",
    "decoder_success": "hallucination",
    "decoder_failed": "schema-issue",
    "wrong_output_format": "schema-issue",
    "type_error": "schema-issue",
    "missing_required": "schema-issue",
    "unexpected_param": "schema-issue",
    "value_error": "hallucination",
    "missing_optional": "hallucination",
    "wrong_func_name": "hallucination",
    "wrong_count": "hallucination",
    "instance_state_mismatch": "multiturn-state-loss",
    "execution_response_mismatch": "multiturn-state-loss",
    "method_invoke_order_mismatch": "multiturn-state-loss",
}


def failure(row: Row) -> Cause:
    error = row.get("error")
    nested = error if isinstance(error, dict) else {}
    kind = str(row.get("error_type") or nested.get("error_type") or "")
    detail = " ".join(_messages(nested.get("error_message", error)))
    raw = row.get("model_result_raw", row.get("model_result"))
    output = (raw or "") if isinstance(raw, str | None) else json.dumps(raw, ensure_ascii=False)
    prompt = _question(row.get("prompt"))
    # Of calls that could come in any order, the reason is in the one that named the right tool.
    kinds = sorted(_sub_kinds(error), key=lambda sub_kind: "wrong_func_name" in sub_kind)
    for candidate in [kind, *kinds]:
        for part, category in _CATEGORIES.items():
            if part in candidate:
                is_silent = raw in ("", []) or row.get("model_result_decoded") == []
                if is_silent and category != "multiturn-state-loss":
                    category = "silent-fail"
                return Cause(category, candidate, detail, prompt, output)
    return unknown_cause(f"{kind}: {detail}" if kind else detail, prompt, output)


def _attempts(error: object) -> Iterator[Row]:
    """A parallel case lists how each of the model's calls fell short."""
    for item in error if isinstance(error, list) else []:
        if isinstance(item, dict):
            yield from (attempt for attempt in item.values() if isinstance(attempt, dict))


def _sub_kinds(error: object) -> list[str]:
    return [str(attempt.get("sub_error_type", "")) for attempt in _attempts(error)]


def _messages(error: object) -> Iterator[str]:
    yield from (m for m in (error if isinstance(error, list) else [error]) if isinstance(m, str))
    for attempt in _attempts(error):
        yield from _messages(attempt.get("sub_error"))


def _question(prompt: object) -> str:
    """Plain text in v1, a list of messages in v2, and a list of turns of those from v3 on."""
    if isinstance(prompt, list):
        return "\n".join(filter(None, map(_question, prompt)))
    if isinstance(prompt, dict):
        is_users = prompt.get("role", "user") == "user"
        return _question(prompt.get("question", prompt.get("content"))) if is_users else ""
    return prompt if isinstance(prompt, str) else ""
