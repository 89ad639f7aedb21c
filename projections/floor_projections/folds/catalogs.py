"""Keeps each repo's list of tools, and its main branch."""

from collections.abc import Iterator

from msgspec import UNSET

from floor_contract.records.catalog import CATALOG_KIND, Catalog
from floor_contract.records.kinds import decode_body
from floor_projections.items import Record, capped, time_of
from floor_projections.rules.catalogs import Listing, in_force
from floor_projections.tables import insert
from floor_store.database import Connection
from floor_store.read import read_at


async def fold(connection: Connection, records: list[Record]) -> list[str]:
    """Gives the repos whose main line has changed."""
    new = [
        Listing(
            *(body.repo, each.rank, each.position, body.job or ""),
            capped(body.commit_time, each.received_at),
            *((False, None) if body.branch is UNSET else (True, body.branch)),
        )
        for each in records
        if isinstance(body := each.body, Catalog)
    ]
    await insert(connection, "catalogs", new)
    return [repo for repo in {each.repo for each in new} if await _list(connection, repo)]


async def _list(connection: Connection, repo: str) -> bool:
    rows = await connection.fetch("SELECT * FROM catalogs WHERE repo = $1", repo)
    kept, branch = in_force(Listing(*row) for row in rows)
    logged = await read_at(connection, [each.position for each in kept])
    by_job = sorted(kept, key=lambda each: each.job)
    tools = dict.fromkeys(tool for each in by_job for tool in _tools(logged[each.position].body))
    listed = [(repo, *tool, place) for place, tool in enumerate(tools)]
    sql = "SELECT * FROM listed_tools WHERE repo = $1 ORDER BY place"
    if listed != list(map(tuple, await connection.fetch(sql, repo))):
        await connection.execute("DELETE FROM listed_tools WHERE repo = $1", repo)
        await insert(connection, "listed_tools", listed)
    before = await connection.fetchval("SELECT branch FROM repos WHERE repo = $1", repo)
    await connection.execute(
        "INSERT INTO repos (repo, listed_at, branch, listed_jobs) VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (repo) DO UPDATE SET listed_at = $2, branch = $3, listed_jobs = $4",
        *(repo, time_of(kept[-1].rank), branch, [each.job for each in by_job]),
    )
    return bool(branch != before)


def _tools(raw: bytes) -> Iterator[tuple[str, str]]:
    catalog = decode_body(CATALOG_KIND, raw)
    assert isinstance(catalog, Catalog)
    for tool in catalog.tools:
        yield (tool, "") if isinstance(tool, str) else (tool.tool, tool.target_host or "")
