"""Doing without indexes during a long rebuild. Building one at the end costs a fraction of keeping it up meanwhile."""

from psycopg import sql

from impasto.projections.database import Connection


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


async def build(connection: Connection) -> None:
    """Those that were put off, if any."""
    async with connection.transaction():
        cursor = await connection.execute("SELECT unnest(unbuilt) FROM log_position")
        if definitions := await cursor.fetchall():
            await connection.execute("UPDATE log_position SET unbuilt = '{}'")
            for (definition,) in definitions:
                await connection.execute(definition.encode())
            await connection.execute("SET LOCAL default_statistics_target = 10")  # Autovacuum soon takes a full sample.
            await connection.execute("ANALYZE events, changes, turns")
