"""Connecting to PostgreSQL, and its migrations."""

import re
from importlib.resources import files
from typing import Any, LiteralString

import msgspec
from psycopg import AsyncConnection, OperationalError, ProgrammingError
from psycopg.rows import TupleRow

from impasto.canvas.refusal import failed, invalid

Connection = AsyncConnection[TupleRow]
UnreachableError = OperationalError

_MIGRATION_LOCK = 0x696D7061
_UNENCODED = re.compile(r"\w+://[^?]*[@/][^?]*@")
_ESCAPES = re.compile(r"(\\\\)|\\u0000")
_NOT_YET = re.compile("the database system is|terminating connection")


def options(**settings: str) -> dict[str, Any]:
    """For psycopg's `connect`."""
    # A commit that a crash loses takes the log position with it, so the projector simply does that work again.
    settings |= {"search_path": "impasto", "synchronous_commit": "off", "jit": "off"}
    return {
        "autocommit": True,
        "connect_timeout": 5,
        "options": " ".join(f"-c {name}={value}" for name, value in settings.items()),
        "client_encoding": "utf8",
        # So that a machine that has vanished is noticed in seconds, and not in hours.
        **{"keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3, "tcp_user_timeout": 15_000},
    }


CONNECTION_OPTIONS = options()


async def connect(url: str, **settings: str) -> Connection:
    try:
        return await AsyncConnection.connect(url, **options(**settings))
    except (ProgrammingError, OperationalError) as error:
        # libpq's words would quote the password, or the piece of it that it took for a host or a port.
        if isinstance(error, OperationalError) and not _UNENCODED.match(url):
            raise
        hint = "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded."
        raise invalid("BAD_SETTING", "The URL of PostgreSQL cannot be read.", hint) from None


def is_refusal(error: OperationalError) -> bool:
    """Whether PostgreSQL is up and turned a connection down. libpq gives no code for that, only words."""
    return "FATAL:" in str(error) and not _NOT_YET.search(str(error))


def _storable(json: str) -> str:
    """jsonb cannot hold NUL. No field takes one now, but a log may have one in a `link`."""
    return _ESCAPES.sub(lambda found: found[1] or r"\ufffd", json) if r"\u0000" in json else json


async def with_rows(connection: Connection, statement: LiteralString, rows: list[Any]) -> list[tuple[Any, ...]]:
    """Run a statement whose one parameter is a JSON array. Encoding that is far quicker than adapting each value."""
    if not rows:
        return []
    cursor = await connection.execute(statement, [_storable(msgspec.json.encode(rows).decode())])
    return await cursor.fetchall() if cursor.description else []


async def migrate(connection: Connection) -> None:
    """Apply, in order and in one transaction, the files in migrations/ that this database has not had."""
    scripts = {script.name: script for script in (files(__package__) / "migrations").iterdir()}
    async with connection.transaction():
        await connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")  # Others wait for the lock.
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
