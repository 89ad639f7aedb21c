"""`granite-test.config.*`: its shape, and the rules that hold without asking any server."""

import json
import math
import re
from collections.abc import Container
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, RootModel, StrictBool, model_validator

from floor_contract.errors import BadInput
from floor_contract.event import Persona
from floor_contract.limits import MAX_CASE_ID, MAX_NAME, MAX_TAGS
from floor_suites.files import Strict, Words, load, read_data, read_text, validate
from floor_suites.files.json_values import json_only
from floor_suites.plugin.clock import Now, Timezone
from floor_suites.plugin.history import History
from floor_suites.plugin.matching import check_operators
from floor_suites.plugin.script_config import SCRIPT_SUFFIXES, evaluate
from floor_suites.repair.settings import RepairSettings
from floor_suites.reporting import Tell
from floor_suites.weights import naming

_DATA_SUFFIXES = (".yaml", ".yml", ".json")
CONFIG_NAMES = tuple(f"granite-test.config{end}" for end in (*_DATA_SUFFIXES, *SCRIPT_SUFFIXES))
USUAL_CAP = 10
_LONGEST_TENANT_CONTEXT = 4_096


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number; got {json.dumps(value)}")
    return value


def _limit(value: Any) -> Any:
    """A script's `Infinity` comes as text, since JSON has no such number."""
    return math.inf if value == "Infinity" else _no_boolean(value)


def _none_if_infinite(value: Any) -> Any:
    return None if _limit(value) == math.inf else value


def _answer(value: Any) -> Any:
    calls = value if isinstance(value, list) else [value]
    if not (value is None or isinstance(value, str) or all(isinstance(c, dict) for c in calls)):
        raise ValueError("must be an object of arguments, a list of such objects, or text")
    return value


Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
JsonObject = Annotated[dict[str, Any], AfterValidator(json_only)]
Milliseconds = Annotated[
    Annotated[float, Field(gt=0, allow_inf_nan=True)] | None, BeforeValidator(_limit)
]
Cap = Annotated[Annotated[int, Field(ge=1)] | None, BeforeValidator(_none_if_infinite)]
Expected = Annotated[JsonObject, AfterValidator(check_operators)]
Answer = Annotated[JsonObject | list[JsonObject] | str | None, BeforeValidator(_answer)]


class ExpectedCall(Strict):
    """Without `tool`, it is to the case's own tool."""

    tool: Name | None = None
    expected_tool_args: Expected | None = None


