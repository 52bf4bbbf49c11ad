"""What the rest of the server relies on from the log, on one NATS server and on three.

IMPASTO_TEST_NATS_SERVER names another nats-server program to run them on.
"""

import asyncio
import itertools
import os
import re
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import nats
import pytest

import impasto
from impasto.canvas.refusal import Refusal
from impasto.embedded.folder import DataFolder
from impasto.embedded.nats_server import PrivateNats
from impasto.eventlog.connection import SilenceError
from impasto.eventlog.events import FORMAT_VERSION, Append, DocumentUpdate
from impasto.eventlog.layout import BUCKETS
from impasto.eventlog.locks import locked
from impasto.eventlog.log import EventLog, FencedError, Head
from tests.support.cluster import NatsCluster
from tests.support.server import run_async

_numbers = itertools.count(1)


@pytest.fixture(scope="module", params=[1, 3], ids=["one", "three"])
def cluster(request, tmp_path_factory):
    with NatsCluster(tmp_path_factory.mktemp("nats"), request.param) as running:
        yield running


@pytest.fixture
def check(cluster):
    """Runs a test's body with three clients, which on a cluster each start at another server."""

    async def run(body):
        urls = cluster.url.split(",")
        logs = await asyncio.gather(*(EventLog.open(urls[index % len(urls)]) for index in range(3)))
        async with AsyncExitStack() as stack:
            for log in logs:
                stack.push_async_callback(log.close)
            await body(*logs)

    return lambda body: run_async(run(body))


def after(head, size=8):
    return Append(FORMAT_VERSION, head.hash, [], DocumentUpdate(os.urandom(size), next(_numbers)))


async def extend(log, canvas, heads, count=1, size=8):
    for _ in range(count):
        head = heads[-1] if heads else Head()
        heads.append(await log.append(canvas, after(head, size), head.sequence))
    return heads


async def heads_in(log, canvas):
    return [stored.head async for stored in log.read(canvas, Head())]


@asynccontextmanager
async def stock_client(cluster):
    client = await nats.connect(cluster.url.split(","))
    try:
        yield client.jetstream(timeout=30)
    finally:
        await client.close()


def test_nodes_that_start_at_once_make_one_log_with_a_copy_on_each_server(cluster, check):
    async def body(*logs):
        assert len({log.identity for log in logs}) == 1
        async with stock_client(cluster) as jetstream:
            configs = [info.config for info in await jetstream.streams_info()]
        assert {(c.num_replicas, c.storage, c.discard) for c in configs} == {(cluster.size, "file", "new")}
        assert len(configs) == (3 if cluster.size == 1 else 2 + len(BUCKETS))

    check(body)


def test_a_cluster_is_given_every_bucket_that_the_code_opens():
    source = "".join(path.read_text() for path in Path(impasto.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'(?:\.bucket\(|BUCKET(?:, \w+)? = )"([a-z-]+)"', source)) == set(BUCKETS)


def test_l4_of_rival_appends_exactly_one_is_stored_and_all_read_it_at_once(check):
    async def body(*logs):
        heads = [Head()]
        for _ in range(10):
            rivals = (log.append("rivals", after(heads[-1]), heads[-1].sequence) for log in logs)
            outcomes = await asyncio.gather(*rivals, return_exceptions=True)
            assert sorted(type(outcome).__name__ for outcome in outcomes) == ["FencedError", "FencedError", "Head"]
            heads += [outcome for outcome in outcomes if isinstance(outcome, Head)]
            for log in logs:
                assert await heads_in(log, "rivals") == heads[1:]

    check(body)


def test_l6_oversized_appends_are_read_whole_and_a_purge_fences_the_writer_out(check):
    async def body(log, other, _):
        heads = await extend(log, "large", await extend(log, "large", [], size=1_500_000))
        assert await heads_in(other, "large") == heads
        await other.purge("large")
        assert (await log.last_sequence("large"), await other.blobs.purge("large")) == (0, 1)
        with pytest.raises(FencedError):
            await extend(log, "large", heads)

    check(body)


def test_a_blob_that_several_store_at_once_is_kept_once_in_the_object_stores_format(cluster, check):
    async def body(*logs):
        content, before = os.urandom(1_200_000), await logs[0].streams.about("OBJ_impasto-blobs")
        [name] = set(await asyncio.gather(*(log.blobs.put("shared", content, "image/png") for log in logs)))
        assert [await log.blobs.get("shared", name) for log in logs] == [(content, "image/png")] * 3
        assert (await logs[0].streams.about("OBJ_impasto-blobs")).messages == before.messages + 4
        async with stock_client(cluster) as jetstream:
            assert (await (await jetstream.object_store("impasto-blobs")).get(f"shared/{name}")).data == content

    check(body)


def test_no_change_to_an_entry_is_lost_and_none_is_read_stale(check):
    async def body(*logs):
        buckets = [await log.bucket("settings") for log in logs]

        async def count(log, bucket):
            for _ in range(5):
                await bucket.change("count", lambda value: b"%d" % (int(value or 0) + 1))
            async with locked(log, "count"):
                await bucket.put("turns", b"%d" % (int(await bucket.get("turns") or 0) + 1))

        await asyncio.gather(*map(count, logs, buckets))
        assert [(await bucket.get("count"), await bucket.get("turns")) for bucket in buckets] == [(b"15", b"3")] * 3
        one, other, _ = buckets
        first = await one.replace("key", b"1", 0)
        assert await other.replace("key", b"1", 0) is None
        second = await other.replace("key", b"2", first)
        await one.delete("key", first)
        assert await one.entry("key") == (b"2", second)
        for known in (0, first):
            assert [change async for change in one.changes(known)][-1] == (second, "key", b"2")
        await one.delete("key")
        assert (await other.entry("key"), await other.keys("ke")) == (None, [])

    check(body)


