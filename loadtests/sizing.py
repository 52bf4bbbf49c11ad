"""What an event and a canvas cost in disk, memory and processor time, for docs/sizing.md."""

import tempfile
import time
from collections.abc import Callable, Iterator

import nats
import psutil

from impasto.eventlog.log import EventLog
from impasto.eventlog.streams import LOG
from loadtests.harness import Row, cpu_seconds, figure, impasto, megabytes
from tests.support.cluster import NatsCluster
from tests.support.operations import box, grid, update
from tests.support.server import Server, run_async
from tests.support.stores import eventually_projected, sql, stores
from tests.support.yjs import Client

_EVENTS, _CANVASES, _SUBJECTS = 500, 50, 200_000


def _used(server: Server) -> list[float]:
    """Bytes in NATS and in PostgreSQL, and the processor's seconds in the server, in NATS, and in the rest."""

    async def logged() -> int:
        async with stores(server) as (log, _):
            return (await log.streams.about(LOG)).bytes

    time.sleep(0.3)  # Reads are recorded a little later.
    eventually_projected(server)
    tables = "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables WHERE schemaname = 'impasto'"
    own, of_nats = sum(psutil.Process(server.process.pid).cpu_times()[:2]), cpu_seconds(server.child("nats").pid)
    return [
        run_async(logged()),
        sql(server, tables)[0][0],
        own,
        of_nats,
        cpu_seconds(server.process.pid) - own - of_nats,
    ]


def _cost(server: Server, what: str, work: Callable[[int], object], times: int = _EVENTS) -> Row:
    """One at a time, so that each has an append and an fsync to itself."""
    before = _used(server)
    for index in range(times):
        work(index)
    each = [(now - then) / times for now, then in zip(_used(server), before, strict=True)]
    names = ("NATS, bytes", "PostgreSQL, bytes", "server, ms", "NATS, ms", "projector and PostgreSQL, ms")
    return {"one event": what} | {
        name: figure(value * 1000 if name.endswith("ms") else value) for name, value in zip(names, each, strict=True)
    }


def _events() -> Iterator[Row]:
    with impasto() as server:
        canvas = server.agent().create()
        canvas.edit(*grid(100))
        yield _cost(server, "an agent adds a box", lambda i: canvas.edit(box(f"n{i}", i * 160, 500, text=f"Step {i}")))
        yield _cost(server, "an agent moves a box", lambda i: canvas.edit(update(f"b{i % 100}", y=-1 - i)))
        yield _cost(server, "an agent reads", lambda i: canvas.call("read_canvas", ids=[f"b{i % 100}"]))
        person = Client(server.owner.on(canvas)).connect()
        yield _cost(server, "a person moves a box", lambda i: person.set(f"b{i % 100}", pos=[i * 160, 900]))
        yield _cost(server, "a person types a letter", lambda i: person.type(f"b{i // 20}", "a"))
        person.disconnect()
        yield _cost(
            server, "a canvas of 100 boxes, in two calls", lambda _: canvas.create().edit(*grid(100)), _CANVASES
        )
        yield from _read_models(server)


def _read_models(server: Server) -> Iterator[Row]:
    before = _used(server)[-1]
    server.owner.post("/api/rebuild")
    seconds, [(events,)] = _used(server)[-1] - before, sql(server, "SELECT count(*) FROM events")
    yield {"read models": "rebuilding those events, CPU ms each", "result": figure(1000 * seconds / events)}
    sql(
        server,
        """INSERT INTO canvases
             (id, owner, name, revision, elements, created, updated, sequence, changes_since_snapshot)
           SELECT 'c' || n, 'owner', 'Canvas', 2, 100, n, n, 0, 0 FROM generate_series(1, 1000000) n""",
    )
    sql(server, "ANALYZE canvases")
    before = cpu_seconds(server.process.pid)
    server.owner.call("list_canvases")
    seconds = cpu_seconds(server.process.pid) - before
    yield {"read models": "list_canvases among a million, CPU ms", "result": figure(1000 * seconds)}


async def _add_subjects(url: str, first: int, last: int) -> None:
    """Straight into the stream. NATS keeps the same index for a subject, whatever its messages hold."""
    client = await nats.connect(url)
    for index in range(first, last):
        subject = f"impasto.{('canvas', 'calls')[index % 2]}.{index // 2 * 2654435761 % 16**10:010x}"
        if index % 2_000 == 1_999:
            await client.jetstream(timeout=120).publish(subject, b"x" * 400)
        else:
            await client.publish(subject, b"x" * 400)
    await client.close()


def _subjects() -> Iterator[Row]:
    async def last_of(url: str, canvas: str) -> float:
        log = await EventLog.open(url)
        started = time.perf_counter()
        await log.last_sequence(canvas)
        took = time.perf_counter() - started
        await log.close()
        return took * 1000

    # With no fsync, which changes nothing in memory, or this would take an hour.
    config = {"jetstream": {"sync_interval": "2m"}}
    with (
        tempfile.TemporaryDirectory(prefix="impasto-bench-") as folder,
        NatsCluster(folder, 1, config=config) as server,
    ):
        run_async(last_of(server.url, "0" * 10))
        added = 0
        for count in (0, _SUBJECTS // 2, _SUBJECTS):
            run_async(_add_subjects(server.url, added, added := count))
            server.processes[0].terminate()
            server.processes[0].wait()
            started = time.perf_counter()
            server.start()
            start_seconds = time.perf_counter() - started
            yield {
                "subjects": f"{count:,}",
                "NATS after a restart, MB": figure(megabytes([psutil.Process(server.processes[0].pid)])),
                "that restart, s": figure(start_seconds),
                "finding the oldest canvas's last append, ms": figure(run_async(last_of(server.url, "0" * 10))),
            }


def measure() -> Iterator[Row]:
    yield from _events()
    yield from _subjects()
