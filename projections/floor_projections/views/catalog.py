"""A repo's catalog, read back."""

from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_contract.json.shapes import shown
from floor_contract.records.catalog import CatalogTool
from floor_contract.times import format_time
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
    sql = "SELECT branch, listed_at FROM repos WHERE repo = $1 AND listed_at IS NOT NULL"
    if (repo := await connection.fetchrow(sql, query.repo)) is None:
        raise Refused("not-found", f"repo {shown(query.repo)} has no catalog; PUT one here", "repo")
    sql = "SELECT tool, target_host FROM listed_tools WHERE repo = $1 ORDER BY place"
    rows = await connection.fetch(sql, query.repo)
    tools = [CatalogTool(tool, host) if host else tool for tool, host in rows]
    return CatalogView(query.repo, tools, repo["branch"], format_time(repo["listed_at"]))


async def listed_tools(connection: Connection) -> list[tuple[str, str, str | None]]:
    """Each repo, tool and host of the catalogs."""
    sql = "SELECT repo, tool, nullif(target_host, '') FROM listed_tools"
    return [(row[0], row[1], row[2]) for row in await connection.fetch(sql)]