class Alternative(ExpectedCall):
    """Another call that does the job."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.tool is None and self.expected_tool_args is None:
            raise ValueError("give its tool, its expected_tool_args, or both")
        return self


class Case(Strict):
    case_id: Annotated[str, Field(min_length=1, max_length=MAX_CASE_ID)]
    prompt: Annotated[str, Field(min_length=1)]
    expected_tool_args: Expected | None = None
    also_right: list[Alternative] = Field(default_factory=list)
    expect: Literal["no-call"] | None = None
    answer: Answer = None  # What `forge` teaches. It has no part in grading.
    match_mode: Literal["partial", "exact"] = "partial"
    max_latency_ms: Milliseconds = None
    permit_prose: StrictBool = Field(default=False, alias="permitDualEmission")
    expected_multiturn: list[Name] = Field(default_factory=list)
    tool_results: JsonObject = Field(default_factory=dict)
    source: Literal["starter", "generated"] | None = None
    now: Now | None = None
    timezone: Timezone | None = None
    history: History = Field(default_factory=list)
    expected_calls: list[ExpectedCall] = Field(default_factory=list, min_length=1, max_length=100)
    tags: list[Annotated[Words, Field(max_length=MAX_NAME)]] = Field(
        default_factory=list, max_length=MAX_TAGS
    )

    @property
    def users_turns(self) -> list[str]:
        return [*(turn.content for turn in self.history if turn.role == "user"), self.prompt]

    @model_validator(mode="after")
    def _expects_one_thing(self) -> Self:
        for key in ("expected_tool_args", "also_right", "expected_multiturn", "expected_calls"):
            if self.expect and getattr(self, key):
                raise ValueError(f"expect: no-call wants no call, but {key} describes one")
        for key in ("expected_tool_args", "also_right", "expected_multiturn", "tool_results"):
            if self.expected_calls and key in self.model_dump(include={key}, exclude_defaults=True):
                raise ValueError(f"expected_calls is the whole reply, so {key} cannot go with it")
        return self

    @model_validator(mode="after")
    def _answer_fits(self) -> Self:
        answer, calls = self.answer, len(self.expected_calls or self.expected_multiturn)
        if answer is None:
            return self
        if self.expect:
            if not (isinstance(answer, str) and answer.strip()):
                raise ValueError(
                    "expect: no-call wants no call, so answer must be a reply in words"
                )
        elif self.expected_calls or (calls and isinstance(answer, list)):
            if not (isinstance(answer, list) and len(answer) == calls):
                raise ValueError(
                    f"answer must be a list with the arguments of each call, {calls} in all"
                )
        elif not isinstance(answer, dict):
            raise ValueError(
                "answer must be an object with the call's arguments; text is for expect: no-call, "
                "and a list for expected_multiturn or expected_calls"
            )
        return self


class Entry(Strict):
    """A tool and its cases. A tool has several entries to be tested as several personas."""

    tool: Name
    persona: Persona = "any"
    description: str | None = None
    parameters: JsonObject | None = None
    target_kind: Literal["plugin-tool", "host-tool"] = "plugin-tool"
    target_host: Name | None = None
    embed_shape: StrictBool | None = Field(default=None, alias="embedSchemaExample")
    cases: list[Case]
    _place: str = ""

    @property
    def place(self) -> str:
        """Where it stands: its file, and the way to it there."""
        return self._place

    @model_validator(mode="after")
    def _host_goes_with_host_tool(self) -> Self:
        if self.target_kind == "host-tool" and self.target_host is None:
            raise ValueError("a host-tool needs target_host, the host that provides it")
        if self.target_kind == "plugin-tool" and self.target_host is not None:
            raise ValueError("target_host is for host tools; add target_kind: host-tool")
        return self


class _MoreCases(Strict):
    tool: Name
    persona: Persona | None = None
    target_host: Name | None = None
    cases: list[Case] | None


class Policy(Strict):
    cap: Cap = Field(default=USUAL_CAP, alias="maxToolsPerRun")
    chunk_by: Literal["tool-prefix", "flat-batch"] = Field(default="tool-prefix", alias="chunkBy")
    allow_sub_chunks: StrictBool = Field(default=True, alias="allowSubChunking")
    latency_budget_ms: Milliseconds = Field(default=None, alias="chunkLatencyBudgetMs")


class FetchInit(Strict):
    """JavaScript's `RequestInit`. Outside a browser, only its headers and certificates matter."""

    headers: dict[str, str] = Field(default_factory=dict)
    cache: Any = None
    credentials: Any = None
    dispatcher: Any = None
    keepalive: Any = None
    method: Any = None
    mode: Any = None
    redirect: Any = None
    referrer: Any = None
    referrer_policy: Any = Field(default=None, alias="referrerPolicy")
    signal: Any = None

    @property
    def tls(self) -> dict[str, str]:
        """The PEM texts and the passphrase, from where undici's `Agent` takes them."""
        match self.dispatcher:
            case {"connect": dict(options)}:
                keys = ("cert", "key", "ca", "passphrase")
                return {key: options[key] for key in keys if isinstance(options.get(key), str)}
        return {}


