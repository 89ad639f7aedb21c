"""Each repo's latest catalog."""

from msgspec import UNSET, Struct

from floor_contract.records.catalog import Catalog, CatalogTool
from floor_projections.items import BEFORE_ALL, Order, Record
from floor_projections.projection import Key, Projection

Tool = tuple[str, str | None]  # with its host


class Listing(Struct, array_like=True):
    """A catalog may leave the branch as it was, so the two keep their order apart."""

    tools: list[Tool] = []
    order: Order = BEFORE_ALL
    branch: str | None = None
    branch_order: Order = BEFORE_ALL


def _key(record: Record) -> Key | None:
    return (record.body.repo,) if isinstance(record.body, Catalog) else None


def _fold(listing: Listing, records: list[Record]) -> None:
    for record in records:
        catalog = record.body
        assert isinstance(catalog, Catalog)
        if record.order > listing.order:
            tools = (CatalogTool(tool) if isinstance(tool, str) else tool for tool in catalog.tools)
            listing.tools = list(dict.fromkeys((tool.tool, tool.target_host) for tool in tools))
            listing.order = record.order
        if catalog.branch is not UNSET and record.order > listing.branch_order:
            listing.branch, listing.branch_order = catalog.branch, record.order


CATALOGS = Projection(
    "catalogs",
    {"repo": "text"},
    _key,
    Listing,
    _fold,
    columns={"branch": "text"},
    derive=lambda key, listing: (listing.branch,),
)
