"""Searches all that a server's database holds."""

import asyncpg


async def tables_holding(floor, text):
    """The tables, of any schema, in which some row holds the text, as text or as bytes."""
    floor.settle()
    connection = await asyncpg.connect(floor.database_url)
    try:
        tables = await connection.fetch(
            "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables "
            "WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        search = "SELECT true FROM {} AS t WHERE strpos(t::text, $1) + strpos(t::text, $2) > 0"
        spellings = (text, text.encode().hex())
        return {
            table
            for (table,) in tables
            if await connection.fetchval(search.format(table), *spellings)
        }
    finally:
        await connection.close()
