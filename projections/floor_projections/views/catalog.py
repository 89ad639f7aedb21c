"""A repo's catalog, read back."""

from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_contract.json.shapes import shown
from floor_contract.records.catalog import CatalogTool
from floor_contract.times import format_time
from floor_projections.folds.catalogs import CATALOGS, Listing
from floor_store.database import Connection


class CatalogQuery(Struct):
    repo: Name


class CatalogView(Struct):
    """A repo's own tools are names, and host tools are objects, as they may be sent."""

    repo: str
    tools: list[str | CatalogTool]
    branch: str | None
    recorded_at: str


async def catalog(connection: Connection, query: CatalogQuery) -> CatalogView:
    """All the tools that a repo has now."""
    listing = (await read_catalogs(connection, query.repo)).get(query.repo)
    if listing is None:
        raise Refused("not-found", f"repo {shown(query.repo)} has no catalog; PUT one here", "repo")
    tools = [CatalogTool(tool, host) if host else tool for tool, host in listing.tools]
    return CatalogView(query.repo, tools, listing.branch, format_time(listing.order[0]))


async def read_catalogs(connection: Connection, repo: str | None = None) -> dict[str, Listing]:
    rows = await connection.fetch(
        f"SELECT repo, state FROM {CATALOGS.table} WHERE $1::text IS NULL OR repo = $1", repo
    )
    return {repo: CATALOGS.decode(state) for repo, state in rows}
