"""The parts of promptfoo's output that the import reads."""

from typing import Any

from msgspec import Struct, field


class Provider(Struct):
    id: str | None = None
    label: str | None = None


class Prompt(Struct):
    raw: Any = None
    label: str | None = None
    display: str | None = None  # The label, in version 1.


class Response(Struct):
    output: Any = None
    error: Any = None
    cached: bool | None = None


class Test(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    metadata: Any = None
    assertions: Any = field(default=None, name="assert")
    # Either one keeps the test to some of the columns.
    providers: Any = None
    prompts: Any = None


class ResultRow(Struct, rename="camel", frozen=True):
    success: bool
    provider: Provider | str | None = None
    prompt: Prompt | None = None
    prompt_idx: int | None = None
    test_idx: int | None = None
    test_case: Test | None = None
    vars: dict[str, Any] | None = None
    metadata: Any = None
    response: Response | None = None
    grading_result: dict[str, Any] | None = None
    error: Any = None
    failure_reason: int | None = None
    latency_ms: float | None = None

    @property
    def model(self) -> str:
        named = self.provider
        return (named.label or named.id if isinstance(named, Provider) else named) or "unknown"


class Stats(Struct):
    successes: int = 0
    failures: int = 0
    errors: int = 0


class Summary(Struct):
    results: list[ResultRow]
    prompts: list[Any] | None = None  # The columns: one for each provider and prompt.
    stats: Stats | None = None
    timestamp: str = ""


class Config(Struct, rename="camel"):
    """As the user wrote it, so a file's name may stand for any part."""

    description: str | None = None
    tests: Any = None
    scenarios: Any = None
    default_test: Any = None


class Options(Struct, rename="camel"):
    repeat: Any = None
    filter_range: Any = None


class Output(Struct, rename="camel"):
    results: Summary
    config: Config | None = None
    runtime_options: Options | None = None
