"""Doing without indexes during a long rebuild. Building one at the end costs a fraction of keeping it up meanwhile."""

import asyncio

from psycopg import sql

from impasto.projections import standby
from impasto.projections.database import Connection

_BUILDERS = 2


async def put_off(connection: Connection) -> None:
    """Their definitions wait beside the position, so a rebuild that is cut short builds them all the same."""
    async with connection.transaction():
        cursor = await connection.execute(
            """SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema()
               AND tablename IN ('events', 'changes', 'turns') AND indexdef NOT LIKE 'CREATE UNIQUE %'"""
        )
        for name, definition in await cursor.fetchall():
            await connection.execute("UPDATE log_position SET unbuilt = unbuilt || %s::text", [definition])
            await connection.execute(sql.SQL("DROP INDEX {}").format(sql.Identifier(name)))


async def build(connection: Connection, url: str) -> None:
    """Those that were put off, if any. Several at once, since most of the work on each uses one core."""
    left = [definition async for (definition,) in await connection.execute("SELECT unnest(unbuilt) FROM log_position")]
    if not left:
        return

    async def builder() -> None:
        async with await standby.connect(url, is_aide=True) as own:
            while left:
                definition = left.pop()
                async with own.transaction():
                    await own.execute("LOCK log_position IN ROW EXCLUSIVE MODE")  # In the order that a reset takes.
                    await own.execute(definition.encode())
                    await own.execute("UPDATE log_position SET unbuilt = array_remove(unbuilt, %s)", [definition])

    async with asyncio.TaskGroup() as builders:
        for _ in range(_BUILDERS):
            builders.create_task(builder())
    async with connection.transaction():
        await connection.execute("SET LOCAL default_statistics_target = 10")  # Autovacuum soon takes a full sample.
        await connection.execute("ANALYZE events, changes, turns")