@asynccontextmanager
async def lossy_link(cluster):
    """A URL, and a list. An order in it hangs up on the next append: "late" keeps that back, to be sent by hand."""
    orders, kept, host = [], [], ("127.0.0.1", cluster.ports[0])

    async def relay(near_reader, near):
        far_reader, far = await asyncio.open_connection(*host)

        async def back():
            while data := await far_reader.read(2**16):
                near.write(data)

        answering = asyncio.create_task(back())
        while (data := await near_reader.read(2**16)) and not (orders and b"HPUB impasto.canvas" in data):
            far.write(data)
        answering.cancel()
        near.close()
        if data and orders.pop() == "late":
            kept.append((far_reader, far, data))
        else:
            far.write(data)
            far.close()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield f"nats://impasto:{cluster.password}@127.0.0.1:{server.sockets[0].getsockname()[1]}", orders, kept


@pytest.mark.parametrize("order", ["unanswered", "late"])
def test_l4_an_append_whose_answer_is_lost_or_that_comes_late_is_stored_once(cluster, check, order):
    async def body(other, *_):
        async with lossy_link(cluster) as (url, orders, kept):
            log = await EventLog.open(url)
            orders.append(order)
            heads = await extend(log, order, [], 2)
            assert orders == []
            for reader, writer, data in kept:
                writer.write(data)
                await reader.readuntil(b"wrong last sequence")
                writer.close()
            await log.close()
        assert await heads_in(other, order) == heads

    check(body)


def test_at_its_limit_the_log_refuses_clearly_drops_nothing_and_goes_on_when_there_is_room(cluster, check, monkeypatch):
    async def limit(size):
        monkeypatch.setenv("IMPASTO_NATS_MAX_GB", f"{size / 1e9:.9f}")
        await (await EventLog.open(cluster.url)).close()

    async def body(log, *_):
        heads = await extend(log, "full", [], size=100_000)
        await limit((await log.streams.about("IMPASTO")).bytes + 2_000_000)
        with pytest.raises(Refusal) as refused:
            await extend(log, "full", heads, 9, 600_000)
        assert (refused.value.code, await heads_in(log, "full")) == ("LOG_FULL", heads)
        await limit(0)
        assert await extend(log, "full", heads, size=600_000) == await heads_in(log, "full")

    check(body)


def test_the_private_nats_is_kept_from_the_end_of_its_disk_and_erasing_goes_on(check, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_frsize=2**20, f_blocks=10_000, f_bavail=10))

    async def body(log, *_):
        log.look_after(PrivateNats(DataFolder(tmp_path)))
        for write in (extend(log, "tight", []), log.blobs.put("tight", bytes(100), "a/b")):
            with pytest.raises(Refusal, match="disk of the data folder is full"):
                await write
        await (await log.bucket("settings")).put("erasing", b"1")
        assert await log.mark() > await log.last_sequence("tight") == 0

    check(body)


def test_the_private_nats_is_restarted_when_it_stores_nothing_and_not_when_it_is_slow(check, monkeypatch):
    monkeypatch.setattr("impasto.eventlog.jetstream._STUCK_SECONDS", 0)

    async def body(log, other, _):
        restarts, meanwhile, exchange = [], [], log._client.exchange

        async def unanswered(subject, *rest):
            if meanwhile and subject.startswith("impasto.canvas"):
                await meanwhile.pop()()
                raise SilenceError
            return await exchange(subject, *rest)

        monkeypatch.setattr(log._client, "exchange", unanswered)
        log.look_after(SimpleNamespace(has_room=lambda *_, **__: True, restart=lambda: restarts.append(1)))
        heads = []
        for work, expected in ((other.mark, []), (other.last_sequence, [1])):
            meanwhile += [work] * 2
            await extend(log, "slow", heads)
            assert restarts == expected

    check(body)


def test_appends_reads_entries_and_blobs_ride_out_a_killed_leader(cluster, check):
    async def body(*logs):
        heads = await extend(logs[0], "killed", [], 3)
        async with aclosing(logs[1].follow(0, "killed")) as batches:
            followed = await anext(batches)
            cluster.kill(leader := cluster.leader())
            if cluster.size == 1:
                cluster.start(leader)
            bucket = await logs[2].bucket("settings")
            work = extend(logs[0], "killed", heads, 3), logs[1].blobs.put("killed", b"1", "a/b"), bucket.put("k", b"1")
            _, name, _ = await asyncio.gather(*work)
            while len(followed) < len(heads):
                followed += await anext(batches)
        assert [stored.head for stored in followed] == heads == await heads_in(logs[2], "killed")
        assert (await logs[0].blobs.get("killed", name), await bucket.get("k")) == ((b"1", "a/b"), b"1")

    check(body)  # It leaves a server down, so it comes last.
