"""Channels between two nodes, over a real NATS."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from impasto.cluster.channel import BrokenError, UndeliveredError
from impasto.cluster.links import Links
from impasto.eventlog.log import EventLog
from tests.support.cluster import NatsCluster
from tests.support.server import run_async


@pytest.fixture(scope="module")
def nats(tmp_path_factory):
    with NatsCluster(tmp_path_factory.mktemp("links"), 1) as running:
        yield running


@asynccontextmanager
async def linked(nats):
    """Gives a way to open both ends of a channel, the first node's links, and the packets that the second sends."""
    logs, accepted, packets = [await EventLog.open(nats.url) for _ in range(2)], asyncio.Queue(), []
    one, other = (Links(log, lambda _, channel: accepted.put_nowait(channel), 5) for log in logs)
    for links, log in zip((one, other), logs, strict=True):
        await links.listen()
        await log.last_sequence()  # NATS has then seen the subscription.
    send = logs[1].post.send

    async def spy(sender, address, content, mark):
        packets.append(content)
        if b"to be lost" not in content:
            await send(sender, address, content, mark)

    logs[1].post.send = spy

    async def channel():
        return one.open(other.address, "topic"), await accepted.get()

    try:
        yield channel, one, packets
    finally:
        for links, log in zip((one, other), logs, strict=True):
            await links.close()
            await log.close()


def test_a_message_for_many_channels_crosses_once(nats):
    async def check():
        async with linked(nats) as (channel, _, packets):
            pairs, event = [await channel() for _ in range(50)], b"event" * 200
            for _, far in pairs:
                await far.send(event, 3)
            assert [await near.receive() for near, _ in pairs] == [(3, event)] * 50
            assert b"".join(packets).count(event) == 1

    run_async(check())


def test_a_channel_that_is_not_read_holds_up_its_sender_alone(nats):
    async def check():
        async with linked(nats) as (channel, _, packets):
            (slow, to_slow), (quick, to_quick) = await channel(), await channel()
            large = b"".join(b"%9d" % number for number in range(500_000))
            sending = asyncio.create_task(to_slow.send(large))
            for _ in range(20):
                await to_quick.send(b"")
                assert await quick.receive() == (0, b"")
            assert not sending.done()
            assert sum(map(len, packets)) < 1_000_000
            assert await slow.receive() == (0, large)

    run_async(check())


def test_a_lost_packet_ends_the_link_and_nothing_after_it_is_taken(nats):
    async def check():
        async with linked(nats) as (channel, one, packets):
            near, far = await channel()
            for message in (b"first", b"to be lost", b"after the gap"):
                await far.send(message)
                while not any(message in packet for packet in packets):  # So that each has a packet of its own.
                    await asyncio.sleep(0)
            assert await near.receive() == (0, b"first")
            for end in (near, far):
                with pytest.raises(BrokenError) as raised:
                    await end.receive()
                assert raised.type is BrokenError

            near, far = await channel()
            await near.send(b"a new link")
            assert await far.receive() == (0, b"a new link")
            with pytest.raises(UndeliveredError):
                await one.open("nobody", "topic").receive()

    run_async(check())
