"""Runs a probe file's tests under a protocol's text."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.records.reports.probe import ProbeReport, ProbeTest, SelfReport
from floor_suites.ending import Ending
from floor_suites.files import load, read_text
from floor_suites.probe import self_report
from floor_suites.probe.conversation import run_test
from floor_suites.probe.probe_file import PACKS, ProbeFile
from floor_suites.reporting import Outlets
from floor_suites.runtimes.model_server import ModelServer
from floor_suites.weights.naming import beside


class SpecUnavailable(BadInput):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(problem)
        self.name = name


@dataclass(frozen=True)
class ProbeSettings:
    file: str
    model: str | None = None
    spec: Path | None = None
    only: Sequence[str] = ()
    have: Sequence[str] = ()
    self_report: bool = False


def run(
    settings: ProbeSettings,
    server: ModelServer,
    on_test: Callable[[ProbeTest], None],
    outlets: Outlets,
) -> Ending[ProbeReport]:
    path, plan = _file_or_pack(settings.file)
    if server.context_size:
        plan = plan.model_copy(update={"context_size": server.context_size})
    chosen = plan.only(settings.only)
    spec = _read_spec(settings.spec or (path.parent / plan.spec if plan.spec else None), plan.name)
    requirements = {text for test in plan.tests for text in (test.requires, test.stands_for)}
    vouched_for = [text for text in settings.have if text in requirements]
    for text in set(settings.have) - requirements:
        outlets.warn(f'no test of {plan.name} requires "{text}"')
    tests: list[ProbeTest] = []
    claims = None
    stopped: BaseException | None = None
    runtime = server.open(settings.model or beside(path, plan.model), outlets.warn)
    # It is begun before the first test, while the runtime is sure to answer.
    blank = ProbeReport(
        name=plan.name,
        model=runtime.model,
        verdict="INCOMPLETE",
        spec_sha256=hashlib.sha256(spec.encode()).hexdigest(),
        runtime=runtime.version(),
        weights_digest=runtime.weights_digest(),
        vouched_for=vouched_for,
        planned=len(chosen),
        passed=0,
        failed=0,
        skipped=0,
        tests=[],
    )
    try:
        with outlets.progress(plan.name, len(chosen)) as advance:
            for test in chosen:
                tests.append(run_test(test, plan, spec, runtime, vouched_for))
                on_test(tests[-1])
                advance(1)
            if settings.self_report:
                claims = self_report.ask(plan, spec, runtime, tests)
    except (KeyboardInterrupt, Unreachable) as error:
        if not any(test.turns for test in tests):
            raise
        stopped = error
    report = filled(blank, tests, claims)
    if report.verdict == "SKIP" and not stopped:
        stopped = FloorError("every test was skipped, so this says nothing of the model")
    return Ending(report, not report.failed, stopped, len(chosen) - len(tests), [report])


def _file_or_pack(name: str) -> tuple[Path, ProbeFile]:
    path = PACKS[name] if name in PACKS and not Path(name).is_file() else Path(name)
    try:
        return path, load(path, ProbeFile)
    except BadInput as error:
        if path.suffix:
            raise
        raise BadInput(f"{error}\nThe packs are {', '.join(PACKS)}.") from None


def _read_spec(path: Path | None, protocol: str) -> str:
    if path is None:
        problem = "the probe file has no `spec`; name the protocol's text with --spec"
        raise SpecUnavailable(protocol, problem)
    try:
        if not (spec := read_text(path)).strip():
            raise BadInput(f"{path}: the file is empty")
    except BadInput as error:
        raise SpecUnavailable(
            path.name, f"{error}\nName the protocol's text with --spec."
        ) from None
    return spec


def filled(blank: ProbeReport, tests: list[ProbeTest], claims: SelfReport | None) -> ProbeReport:
    """The report with its tests summed up, and their texts cut until it fits in a record."""
    counts = Counter(test.result for test in tests)
    unfailed = "INCOMPLETE" if len(tests) < blank.planned else "PASS" if counts["PASS"] else "SKIP"
    report = replace(
        blank,
        verdict="FAIL" if counts["FAIL"] else unfailed,
        passed=counts["PASS"],
        failed=counts["FAIL"],
        skipped=counts["SKIP"],
        tests=tests,
        self_report=claims,
    )
    longest = 65_536
    while longest and len(json.dumps(msgspec.to_builtins(report))) > MAX_RECORD_BYTES:
        report = replace(report, tests=[_shortened(test, longest) for test in tests])
        longest //= 2
    return report


def _shortened(test: ProbeTest, longest: int) -> ProbeTest:
    def cut(text: str) -> str:
        return text if len(text) <= longest else f"{text[:longest]}… (cut to fit the report)"

    turns = [
        replace(turn, say=cut(turn.say), reply=cut(turn.reply), calls=turn.calls[: longest // 64])
        for turn in test.turns
    ]
    return replace(test, turns=turns)
