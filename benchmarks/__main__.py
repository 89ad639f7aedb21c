"""Runs the benchmarks and prints a Markdown table. Each module's `run(rounds)` yields figures."""

import argparse
from importlib import import_module

from benchmarks.figures import HEADER

BENCHMARKS = [
    "ingest",
    "requests",
    "rejects",
    "traces",
    "scale",
    "crowding",
    "growth",
    "retracting",
    "pages",
    "dashboard",
    "startup",
    "importing",
    "runner_overhead",
    "guard",
    "forge",
]

parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
parser.add_argument("--rounds", type=int, default=3, help="how many to take the median of")
args = parser.parse_args()
if unknown := set(args.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {unknown.pop()}")

print(*HEADER, sep="\n", flush=True)
for name in args.names or BENCHMARKS:
    for figure in import_module(f"benchmarks.{name}").run(args.rounds):
        print(figure.row(), flush=True)
