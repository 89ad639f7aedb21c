"""`granite-floor cases`: has a model write more cases for each tool."""

import argparse
from functools import partial

from floor_cli import options
from floor_cli.concluding import conclude
from floor_cli.options import suite as flags
from floor_cli.render import output
from floor_suites.cases import suite
from floor_suites.ending import Ending


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_config(parser)
    flags.add_writer(parser, "the model that writes the cases", required=True)
    add = parser.add_argument
    add(
        "--checker", metavar="MODEL", help="keep only the cases that this model answers as expected"
    )
    enough = "how many cases that call it each tool should have (default: %(default)s)"
    add("--per-tool", **flags.counted(enough, suite.CasesSettings.per_tool))
    add(
        "--only",
        **flags.repeatable("PATTERN", "only the tools that hold this text or fit this glob"),
    )
    text = "write in this language, such as de, and tag the cases with it (default: English)"
    add("--language", metavar="CODE", help=text)
    add("--seed", type=int, default=0, metavar="N", help="another gives other cases (default: 0)")
    options.add_json(parser)
    flags.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = flags.settings_from(args, suite.CasesSettings)
    return conclude(args, partial(suite.run, settings, flags.server_from(args)), _show)


def _show(ending: Ending[suite.WrittenCases], args: argparse.Namespace) -> None:
    written = ending.found
    tools = []
    for tool in written.tools:
        calls = sum("expect" not in case for case in tool.kept)
        counts = {"calls": calls, "no_calls": len(tool.kept) - calls, "short": tool.needed - calls}
        tools.append({"tool": tool.entry.tool} | counts)
    kept, needed = sum(len(t.kept) for t in written.tools), any(t.needed for t in written.tools)
    if args.json:
        summary = {"file": str(written.file), "kept": kept, "dropped": dict(written.dropped)}
        output.print_json(summary | {"tools": tools})
    elif not needed:
        output.say(f"Each tool has {args.per_tool} cases already. Next: granite-floor test")
    elif kept or not ending.stopped:
        page = output.Page()
        page.table(
            ["tool", "new calls", "new no-calls", "still short"], map(list, map(dict.values, tools))
        )
        page.text(f"Kept {output.plural(kept, 'case')}, and dropped {written.dropped.total()}.")
        page.bullets(f"{why}: {count}" for why, count in written.dropped.most_common())
        page.text(
            f"The new cases in {written.file} are model-written and want reading: delete any that "
            "ask for something else than they expect. Next: granite-floor test"
            if kept
            else "No file was changed. Next: try a larger --writer."
        )
        output.print_lines(page.lines)
