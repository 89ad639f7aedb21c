"""Takes the names of its repair rules from a redacted result, as the log has lost them too."""

from floor_contract.records.redaction import Redaction
from floor_projections.folds import slices
from floor_projections.folds.dirt import Dirt
from floor_projections.items import OTHER_RULES, Batch, key_of
from floor_store.database import Connection

_LOGGED = """
    SELECT run_id, position, repo, tool, coalesce(target_host, ''), model, mode FROM floor.log
    WHERE identity = ANY($1) AND record_id IS NULL
"""
_BLANK = """
    UPDATE results SET rules = $4 WHERE slice = ANY(ARRAY(SELECT id FROM slices WHERE run_id = $1))
        AND position = $2 AND tool_key = $3 AND rules <> $4
    RETURNING slice
"""


async def fold(connection: Connection, batch: Batch) -> list[Dirt]:
    """Comes after the batch's results. An event of a later batch arrives erased."""
    ids = [each.body.event_id for each in batch.records if isinstance(each.body, Redaction)]
    if not ids:
        return []
    logged = await connection.fetch(_LOGGED, list(map(bytes.fromhex, ids)))
    asked = [(*row[:2], key_of(*row[2:]), [OTHER_RULES]) for row in logged]
    blanked = await connection.fetchmany(_BLANK, asked)
    runs = await slices.read(connection, {row[0] for row in blanked})
    since, upto = batch.after + 1, batch.end
    return [
        Dirt(run.repo, since, upto, cause, [run.id], run.total, run.day if run.on_line else None)
        for run in runs.values()
        for cause in ("retracted", "judged")
    ]
