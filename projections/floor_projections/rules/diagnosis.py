"""What a fail comes down to, and which step will help with it."""

from math import ceil
from typing import Literal, NamedTuple

from msgspec import Struct

from floor_contract.cures import CURES
from floor_contract.event import Event, FailCategory
from floor_contract.held_out import FEWEST_HELD_OUT
from floor_contract.limits import MAX_NAME
from floor_contract.proof import CASES_TO_PROVE
from floor_projections.tally import UNKNOWN_CAUSE, cause_name

Step = Literal["read", "configure", "repair", "describe", "cases", "tune", "forge"]

# For a sender that gives no sub-category of ours.
_USUAL_KINDS = {"latency-spike": "too-slow", "length-exceeded": "cut-off", "text-leak": "prose"}
_IN_PRODUCTION = "turn on repair in the config, and run the guard in production"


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
    has_cure: bool  # It found a change for the tool, and no commit since has been tested.


def cause_of(event: Event) -> Cause:
    name = cause_name(event)
    category = None if name == UNKNOWN_CAUSE else name
    return Cause(category, _as_name(event.called_tool), _as_name(event.wrong_argument))


def remedy_for(fail: Event, suite: Suite, tuned: Tuned | None) -> Remedy:
    """The cheapest step that can cure this fail, among those that have not been tried."""
    cause, model, report_id = cause_of(fail), fail.model, tuned.report_id if tuned else None

    def by_hand(step: Step, advice: str, **more: None) -> Remedy:
        flags = {"only": fail.tool, "model": model} | more
        return Remedy(step=step, advice=advice, next="test", flags=flags)

    if fail.curable:
        return by_hand("repair", f"A repair cures this: {_IN_PRODUCTION}.", repair=None)
    if cause.fail_category is None:
        return by_hand("read", "Run its cases again, and read why they fail.")
    kinds = fail.fail_sub_category or "", _USUAL_KINDS.get(cause.fail_category, "")
    if cure := next(filter(None, map(CURES.get, kinds)), None):
        return by_hand("configure", f"No description helps here: {cure}.")
    is_untried = fail.curable is None and fail.outcome_post_repair is None
    if is_untried and cause.fail_category == "schema-issue" and not cause.called_tool:
        advice = f"A repair may cure this. If so, {_IN_PRODUCTION}."
        return by_hand("repair", advice, repair=None)
    if tuned and tuned.has_cure:
        remedy = by_hand("describe", "Make the changes that tune found.")
        remedy.report_id = report_id
        return remedy

    lacking = FEWEST_HELD_OUT - suite.held_out
    if lacking <= 0 and (tuned or suite.is_taught):
        advice = (
            "Add cases like the failing ones, and teach the model again."
            if suite.is_taught
            else "Tuning has not cured this, so teach the model."
        )
        advice += " For BASE, give the untaught model's name on the Hugging Face hub."
        flags: dict[str, str | None] = {"base": "BASE", "out": f"forged-{fail.timestamp[:10]}"}
        return Remedy(step="forge", advice=advice, next="forge", flags=flags, report_id=report_id)
    if rewording := _rewording(fail, cause):
        return by_hand(
            "describe", rewording + " Or let granite-floor tune search." * (lacking <= 0)
        )
    advice = f"Say in your users' words when to call {fail.tool}."
    if lacking <= 0:
        advice += " This command searches for such words."
        return Remedy(step="tune", advice=advice, next="tune", flags={"model": model})
    advice += (
        f" To let tune search for them, write more cases: it takes {FEWEST_HELD_OUT} to judge by, "
        f"and has {suite.held_out}. A larger writer drafts better ones."
    )
    # Two new cases in five are held out, and some drafts are dropped.
    each = max(CASES_TO_PROVE, ceil((suite.cases + 3 * lacking + 5) / max(suite.tools, 1)))
    flags = {"writer": model, "per-tool": str(each)}
    return Remedy(step="cases", advice=advice, next="cases", flags=flags)


def _rewording(fail: Event, cause: Cause) -> str | None:
    """Whose description to change, where the fail shows that."""
    tool, other = fail.tool, cause.called_tool
    if cause.wrong_argument:
        return f"Say in the description of {other or tool} what to give as {cause.wrong_argument}."
    if other and fail.expect == "no-call":
        return f"Say in the description of {other} when not to call it."
    if other and other != tool and fail.fail_sub_category != "unknown-tool":
        return f"Say in their descriptions what tells {tool} from {other}."
    return None


def _as_name(value: str | None) -> str | None:
    return value[:MAX_NAME] if value else None
