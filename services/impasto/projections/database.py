"""Connecting to PostgreSQL, and its migrations."""

from importlib.resources import files
from typing import Any, LiteralString

import msgspec
from psycopg import AsyncConnection, OperationalError
from psycopg.rows import TupleRow

from impasto.canvas.refusal import failed

Connection = AsyncConnection[TupleRow]
UnreachableError = OperationalError

CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "connect_timeout": 5,
    # A commit that a crash loses takes the log position with it, so the projector simply does that work again.
    "options": "-c search_path=impasto -c synchronous_commit=off -c jit=off",
    "client_encoding": "utf8",
}
_MIGRATION_LOCK = 0x696D7061


async def connect(url: str) -> Connection:
    return await AsyncConnection.connect(url, **CONNECTION_OPTIONS)


async def with_rows(connection: Connection, statement: LiteralString, rows: list[Any]) -> list[tuple[Any, ...]]:
    """Run a statement whose one parameter is a JSON array. Encoding that is far quicker than adapting each value."""
    if not rows:
        return []
    cursor = await connection.execute(statement, [msgspec.json.encode(rows).decode()])
    return await cursor.fetchall() if cursor.description else []


async def migrate(connection: Connection) -> None:
    """Apply, in order and in one transaction, the files in migrations/ that this database has not had."""
    scripts = {script.name: script for script in (files(__package__) / "migrations").iterdir()}
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        await connection.execute("CREATE SCHEMA IF NOT EXISTS impasto")
        await connection.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
        applied = {name async for (name,) in await connection.execute("SELECT name FROM migrations")}
        if unknown := applied - scripts.keys():
            reason = f"A newer release has migrated this database ({max(unknown)})."
            raise failed("NEWER_FORMAT", reason, "Upgrade Impasto, or drop the schema `impasto` to have it rebuilt.")
        for name in sorted(scripts.keys() - applied):
            await connection.execute(scripts[name].read_bytes())
            await connection.execute("INSERT INTO migrations VALUES (%s)", [name])
