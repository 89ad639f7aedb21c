"""Filtered reads of the log go through an index, in a session with the server's settings."""

import asyncio
import json
from datetime import date

import pytest

from floor_api.reader import READING_SESSION
from floor_projections.views.log import EventsQuery
from floor_store.database import Database
from floor_store.read import page_sql
from tests.support.events import event

RARE = {
    "run_id": "log_identity_key",
    "repo": "log_by_repo",
    "tool": "log_by_tool",
    "model": "log_by_names",
    "case_id": "log_by_names",
    "target_host": "log_by_host",
}


@pytest.fixture(scope="module")
def plan(shared_floor, postgres):
    for part in range(4):
        at = f"2026-0{part + 1}-01T00:00:00Z"
        shared_floor.send(
            event(run_id=f"{part}.{n // 100}", case_id=f"c{n % 100}", timestamp=at, pad="x" * 300)
            for n in range(6_000)
        )
    shared_floor.send([event(**dict.fromkeys(RARE, "rare"), outcome="fail", mode="wild")])
    postgres.execute("VACUUM ANALYZE", shared_floor.database_url)

    async def explain(query):
        where = query.where()
        sql = page_sql(where, query.limit, descending=query.order == "desc")
        async with (
            Database(shared_floor.database_url, **READING_SESSION) as database,
            database.connection() as connection,
        ):
            # Only EXECUTE heeds plan_cache_mode, and it takes its values as literals.
            await connection.execute(f"PREPARE page AS {sql}")
            kinds = (await connection.prepare(sql)).get_parameters()
            quoted = [
                await connection.fetchval(f"SELECT quote_literal($1::{kind.name})", value)
                for kind, value in zip(kinds, where.values, strict=True)
            ]
            arguments = f"({','.join(quoted)})" if quoted else ""
            return await connection.fetchval(f"EXPLAIN (FORMAT JSON) EXECUTE page{arguments}")

    return lambda **filters: json.dumps(json.loads(asyncio.run(explain(EventsQuery(**filters)))))


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize(
    ("filters", "index"),
    [
        *(({name: "rare"}, index) for name, index in RARE.items()),
        ({"outcome": "fail"}, "log_fails"),
        ({"fail_category": "schema-issue"}, "log_fails"),
        ({"mode": "wild"}, "log_wild"),
        ({"since": date(2026, 5, 1)}, "log_by_time"),
        ({"after": 20_000}, "log_pkey"),
        ({"persona": "user"}, "log_pkey"),
    ],
)
def test_a_filter_uses_its_index(plan, filters, index, order):
    found = plan(order=order, **filters)
    assert f'"Index Name": "{index}"' in found
    assert "Seq Scan" not in found