class Config(Strict):
    default_latency_ms: ClassVar[float | None] = None
    embeds_by_default: ClassVar[bool] = False

    model: Name | None = None
    mcp_endpoint: str | None = Field(default=None, alias="mcpEndpoint")
    mcp_command: Annotated[list[str], Field(min_length=1)] | None = Field(
        default=None, alias="mcpCommand"
    )
    mcp_auth_header: str | None = Field(default=None, alias="mcpAuthHeader")
    mcp_fetch_init: FetchInit | None = Field(default=None, alias="mcpFetchInit")
    tenant_context: JsonObject | None = Field(default=None, alias="tenantContext")
    personas: dict[Persona, str] = Field(default_factory=dict)
    policy: Policy | None = Field(default=None, alias="toolCountPolicy")
    lint: JsonObject = Field(default_factory=dict)  # `lint` checks it, since it knows the rules.
    now: Now | None = None
    timezone: Timezone | None = None
    repair: RepairSettings | None = None
    tools: list[Entry]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.mcp_endpoint and self.mcp_command:
            raise ValueError("mcpEndpoint and mcpCommand both name the MCP server; keep one")
        if len(json.dumps(self.tenant_context)) > _LONGEST_TENANT_CONTEXT:
            raise ValueError("tenantContext goes into every event; keep it under 4 KB")
        return self

    def embeds(self, entry: Entry) -> bool:
        """Whether the system prompt of the entry's cases lists the tools' arguments."""
        return self.embeds_by_default if entry.embed_shape is None else entry.embed_shape


class _ScriptConfig(Config):
    """Written for the npm package, and so with that package's defaults."""

    default_latency_ms = 60_000
    embeds_by_default = True


def find_config(folder: Path) -> Path | None:
    found = [folder / name for name in CONFIG_NAMES if (folder / name).exists()]
    if len(found) > 1:
        raise BadInput(f"there are several configs; name one: {', '.join(map(str, found))}")
    return found[0] if found else None


def cases_files(config: Path) -> list[Path]:
    """Where a config's further cases may be. Each of these that exists is read."""
    return [config.with_name(f"granite-test.cases{suffix}") for suffix in _DATA_SUFFIXES]


def load_config(path: Path, tell: Tell = lambda line: None) -> Config:
    is_script = path.suffix.lower() in SCRIPT_SUFFIXES
    data, kind = (evaluate(path, tell), _ScriptConfig) if is_script else (read_data(path), Config)
    if isinstance(data, list):
        config = kind(tools=validate(data, RootModel[list[Entry]], path).root)
    else:
        config = validate(data, kind, path)
    for number, entry in enumerate(config.tools):
        entry._place = f"{path}: tools[{number}]"
    more = [
        entry
        for beside in cases_files(path)
        # A file of comments alone holds no cases.
        if beside.exists() and re.search(r"(?m)^[ \t]*[^#\s]", read_text(beside))
        for entry in more_cases(beside, config)
    ]
    model = naming.beside(path, config.model)
    config = config.model_copy(update={"tools": config.tools + more, "model": model})
    seen = set()
    for entry in config.tools:
        for index, case in enumerate(entry.cases):
            # These two results would have one identity, and the floor would keep only the first.
            identity = (entry.tool, entry.target_host, entry.persona, case.case_id)
            if identity in seen:
                raise BadInput(
                    f'{entry.place}.cases[{index}]: {entry.tool} has the case_id "{case.case_id}" '
                    "twice; give each case its own"
                )
            seen.add(identity)
    return config


def more_cases(path: Path, config: Config, elsewhere: Container[str] = ()) -> list[Entry]:
    """The entries of a cases file. What they leave unsaid is as the config has it for the tool.

    It may also have entries for the tools `elsewhere`, which other configs list.
    """
    listed: dict[str, list[Entry]] = {}
    for entry in config.tools:
        listed.setdefault(entry.tool, []).append(entry)
    entries = []
    for number, more in enumerate(load(path, RootModel[list[_MoreCases]]).root):
        own = [e for e in listed.get(more.tool, ()) if more.target_host in (None, e.target_host)]
        if not own and more.tool in elsewhere:
            continue
        if not own:
            near = get_close_matches(more.tool, listed.keys() - {more.tool}, 1)
            advice = f"did you mean {near[0]}?" if near else "list it there, with cases: []"
            raise BadInput(f"{path}: [{number}].tool: the config has no {more.tool}; {advice}")
        like = min(
            own, key=lambda e: (e.target_host != more.target_host, e.persona != more.persona)
        )
        said = {"persona": more.persona or like.persona, "cases": more.cases or []}
        entries.append(like.model_copy(update=said))
        entries[-1]._place = f"{path}: [{number}]"
    return entries
