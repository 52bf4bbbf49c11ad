"""Reading a stream's messages in order. It pulls, because nats-py's ordered consumer drops some when it overflows."""

import asyncio
import secrets
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import NamedTuple

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api

from impasto.eventlog.connection import unavailable_as_refusal

_MESSAGES, _BYTES, _SECONDS = 4096, 4 * 1024 * 1024, 10


class Pulled(NamedTuple):
    message: Msg
    sequence: int
    pending: int
    """How many more were waiting behind it."""


async def pull(client: Client, stream: str, subject: str | None, after: int) -> AsyncGenerator[list[Pulled], None]:
    """The messages after a sequence, for ever. A quiet second gives an empty batch."""
    config = api.ConsumerConfig(
        name=secrets.token_hex(8),
        deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
        ack_policy=api.AckPolicy.NONE,
        filter_subject=subject,
        inactive_threshold=120,
        mem_storage=True,
        num_replicas=1,
    )
    with unavailable_as_refusal():
        consumer = f"{stream}.{(await client.jetstream().add_consumer(stream, config)).name}"
        ahead: asyncio.Future[list[Msg]] | None = None
        try:
            delivered = 0
            while True:
                batch = []
                at_hand = await (ahead or _fetch(client, consumer, no_wait=True))
                for message in at_hand or await _fetch(client, consumer, batch=1, expires=10**9):
                    sequence, number, pending = _position_of(message)
                    if number != (delivered := delivered + 1):
                        raise nats.errors.Error("a message was lost on its way here")
                    batch.append(Pulled(message, sequence, pending))
                # In a backlog, NATS reads the next batch while the caller works through this one.
                is_behind = bool(batch) and batch[-1].pending > 0
                ahead = asyncio.ensure_future(_fetch(client, consumer, no_wait=True)) if is_behind else None
                yield batch
        finally:
            if ahead is not None:  # Not cancelled, which nats-py can swallow. It waits for nothing.
                await asyncio.gather(ahead, return_exceptions=True)
            with suppress(nats.errors.Error, TimeoutError):
                await client.publish(f"{api.DEFAULT_PREFIX}.CONSUMER.DELETE.{consumer}")


async def _fetch(client: Client, consumer: str, **options: int) -> list[Msg]:
    """One pull. nats-py's own fetch has no limit in bytes."""
    request = {"batch": _MESSAGES, "max_bytes": max(_BYTES, 2 * client.max_payload)} | options
    messages: list[Msg] = []
    ended: asyncio.Future[Msg] = asyncio.get_running_loop().create_future()

    async def received(message: Msg) -> None:
        if message.reply:
            messages.append(message)
        if (not message.reply or len(messages) == request["batch"]) and not ended.done():
            ended.set_result(message)

    inbox = await client.subscribe(client.new_inbox(), cb=received)
    try:
        subject = f"{api.DEFAULT_PREFIX}.CONSUMER.MSG.NEXT.{consumer}"
        await client.publish(subject, msgspec.json.encode(request), inbox.subject)
        last = await asyncio.wait_for(ended, _SECONDS)
        # With no reply subject it is a status: nothing more for now, or the byte limit is reached.
        if not last.reply and (last.headers or {}).get(api.Header.STATUS) not in ("404", "408", "409"):
            raise nats.errors.Error(f"the consumer is gone: {last.headers}")
        return messages
    finally:
        with suppress(nats.errors.Error):
            await inbox.unsubscribe()


def _position_of(message: Msg) -> tuple[int, int, int]:
    """Its sequence in the stream and in the consumer, and how many wait. `metadata` costs more than decoding it."""
    tokens = message.reply.split(".")
    at = 5 if len(tokens) == 9 else 7  # The longer form also has a domain and an account.
    return int(tokens[at]), int(tokens[at + 1]), int(tokens[at + 3])
