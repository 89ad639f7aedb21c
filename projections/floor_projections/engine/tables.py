"""One generation of the projections' tables, which is one schema: create, load and save."""

from collections.abc import Sequence
from typing import Any

from floor_projections.projection import AnyProjection, Key, encode, key_hash
from floor_projections.registry import EVERY, VERSION
from floor_store.database import Connection


def create_sql(schema: str) -> str:
    statements = [
        f"CREATE SCHEMA {schema}",
        # The tables hold the log up to `position`, as release `version` folds it.
        f"CREATE TABLE {schema}.checkpoint (generation text, version int, position bigint)",
        f"INSERT INTO {schema}.checkpoint VALUES (gen_random_uuid(), {VERSION}, 0)",
        f"CREATE TABLE {schema}.skipped (position bigint PRIMARY KEY, error text NOT NULL)",
    ]
    for projection in EVERY:
        table = f"{schema}.{projection.name}"
        columns = ", ".join(
            f"{name} {type_}" + ' COLLATE "C"' * (type_ == "text")
            for name, type_ in _all_columns(projection).items()
        )
        statements += [
            f"CREATE TABLE {table} ({columns}, PRIMARY KEY (key))",
            # Compressing a state costs more than writing it.
            f"ALTER TABLE {table} ALTER state SET STORAGE EXTERNAL",
            *(f"CREATE INDEX ON {table} {index}" for index in projection.indexes),
        ]
    return ";\n".join(statements)


async def load(
    connection: Connection, schema: str, projection: AnyProjection, keys: Sequence[Key]
) -> list[bytes | None]:
    """Each key's encoded state, or None where it has no row."""
    hashes = [key_hash(key) for key in keys]
    sql = f"SELECT key, state FROM {schema}.{projection.name} WHERE key = ANY($1)"
    found = {row[0]: row[1] for row in await connection.fetch(sql, hashes)}
    return [found.get(each) for each in hashes]


def row_of(projection: AnyProjection, key: Key, state: Any) -> tuple[Any, ...]:
    return key_hash(key), encode(state), *projection.derive(key, state), *key


async def save(
    connection: Connection, schema: str, projection: AnyProjection, rows: Sequence[tuple[Any, ...]]
) -> None:
    changing = ", ".join(f"{name} = excluded.{name}" for name in ("state", *projection.columns))
    values = ", ".join(f"${number}" for number, _ in enumerate(_all_columns(projection), 1))
    await connection.executemany(
        f"INSERT INTO {schema}.{projection.name} VALUES ({values}) "
        f"ON CONFLICT (key) DO UPDATE SET {changing}",
        rows,
    )


def _all_columns(projection: AnyProjection) -> dict[str, str]:
    return {"key": "bytea", "state": "bytea", **projection.columns, **projection.key_columns}
