"""The latest retraction or restoration of each run: for one repo, or with none for all."""

from msgspec import Struct

from floor_contract.records.retraction import RETRACTION_KIND, Retraction
from floor_projections.items import BEFORE_ALL, Order, Record
from floor_projections.projection import Key, Projection


class Standing(Struct, array_like=True):
    retracted: bool = False
    order: Order = BEFORE_ALL


def _key(record: Record) -> Key | None:
    body = record.body
    return (body.run_id, body.repo) if isinstance(body, Retraction) else None


def _fold(standing: Standing, records: list[Record]) -> None:
    for record in records:
        if record.order > standing.order:
            standing.retracted, standing.order = record.kind == RETRACTION_KIND, record.order


RETRACTIONS = Projection("retractions", {"run_id": "text", "repo": "text"}, _key, Standing, _fold)
