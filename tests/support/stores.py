"""Looking straight into a server's NATS and PostgreSQL, and rule L7."""

from contextlib import asynccontextmanager

import psycopg

from impasto.canvas.kinds import schema_of
from impasto.canvas.scene import Scene
from impasto.engine.snapshots import take_snapshot
from impasto.engine.state import Loader
from impasto.eventlog.events import decode_event
from impasto.eventlog.log import EventLog, Head
from impasto.projections import database
from impasto.projections.queries import ReadModels
from impasto.sync.layout import to_document
from tests.support.server import eventually, run_async
from tests.support.yjs import Client


@asynccontextmanager
async def stores(server):
    log = await EventLog.open(server.nats_url)
    models = ReadModels(server.postgres_url, log)
    await models.open()
    try:
        yield log, models
    finally:
        await models.close()
        await log.close()


def appends(canvas):
    async def read():
        async with stores(canvas.server) as (log, _):
            return [stored async for stored in log.read(canvas.id, Head())]

    return run_async(read())


def events(canvas):
    return [event for stored in appends(canvas) for event in stored.append.events]


def sql(server, statement, *parameters):
    with psycopg.connect(server.postgres_url, **database.CONNECTION_OPTIONS) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


def snapshot_now(server, canvas):
    """With its checkpoints, as the projector does once a canvas has had enough changes."""

    async def take():
        async with stores(server) as (log, models), await database.connect(server.postgres_url) as connection:
            sequence = await log.last_sequence(canvas.id)
            async with models.at(sequence):
                await take_snapshot(log, models, connection, canvas.id, sequence, 0)

    run_async(take())


def eventually_projected(server):
    eventually(lambda: (status := server.owner.get("/api/status"))["projected"] == status["logged"], 300)


def recorded_calls(server, canvas_id):
    rows = sql(server, "SELECT body FROM calls WHERE canvas = %s ORDER BY sequence, number", canvas_id)
    return [decode_event(body) for (body,) in rows]


def as_document(records):
    return {root: {key: to_document(key, record) for key, record in held.items()} for root, held in records.items()}


def differences(found, expected):
    """Between two documents' records, field by field. A field that is absent has its default."""

    def flat(records, others):
        return {
            (root, key, name): value
            for root, held in records.items()
            for key, fields in held.items()
            if fields != others.get(root, {}).get(key)
            for name, value in (to_document(key, schema_of(root, fields).defaults) | fields).items()
        }

    found, expected = flat(found, expected), flat(expected, found)
    return [(key, found.get(key), expected.get(key)) for key in found | expected if found.get(key) != expected.get(key)]


async def state_of(loader):
    """Loaded as it is for a snapshot."""
    state = await loader.snapshot_state()
    state.canvas.is_private = True
    async for _ in loader.replay(state):
        pass
    return state


def check_l7(canvas):
    """Memory, full replay, snapshot plus tail, PostgreSQL and the Yjs document are equal. Gives the records."""
    owner = canvas.server.owner.on(canvas)
    client = Client(owner).connect().disconnect()

    async def compare():
        async with stores(canvas.server) as (log, models):
            replayed = await state_of(Loader(log, None, canvas.id))
            records = replayed.canvas.records
            async with models.at(replayed.head.sequence) as view:
                assert await view.records(canvas.id) == records, "PostgreSQL differs"
                assert (await view.canvases(None, canvas.id, "", 0, 1))[0]["revision"] == replayed.canvas.revision

            loader = Loader(log, models, canvas.id)
            if (await loader.snapshot_state()).head.sequence == 0:
                sequences = [stored.head.sequence async for stored in log.read(canvas.id, Head())]
                async with await database.connect(canvas.server.postgres_url) as connection:
                    await take_snapshot(log, models, connection, canvas.id, sequences[(len(sequences) - 1) // 2], 0)
            assert (await loader.snapshot_state()).head.sequence > 0
            assert (await state_of(loader)).save() == replayed.save(), "snapshot plus tail differs"
            for source in (loader, Loader(log, None, canvas.id)):
                document = await source.document()
                with document.transaction():
                    stored = {root: {key: document.read((root, key)) for key in held} for root, held in records.items()}
                assert differences(stored, as_document(records)) == [], "the stored Yjs document differs"
            return replayed.canvas

    replayed = run_async(compare())
    assert owner.export() == {"canvasId": canvas.id, **Scene(replayed.revision, replayed.records).public()}
    assert differences(client.records(), as_document(replayed.records)) == [], "the live Yjs document differs"
    return replayed.records
