"""Runs a probe file's tests under a protocol's text, and reports them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from floor_contract.errors import BadInput, Unreachable
from floor_contract.records.reports.probe import ProbeReport, ProbeTest
from floor_suites.files import load, read_text
from floor_suites.probe import self_report
from floor_suites.probe.conversation import run_test
from floor_suites.probe.probe_file import PACKS, ProbeFile
from floor_suites.probe.report import blank_report, filled
from floor_suites.reporting import Outlets, Reporter
from floor_suites.runtimes.model_server import ModelServer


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
    outlets: Outlets,
    on_test: Callable[[ProbeTest], None],
) -> tuple[ProbeReport, BaseException | None]:
    """Gives the report, and whatever cut the run short, to be raised once the report is shown."""
    path, plan = _file_or_pack(settings.file)
    if server.context_size:
        plan = plan.model_copy(update={"context_size": server.context_size})
    chosen = plan.only(settings.only)
    spec = _read_spec(settings.spec or (path.parent / plan.spec if plan.spec else None), plan.name)
    requirements = {test.requires for test in plan.tests}
    vouched_for = [text for text in settings.have if text in requirements]
    for text in set(settings.have) - requirements:
        outlets.warn(f'no test of {plan.name} requires "{text}"')
    tests: list[ProbeTest] = []
    claims, stopped = None, None
    with Reporter(outlets) as reporter:
        runtime = server.open(settings.model or plan.model, outlets.warn)
        blank = blank_report(plan.name, spec, runtime, len(chosen), vouched_for)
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
        reporter.report(report := filled(blank, tests, claims))
    return report, stopped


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
