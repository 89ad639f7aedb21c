"""What a fail comes down to, and which step will help with it."""

from math import ceil
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from floor_contract.cures import CURES
from floor_contract.event import Event, FailCategory
from floor_contract.held_out import FEWEST_HELD_OUT
from floor_contract.limits import MAX_NAME
from floor_contract.proof import CASES_TO_PROVE
from floor_projections.tally import UNKNOWN_CAUSE, cause_name

Step = Literal["read", "configure", "repair", "describe", "cases", "tune", "forge"]

# For a sender that gives no sub-category of ours.
_USUAL_KINDS = {"latency-spike": "too-slow", "length-exceeded": "cut-off", "text-leak": "prose"}
_CHECK = "Then check it with this command."
_WRITER = "A larger model as its --writer does better."
_IN_PRODUCTION = "turn on repair in the config, and use granite-floor guard in production"


class Cause(Struct, frozen=True):
    fail_category: FailCategory | None  # null where an importer's category is only a stand-in
    called_tool: str | None
    wrong_argument: str | None


class Remedy(Struct, kw_only=True):
    """`next` and `flags` make the command that takes the step, or that checks it."""

    step: Step
    advice: str
    next: Literal["test", "cases", "tune", "forge"]
    flags: dict[str, str | None]  # null for one that takes no value
    report_id: str | None = None  # of the search by `tune` that the advice speaks of


class Suite(NamedTuple):
    """The cases of one job, as `tune` and `forge` would find them."""

    tools: int
    cases: int  # Distinct prompts, without starters.
    held_out: int
    is_taught: bool


class Tuned(NamedTuple):
    """A search that was made while the tool failed."""

    report_id: str
    has_cure: bool  # It found a change for the tool.
    is_latest: bool  # No later commit has failed.


def cause_of(event: Event) -> Cause:
    name = cause_name(event)
    category = None if name == UNKNOWN_CAUSE else name
    return Cause(category, _as_name(event.called_tool), _as_name(event.wrong_argument))


def remedy_for(fail: Event, is_redacted: bool, suite: Suite, tuned: Tuned | None) -> Remedy:
    """The cheapest step that can cure this fail, among those that have not been tried."""
    cause = cause_of(fail)
    if fail.curable:
        return _by_hand(fail, "repair", f"A repair cures this: {_IN_PRODUCTION}.")
    if cause.fail_category is None or is_redacted:
        return _by_hand(fail, "read", "Run its cases again, and read why they fail.")
    kinds = fail.fail_sub_category or "", _USUAL_KINDS.get(cause.fail_category, "")
    if cure := next(filter(None, map(CURES.get, kinds)), None):
        return _by_hand(fail, "configure", f"No description helps here: {cure}. {_CHECK}")
    is_untried = fail.curable is None and fail.outcome_post_repair is None
    if is_untried and cause.fail_category == "schema-issue" and not cause.called_tool:
        advice = f"A repair may cure this. If this command passes, {_IN_PRODUCTION}."
        return _by_hand(fail, "repair", advice)
    if tuned and tuned.has_cure and tuned.is_latest:
        advice = f"Make the changes that tune found. {_CHECK}"
        return replace(_by_hand(fail, "describe", advice), report_id=tuned.report_id)
    has_enough = suite.held_out >= FEWEST_HELD_OUT
    if has_enough and (tuned or suite.is_taught):
        return _forge(fail, suite, tuned)
    rewording = _rewording(fail, cause)
    if rewording and (cause.wrong_argument or not has_enough):
        return _by_hand(fail, "describe", f"{rewording} {_CHECK}")
    usual = f"In the description of {fail.tool}, say in your users' words when to call it."
    advice = rewording or usual
    flags: dict[str, str | None] = {"writer": fail.model}
    if has_enough:
        advice += f" This command searches for such a description. {_WRITER}"
        flags = {"model": fail.model, "repo": fail.repo} | flags
        return Remedy(step="tune", advice=advice, next="tune", flags=flags)
    advice += (
        f" To search for one, tune must set {FEWEST_HELD_OUT} cases aside, and would have "
        f"{suite.held_out}. This command drafts more. {_WRITER}"
    )
    # Two new cases in five are held out, and some drafts are dropped.
    wanted = suite.cases + 3 * (FEWEST_HELD_OUT - suite.held_out) + 5
    flags["per-tool"] = str(max(CASES_TO_PROVE, ceil(wanted / suite.tools)))
    return Remedy(step="cases", advice=advice, next="cases", flags=flags)


def _by_hand(fail: Event, step: Step, advice: str) -> Remedy:
    flags: dict[str, str | None] = {"only": fail.tool, "model": fail.model}
    flags |= {"repair": None} if step == "repair" else {}
    return Remedy(step=step, advice=advice, next="test", flags=flags)


def _forge(fail: Event, suite: Suite, tuned: Tuned | None) -> Remedy:
    if suite.is_taught:
        advice = "Add cases like the failing ones, and teach the model again."
    elif tuned and tuned.has_cure:
        advice = "If the changes that tune found are merged, they were not enough. Teach the model."
    else:
        advice = "Tuning found no cure for this, so teach the model."
    return Remedy(
        step="forge",
        advice=f"{advice} For BASE, give the untaught model's name on the Hugging Face hub.",
        next="forge",
        flags={"base": "BASE", "out": f"forged-{fail.timestamp[:10]}"},
        report_id=tuned.report_id if tuned else None,
    )


def _rewording(fail: Event, cause: Cause) -> str | None:
    """Whose description to change, where the fail shows that."""
    tool, other = fail.tool, cause.called_tool
    if argument := cause.wrong_argument:
        return f"In the schema of {other or tool}, describe the argument “{argument}” better."
    if other and fail.expect == "no-call":
        return f"In the description of {other}, say when not to call it."
    if other and other != tool and fail.fail_sub_category != "unknown-tool":
        return f"In the descriptions of {tool} and {other}, say what tells them apart."
    return None


def _as_name(value: str | None) -> str | None:
    return value[:MAX_NAME] if value else None
