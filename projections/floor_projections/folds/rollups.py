"""Tallies by everything that a rollup filters or groups by: by day, and summed upward.

A row holds many cells, each the tally of one tool, persona, model and context. Events that are
scattered over those then still change few rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import nsmallest
from operator import attrgetter
from typing import Any

from msgspec import Raw, Struct, field, msgpack

from floor_projections.items import CellKey, Results, Sample
from floor_projections.projection import Projection, encode
from floor_projections.tally import KEPT_CASES, Tally, add, count, merged

CELL_COLUMNS = (
    "tool",
    "target_host",
    "persona",
    "model",
    "tools_in_context",
    "chunk_id",
    "chunk_size",
)


class Cell(Tally):
    judged: int = 0  # How many are on the main line. The milestone finds its tools by this.
    # The latest mark of each case of a user or an admin, by hash.
    latest: dict[int, bytes] = field(default_factory=dict)


_CASE_AND_MARK = attrgetter("case_hash", "mark")

decode_cell = msgpack.Decoder(Cell).decode
decode_tally = msgpack.Decoder(Tally).decode


class Cells(Struct, array_like=True, eq=False):
    """Each cell stays encoded until it is needed."""

    cells: dict[CellKey, Raw] = {}

    def __eq__(self, other: Any) -> bool:
        ours, theirs = ({k: decode_cell(v) for k, v in one.cells.items()} for one in (self, other))
        return ours == theirs


def merged_cells(cells: Iterable[Cell]) -> Cell:
    whole = Cell()
    for cell in cells:
        add(whole, cell)
        whole.judged += cell.judged
        _note_latest(whole, cell.latest.items())
    return merged([whole])


def _note_latest(cell: Cell, marks: Iterable[tuple[int, bytes]]) -> None:
    latest = cell.latest
    for case, mark in marks:
        if mark > latest.get(case, b""):
            latest[case] = mark
    if len(latest) > KEPT_CASES:
        cell.latest = {case: latest[case] for case in nsmallest(KEPT_CASES, latest)}


def _fold(state: Cells, batch: list[Results]) -> None:
    groups: defaultdict[CellKey, list[Sample]] = defaultdict(list)
    judged: defaultdict[CellKey, int] = defaultdict(int)
    for results in batch:
        for key, samples in results.cells.items():
            groups[key] += samples
            if results.judged:
                judged[key] += len(samples)
    for key, samples in groups.items():
        cell = Cell() if (raw := state.cells.get(key)) is None else decode_cell(raw)
        count(cell, samples)
        cell.judged += judged.get(key, 0)
        if key[2] != "any":
            _note_latest(cell, map(_CASE_AND_MARK, samples))
        state.cells[key] = Raw(encode(cell))


def _of_any_tool(key: CellKey) -> CellKey:
    return None, None, key[2], key[3], None, None, None


def _fold_whole_day(state: Cells, batch: list[Results]) -> None:
    groups: defaultdict[tuple[str, str], list[Sample]] = defaultdict(list)
    for results in batch:
        for cell, samples in results.cells.items():
            groups[cell[2:4]] += samples
    for (persona, model), samples in groups.items():
        key = None, None, persona, model, None, None, None
        tally = Tally() if (raw := state.cells.get(key)) is None else decode_tally(raw)
        count(tally, samples)
        state.cells[key] = Raw(encode(tally))


def _adding(
    place: Callable[[CellKey], CellKey], total: Callable[[list[Raw]], Tally]
) -> Callable[[Cells, Iterable[Cells]], None]:
    def add_up(whole: Cells, parts: Iterable[Cells]) -> None:
        groups: defaultdict[CellKey, list[Raw]] = defaultdict(list)
        for part in parts:
            for key, raw in part.cells.items():
                groups[place(key)].append(raw)
        whole.cells = {key: Raw(encode(total(raws))) for key, raws in groups.items()}

    return add_up


# The block in the key bounds a row, however many events a day has or however late they come.
DAYS: Projection[Cells, Results] = Projection(
    "days",
    {"repo": "text", "mode": "text", "day": "int", "block": "bigint"},
    lambda r: (r.repo, r.mode, r.day, r.block) if r.counted else None,
    Cells,
    _fold,
    indexes=["(repo, mode, day)", "(day)"],
    rows_at_once=200,
)

ALL_TIME: Projection[Cells, Results] = Projection(
    "all_time",
    {"repo": "text", "mode": "text"},
    lambda r: (r.repo, r.mode) if r.counted else None,
    Cells,
    _fold,
    indexes=["(repo)"],
    rows_at_once=8,
    sums=(DAYS, _adding(lambda key: key, lambda raws: merged_cells(map(decode_cell, raws)))),
)

# Over all repos and tools, so that a trend of everything reads few rows.
WHOLE_DAYS: Projection[Cells, Results] = Projection(
    "whole_days",
    {"mode": "text", "day": "int"},
    lambda r: (r.mode, r.day) if r.counted else None,
    Cells,
    _fold_whole_day,
    rows_at_once=32,
    sums=(DAYS, _adding(_of_any_tool, lambda raws: merged(map(decode_tally, raws)))),
)
