"""Made-up benchmark reports, added up by the benchmark's own rules."""

from collections.abc import Iterator

from floor_cli.demo.cast import LARGER_MODEL, chance
from floor_contract.records.reports import bench
from floor_contract.times import format_time
from floor_suites.bench import perturbation
from floor_suites.bench.scores import dimensions_of, task_score

_JUDGE = "demo-judge"
_SEEDS = [42, 43, 44]
_TEMPERATURE = 0.7
_JSON_TEMPERATURES = [0.0, 0.5, 1.0]

# Each dimension's variants with their temperatures, and what its failures are called.
_DIMENSIONS = {
    "pass_at_1": ({"": _TEMPERATURE}, "wrong-answer"),
    "perturbation": (dict.fromkeys(perturbation.VARIANTS, _TEMPERATURE), "wrong-answer"),
    "json_schema": ({f"temperature {t:g}": t for t in _JSON_TEMPERATURES}, "syntax"),
    "long_context": (dict.fromkeys(("start", "middle", "end"), _TEMPERATURE), "not-found"),
}


def benchmark(model: str, time: int) -> bench.BenchReport:
    tasks = [
        _task(model, group, f"{group}-{number}")
        for group in (*bench.CATEGORIES, *bench.DIMENSIONS)
        for number in range(1, 6)
    ]
    return bench.BenchReport(
        report_id=f"{model}-bench",
        model=model,
        started_at=format_time(time),
        verdict=bench.verdict_of(tasks),
        judge=_JUDGE,
        environment=_environment(model),
        categories=bench.categories_of(tasks),
        dimensions=dimensions_of(tasks),
        notes=["These tasks, replies and scores are made up. No model was run."],
        tasks=tasks,
    )


def _task(model: str, group: str, name: str) -> bench.Task:
    skill = (0.6 if model == LARGER_MODEL else 0.35) + 0.25 * chance(group) + 0.2 * chance(name)
    draw = _judged if group in bench.CATEGORIES else _checked
    samples = list(draw(model, group, name, skill))
    score = task_score(group, samples)
    prompts = {sample.variant: f"A made-up task for {group}." for sample in samples}
    return bench.Task(
        id=name, group=group, prompts=prompts, score=score, measured=score, samples=samples
    )


def _judged(model: str, group: str, name: str, skill: float) -> Iterator[bench.Sample]:
    for repetition, seed in enumerate(_SEEDS):
        score = min(bench.BEST, round(0.5 + 4 * skill + chance(model, name, seed)))
        judge_failed = name == "creative-2" and model != LARGER_MODEL
        yield bench.Sample(
            repetition=repetition,
            seed=seed,
            temperature=_TEMPERATURE,
            reply=f"A made-up reply on {group}.",
            score=None if judge_failed else score,
            unscored="judge-unreadable" if judge_failed else None,
            detail="The judge wrote no score." if judge_failed else "A made-up judge's reasons.",
        )


def _checked(model: str, group: str, name: str, skill: float) -> Iterator[bench.Sample]:
    variants, fault = _DIMENSIONS[group]
    for variant, temperature in variants.items():
        for repetition, seed in enumerate(_SEEDS):
            is_right = chance(model, name, variant, seed) < skill
            yield bench.Sample(
                variant=variant,
                repetition=repetition,
                seed=seed,
                temperature=temperature,
                reply=f"A made-up reply that is {'right' if is_right else 'wrong'}.",
                score=float(is_right),
                fault=None if is_right else fault,
            )


def _environment(model: str) -> bench.Environment:
    return bench.Environment(
        granite_floor="demo",
        chainforge=None,
        python="3.11",
        cpu="Made-up CPU",
        cpu_cores=8,
        ram_bytes=32 * 2**30,
        gpus=[],
        os="Made-up Linux",
        kernel=None,
        runtime_is_local=True,
        runtime="demo-runtime",
        runtime_version="2.1" if model == LARGER_MODEL else "2.0",
        weights_digest=None,
        judge=bench.Served(_JUDGE, "demo-runtime", "2.0", None),
        sandbox="demo-sandbox",
        task_pack=bench.TaskPack("demo-pack", None, "made-up", None),
        profile="full",
        temperature=_TEMPERATURE,
        json_temperatures=_JSON_TEMPERATURES,
        judge_temperature=0.0,
        seeds=_SEEDS,
        max_tokens=1_024,
        context_size=None,
        long_context_tokens=10_000,
    )
