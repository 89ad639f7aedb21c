"""What `granite-floor forge` prints: before and after, the verdict, and how to run the model."""

import argparse
from pathlib import Path
from shlex import quote

from msgspec import to_builtins

from floor_cli.render.output import Page, percent, plural, print_json, print_lines, say
from floor_contract.records.reports.forge import ForgeReport
from floor_contract.records.reports.tune import Passes
from floor_suites.ending import Ending
from floor_suites.forge.suite import Forged

_GROUPS = {"calls": "held-out calls", "no_calls": "held-out no-calls", "check": "tools of --check"}


def show(ending: Ending[Forged], args: argparse.Namespace) -> None:
    (lessons, skipped, sittings), held_out, report = ending.found
    examples = sum(map(len, sittings))
    if report and args.json:
        path = str((args.out / report.file).absolute())
        print_json(to_builtins(report) | {"name": report.model, "model": path})
    elif report:
        print_lines(_page(report, args.out).lines)
    elif args.json:
        counts = {"trained": len(lessons), "examples": examples, "held_out": {"total": held_out}}
        print_json(counts | {"skipped": skipped})
    else:
        say(
            f"Wrote {plural(examples, 'example')} of {plural(len(lessons), 'case')} to "
            f"{args.out / 'train.jsonl'}, and {held_out} held-out cases beside it. "
            f"{len(skipped)} were skipped."
        )


def _page(report: ForgeReport, out: Path) -> Page:
    page, held = Page(), report.held_out
    parts = {label: its for name, label in _GROUPS.items() if (its := getattr(report, name))}
    tools = (
        [each.tool + " (not taught)" * (not each.taught), each.repo, *_cells(each)]
        for each in report.tools
    )
    page.table(["tool", "repo", "before", "after"], tools)
    groups = {"all held out": held, **parts}
    rows = ([label, *_cells(passes)] for label, passes in groups.items() if passes.total)
    page.table(["cases", "before", "after"], rows)
    page.text(
        f"It was taught {plural(report.trained, 'case')} in {plural(report.examples, 'example')}; "
        f"{len(report.skipped)} were skipped. The taught ones no longer prove anything for it: "
        "commit granite-test.trained.json, which lists them."
    )
    harmed = " and of the ".join(_GROUPS[name] for name in report.harmed)
    reading = {
        "BETTER": "",
        "UNPROVEN": f" That could be chance; about {report.cases_to_settle} cases would settle it.",
        "NO_GAIN": " Do not use this model. Next: teach it more cases, or raise --epochs.",
        "HARMED": f" But the rate of the {harmed} fell by over ten points, so do not use this "
        "model. Next: teach it more cases of that kind, or lower --epochs.",
    }[report.verdict]
    page.text(
        f"{report.verdict}: {held.fixed} held-out cases were fixed and {held.broken} broken "
        f"(p = {held.p_value:.2g}).{reading}"
    )
    name, gguf = report.model, quote(str(out / report.file))
    page.bullets(
        [
            f"Test it: granite-floor test --model {gguf}",
            f"Run it in llama.cpp: llama-server --jinja --model {gguf} --alias {name}",
            f"Run it in Ollama: ollama create {name} --file {quote(str(out / 'Modelfile'))}",
            "Before you promote it, check what else it can still do: granite-floor eval-gate "
            f"with its scores and the base's, and granite-floor smoke FILE --model {name}",
        ]
    )
    return page


def _cells(passes: Passes) -> list[str]:
    counts = passes.before, passes.after
    return [f"{count}/{passes.total} ({percent(count / passes.total)})" for count in counts]
