"""The one definition of `granite-floor.event.v1`. The validator and JSON Schema derive from it."""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from floor_contract.limits import MAX_CASE_ID, MAX_COUNT, MAX_FAIL_DETAIL, MAX_NAME, MAX_TAGS

EVENT_KIND: Final = "granite-floor.event.v1"

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Label = Annotated[str, Meta(max_length=MAX_NAME)]  # A name that may be empty, as if absent.
CaseId = Annotated[str, Meta(min_length=1, max_length=MAX_CASE_ID)]
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
Ordinal = Annotated[int, Meta(ge=1, le=MAX_COUNT)]

Persona = Literal["user", "admin", "any"]
TargetKind = Literal["plugin-tool", "host-tool"]
Mode = Literal["ci", "wild"]
Outcome = Literal["pass", "fail"]
Scope = Literal["full", "partial", "sweep", "benchmark"]
FailCategory = Literal[
    "schema-issue",
    "multiturn-state-loss",
    "hallucination",
    "silent-fail",
    "length-exceeded",
    "latency-spike",
    "text-leak",
]

MAIN_BRANCHES = (None, "", "main", "master")


class Multiturn(Struct, frozen=True, kw_only=True):
    """How far a chain of calls got."""

    step_count: Ordinal
    failed_at_step: Count | None = None
    expected_tools: list[str]


class Repair(Struct, frozen=True):
    """One rule that mended the model's output."""

    rule_id: str
    audit_reason: str


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One test result. Null means absent, and unknown fields are accepted and kept."""

    event_kind: Literal["granite-floor.event.v1"]
    run_id: Name
    case_id: CaseId
    repo: Name
    tool: Name
    model: Name
    persona: Persona
    mode: Mode
    outcome: Outcome
    latency_ms: Count
    timestamp: str
    fail_category: FailCategory | None = None
    fail_detail: Annotated[str, Meta(max_length=MAX_FAIL_DETAIL)] | None = None

    multiturn: Multiturn | None = None
    replay_bundle: dict[str, Any] | None = None
    target_kind: TargetKind | None = None
    target_host: Name | None = None
    tools_in_context: Count | None = None
    chunk_size: Count | None = None
    chunk_id: Name | None = None
    outcome_raw: Outcome | None = None
    outcome_post_repair: Literal["pass", "fail", "unrepairable"] | None = None
    applied_repairs: list[Repair] | None = None
    pass_id: Ordinal | Name | None = None
    fail_sub_category: str | None = None
    fail_sub_categories: list[str] | None = None
    prompt_version_hash: str | None = None
    pass_predecessor_event_id: str | None = None
    domain_kind: str | None = None
    strengthen_recipes_applied: list[str] | None = None
    runner_scrubbed: bool | None = None
    commit: str | None = None
    branch: str | None = None
    runtime: str | None = None
    trial: Ordinal | None = None
    run_planned: Count | None = None
    run_scope: Scope | None = None
    latency_unmeasured: bool | None = None

    job: Label | None = None
    commit_time: str | None = None
    prompt_hash: Label | None = None
    expect_hash: Label | None = None
    case_source: Literal["starter", "generated", "trained"] | None = None
    expect: Literal["no-call"] | None = None
    called_tool: str | None = None
    wrong_argument: str | None = None
    curable: bool | None = None
    tags: Annotated[list[Name], Meta(max_length=MAX_TAGS)] | None = None
