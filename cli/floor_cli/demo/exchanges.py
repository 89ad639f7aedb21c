"""What the made-up model was asked, and what it answered."""

import json
from typing import Any

from floor_cli.demo.cast import REPOS, DemoTool, chance
from floor_contract.event import FailCategory

CASES = ("by-name", "by-date", "two-steps", "polite", "terse", "with-typo", "long", "in-french")
FURTHER_CASES = (*CASES[3:], "shouting", "question")

_PROMPTS = {
    "by-name": "{Verb} the {thing} called Spring review.",
    "by-date": "{Verb} the Spring review {thing} from 3 March.",
    "two-steps": "Look up the Spring review {thing}, then {verb} it.",
    "polite": "Could you please {verb} the Spring review {thing} for me?",
    "terse": "{verb} {thing} Spring review",
    "with-typo": "{Verb} teh {thing} Spring review.",
    "long": "Before I leave for the day, {verb} the {thing} we called Spring review.",
    "in-french": "Peux-tu faire « {verb} » sur le {thing} Spring review ?",
    "shouting": "{Verb} THE SPRING REVIEW {thing} NOW",
    "question": "Is there a way to {verb} the Spring review {thing}?",
}
REPAIRS = {
    "type-coerce": "limit was text, and is now an integer",
    "date-format": "day was written out, and is now an ISO date",
    "json-mend": "the arguments had a trailing comma",
    "null-drop": "an optional argument was null, and is now left out",
}
_COMMON: tuple[FailCategory, ...] = (
    "schema-issue",
    "hallucination",
    "silent-fail",
    "schema-issue",
    "text-leak",
    "hallucination",
)


def exchange(tool: DemoTool, case: str, passed: bool, cause: FailCategory | None) -> dict[str, Any]:
    """An event's outcome and the fields that explain it. With no `cause` the tool has its own."""
    verb, thing = tool.name.split(".")[1], REPOS[tool.repo]
    prompt = _PROMPTS[case].format(verb=verb, Verb=verb.title(), thing=thing)
    fields: dict[str, Any] = {"outcome": "pass" if passed else "fail"}
    output = _call(tool.name, title="Spring review", limit=1)
    if not passed:
        usual = _COMMON[int(chance(tool.name, "cause") * len(_COMMON))]
        category = cause or ("multiturn-state-loss" if case == "two-steps" else usual)
        output, kind, detail = _slip(tool.name, thing, category)
        fields |= {"fail_category": category, "fail_sub_category": kind, "fail_detail": detail}
        fields["curable"] = kind == "wrong-type"
        if category == "hallucination":
            fields["called_tool"] = json.loads(output)["name"]
        elif kind in ("bad-arguments", "wrong-value"):
            fields["wrong_argument"] = "title"
    elif case == "by-date" and chance(tool.name, "repair") < 0.02:
        output = _call(tool.name, title="Spring review", limit="1", day="3 March 2027")
        fields |= repaired("type-coerce", "date-format")
    if case == "in-french":
        fields["tags"] = ["fr"]
    if case == "two-steps":
        fields["multiturn"] = {
            "step_count": 2,
            "failed_at_step": None if passed else 2,
            "expected_tools": [f"{thing}.find", tool.name],
        }
    return fields | {"replay_bundle": {"user_prompt": prompt, "granite_output": output}}


def repaired(*rules: str) -> dict[str, Any]:
    """The fields of a pass that needed these rules."""
    repairs = [{"rule_id": rule, "audit_reason": REPAIRS[rule]} for rule in rules]
    return {"outcome_raw": "fail", "outcome_post_repair": "pass", "applied_repairs": repairs}


def _slip(name: str, thing: str, category: FailCategory) -> tuple[str, str, str]:
    """The model's output, the sub-category and the detail."""
    match category:
        case "schema-issue" if name.endswith(".archive"):
            output = _call(name, title="Spring review", limit="1")
            return output, "wrong-type", 'limit must be an integer; got "1"'
        case "schema-issue":
            output = _call(name, name="Spring review", limit="one")
            return output, "bad-arguments", 'title is missing; limit must be an integer; got "one"'
        case "hallucination":
            wrong = f"{thing}.{'find' if name.endswith('.update') else 'update'}"
            detail = f"called {wrong}; expected {name}"
            return _call(wrong, title="Spring review"), "wrong-tool", detail
        case "multiturn-state-loss":
            detail = 'step 2: title is "Untitled"; expected "Spring review", which step 1 found'
            return _call(name, title="Untitled", limit=1), "wrong-value", detail
        case "text-leak":
            output = f"Sure! Here is the call:\n{_call(name, title='Spring review', limit=1)}"
            return output, "prose", 'wrote "Sure! Here is the call:" beside the call'
        case _:
            output = f"I have taken care of the Spring review {thing}. Anything else?"
            return output, "no-call", f"answered in prose, and never called {name}"


def _call(tool: str, /, **arguments: object) -> str:
    return json.dumps({"name": tool, "arguments": arguments}, indent=2)
