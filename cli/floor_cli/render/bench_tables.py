"""Benchmark reports side by side, as text or Markdown."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from floor_cli.render.output import Page, percent, print_lines
from floor_contract.records.reports.bench import BenchReport, Category, Dimension, Part

_INTERVALS = (
    "In brackets, the 95% interval over tasks. Where two models' intervals overlap, more tasks "
    "may reverse their order."
)


def show(reports: Sequence[BenchReport]) -> None:
    print_lines(summary(reports, markdown=False))


def summary(reports: Sequence[BenchReport], *, markdown: bool) -> list[str]:
    """On a terminal the environment is left out, but for where the models' differ."""
    page, models = Page(markdown), [report.model for report in reports]
    if categories := list(_category_rows(reports)):
        page.heading("Categories, from 1 to 5")
        page.table(["category", *models], categories)
        if judge := reports[0].judge:
            page.text(f"Scores are model-labelled, by the judge {judge}, unless marked otherwise.")
    if dimensions := list(_dimension_rows(reports)):
        page.heading("Dimensions, scored by code")
        page.table(["dimension", *models], dimensions)
    page.text(_INTERVALS)
    facts = [dict(_facts(msgspec.to_builtins(report.environment))) for report in reports]
    rows = [[name, *(each.get(name) for each in facts)] for name in facts[0]]
    if rows := [row for row in rows if markdown or len(set(row[1:])) > 1]:
        page.heading("Environment" if markdown else "Where the environments differ")
        page.table(["", *models], rows)
    for report in reports:
        page.heading(f"{report.model}: {report.verdict}, report {report.report_id}")
        page.bullets([*report.notes, *_agreement(report)])
    return page.lines


def _category_rows(reports: Sequence[BenchReport]) -> Iterator[list[str]]:
    for name in reports[0].categories:
        row = [report.categories[name] for report in reports]
        if any(each.scored + each.unscored for each in row):
            yield [name, *map(_category, row)]


def _category(category: Category) -> str:
    if category.score is None:
        return "unscored"
    by_people = f", {category.human_labelled} by a person" if category.human_labelled else ""
    interval = f"({category.low:.1f} to {category.high:.1f})"
    tasks = category.scored + category.unscored
    gaps = f", {category.unscored} of {tasks} tasks unscored" if category.unscored else ""
    return f"{category.score:.2f} {interval}{gaps}{by_people}"


def _dimension_rows(reports: Sequence[BenchReport]) -> Iterator[list[str]]:
    for name in reports[0].dimensions:
        row = [report.dimensions[name] for report in reports]
        if not any(each.scored + each.unscored for each in row):
            continue
        yield [
            f"{name}, lower is better" if row[0].lower_is_better else name,
            *map(_dimension, row),
        ]
        if any(each.median_of_repetitions is not None for each in row):
            medians = (percent(each.median_of_repetitions) for each in row)
            yield ["  median of repetitions", *medians]
        for parts in zip(*(each.parts for each in row), strict=True):
            yield [f"  {parts[0].name}", *map(_part, parts)]
            for fault in dict.fromkeys(fault for part in parts for fault in part.faults):
                yield [f"    {fault}", *(str(part.faults.get(fault, 0)) for part in parts)]


def _dimension(dimension: Dimension) -> str:
    if dimension.score is None:
        return "unscored"
    interval = f"({dimension.low:.0%} to {dimension.high:.0%})"
    left_out = dimension.unscored_samples
    gaps = f", {left_out} unscored" if left_out else ""
    return f"{percent(dimension.score)} {interval}{gaps}"


def _part(part: Part) -> str:
    if not part.total:
        return "unscored"
    lenient = "" if part.lenient_rate is None else f", lenient {percent(part.lenient_rate)}"
    return f"{percent(part.rate)}, {part.passed} of {part.total}{lenient}"


def _agreement(report: BenchReport) -> Iterator[str]:
    if (agreement := report.agreement) and not agreement.differing:
        earlier = f"the run of {agreement.earlier_started_at}"
        if agreement.compared:
            yield f"All {agreement.compared} replies that {earlier} also has are the same."
        else:
            yield f"No prompt and seed are shared with {earlier}, so nothing was compared."


def _facts(value: Any, name: str = "") -> Iterator[tuple[str, str | None]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _facts(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        items = (" ".join(map(str, v.values())) if isinstance(v, dict) else str(v) for v in value)
        yield name, ", ".join(items) or "none"
    else:
        yield name, None if value is None else str(value)
