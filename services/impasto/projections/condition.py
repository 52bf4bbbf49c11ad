"""Looking at PostgreSQL without making or changing anything in it, for `impasto doctor`."""

from dataclasses import dataclass, field
from importlib.resources import files

import psycopg

from impasto.projections import database

Error = psycopg.Error


@dataclass
class Condition:
    version: str
    encoding: str
    is_writable: bool
    """Whether this role can have the schema, and the server is no standby."""
    free_connections: int
    missing: set[str] = field(default_factory=set)
    """The migrations that it has not had."""
    unknown: set[str] = field(default_factory=set)
    log: str | None = None
    position: int = 0
    damaged: list[str] = field(default_factory=list)
    """The canvases whose rows have stopped."""


async def look_at(url: str) -> Condition:
    scripts = {script.name for script in (files(__package__) / "migrations").iterdir()}
    async with await database.connect(url) as connection:
        cursor = await connection.execute(
            """SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('server_encoding'),
                 NOT current_setting('transaction_read_only')::boolean
                   AND has_database_privilege(current_database(), 'CREATE'),
                 current_setting('max_connections')::int - (SELECT sum(numbackends)::int FROM pg_stat_database),
                 to_regclass('migrations') IS NOT NULL AND to_regclass('log_position') IS NOT NULL"""
        )
        [(version, encoding, is_writable, free_connections, has_tables)] = await cursor.fetchall()
        applied = set()
        if has_tables:
            applied = {name async for (name,) in await connection.execute("SELECT name FROM migrations")}
        found = Condition(version, encoding, is_writable, free_connections, scripts - applied, applied - scripts)
        if applied == scripts:
            async for log, position, damaged in await connection.execute(
                "SELECT log, sequence, damaged FROM log_position"
            ):
                found.log, found.position, found.damaged = log, position, sorted(damaged)
        return found
