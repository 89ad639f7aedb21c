"""Works out the rows that a batch changes, in one generation of tables."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from floor_projections.decisions import read_rules
from floor_projections.engine import tables
from floor_projections.engine.tables import A_TURN, AnyProjection, Changed, Changes, Checkpoint
from floor_projections.folds.cases import CASES, recount
from floor_projections.items import Result, Rules, bundles
from floor_projections.projection import Key, key_hash
from floor_store.database import Connection

_RECENT_ROWS = 5_000


class Recent:
    """The rows that small batches saved last, so that the next ones need not read them back."""

    def __init__(self) -> None:
        self._checkpoint: Checkpoint | None = None
        self._rows: defaultdict[AnyProjection, dict[Key, Changed]] = defaultdict(dict)

    def rows(self, projection: AnyProjection, checkpoint: Checkpoint) -> dict[Key, Changed]:
        """Take a row out before changing it: the change may never be saved."""
        if checkpoint != self._checkpoint:
            self._checkpoint = checkpoint
            self._rows.clear()
        return self._rows[projection]

    def keep(self, saved: Changes, checkpoint: Checkpoint) -> None:
        """`saved` must be all that has changed since `rows` was last asked."""
        self._checkpoint = checkpoint
        for projection, changed in saved.items():
            rows = self._rows[projection]
            if len(rows) > _RECENT_ROWS:
                rows.clear()
            for row in changed:
                row.new = False
                rows[row.key] = row


@dataclass(frozen=True)
class Generation:
    """Where a schema's tables stand. It is stale once anyone else moves their checkpoint."""

    schema: str
    checkpoint: Checkpoint
    rules: Rules
    recent: Recent = field(default_factory=Recent)

    def moved_to(self, position: int) -> "Generation":
        return replace(self, checkpoint=self.checkpoint._replace(position=position))


async def open_generation(connection: Connection, schema: str) -> Generation:
    # The checkpoint first: rules that are newer than it only make the next save fail.
    checkpoint = await tables.read_checkpoint(connection, schema)
    return Generation(schema, checkpoint, await read_rules(connection, schema))


class Groups:
    """Each projection's items, by key."""

    def __init__(self) -> None:
        self.found: defaultdict[AnyProjection, defaultdict[Any, list[Any]]]
        self.found = defaultdict(lambda: defaultdict(list))

    def add_results(self, projections: Iterable[AnyProjection], results: list[Result]) -> "Groups":
        bundled = bundles(results)
        for projection in projections:
            if projection.finer_than_bundles:
                self.add([projection], results)
                continue
            found = self.found[projection]
            for bundle in bundled:
                found[projection.key(bundle[0])] += bundle
        return self

    def add(self, projections: Iterable[AnyProjection], items: Sequence[Any]) -> "Groups":
        for projection in projections if items else ():
            found, key = self.found[projection], projection.key
            for item in items:
                found[key(item)].append(item)
        return self


async def fold(
    connection: Connection, generation: Generation, groups: Groups, upto: int
) -> Changes:
    """The rows that result from folding these items, which end at position `upto`."""
    changes: dict[AnyProjection, list[Changed]] = {}
    for projection, found in groups.found.items():
        found.pop(None, None)
        recent = generation.recent.rows(projection, generation.checkpoint)
        changes[projection] = [
            recent.pop(key) if key in recent else Changed(key_hash(key), key, None, True)
            for key in found
        ]
    wanted = {p: [row.hash for row in rows if row.new] for p, rows in changes.items()}
    stored = await tables.load(connection, generation.schema, wanted)
    for projection, rows in changes.items():
        known, decode = stored.get(projection, {}), projection.decode
        batches = groups.found[projection].values()
        for number, (row, items) in enumerate(zip(rows, batches, strict=True), 1):
            if row.new:
                row.new = row.hash not in known
                row.state = projection.state() if row.new else decode(known[row.hash])
            projection.fold(row.state, items)
            if number % A_TURN == 0:
                await asyncio.sleep(0)
    for row in changes.get(CASES, ()):
        if row.state.streak is None:
            await recount(connection, row.key, row.state, generation.rules, upto)
    return changes
