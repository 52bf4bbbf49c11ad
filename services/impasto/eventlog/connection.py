"""The connection to NATS."""

import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import DEFAULT_PREFIX

from impasto.canvas.refusal import failed

NatsError = nats.errors.Error

_ONLY_A_FENCE = re.compile(rb"NATS/1\.0\r\nNats-Expected-Last-Subject-Sequence: \d+\r\n\r\n").fullmatch

_log = structlog.get_logger()


class _Client(Client):
    async def _process_headers(self, headers: bytes | None) -> dict[str, str] | None:
        """Each append is stored with its fence. No reader needs that, and parsing it costs more than the append."""
        if headers and _ONLY_A_FENCE(headers):
            return None
        return await super()._process_headers(headers)


async def connect(url: str) -> Client:
    """Fail at once if NATS is not there now, but reconnect for ever once it has been."""

    async def report(error: Exception) -> None:
        if client.options["max_reconnect_attempts"] == -1:
            _log.warning("nats_error", error=repr(error))

    client = _Client()
    await client.connect(url, error_cb=report, reconnect_time_wait=0, max_reconnect_attempts=1, ping_interval=10)
    client.options |= {"max_reconnect_attempts": -1, "reconnect_time_wait": 0.25}
    return client


@contextmanager
def unavailable_as_refusal() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, TimeoutError) as error:
        reason = f"The event log did not answer ({error or type(error).__name__})."
        raise failed("LOG_UNAVAILABLE", reason, "Try again in a moment.") from error


async def subjects_of(jetstream: JetStreamContext, stream: str, pattern: str) -> dict[str, int]:
    """The subjects that hold messages, and how many. nats-py asks only for the first page of them."""
    found: dict[str, int] = {}
    with unavailable_as_refusal():
        while True:
            question = msgspec.json.encode({"subjects_filter": pattern, "offset": len(found)})
            page = await jetstream._api_request(f"{DEFAULT_PREFIX}.STREAM.INFO.{stream}", question, timeout=30)
            found |= (subjects := page["state"].get("subjects") or {})
            if not subjects or len(found) >= page["total"]:
                return found


class Mailbox:
    """Questions between the processes of one installation. Nothing sent here is stored."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def ask(self, topic: str, question: bytes, seconds: float) -> bytes | None:
        """None if no one answered in time."""
        with suppress(nats.errors.Error, TimeoutError):
            return (await self._client.request(f"impasto.ask.{topic}", question, timeout=seconds)).data
        return None

    async def listen(self, topic: str, handle: Callable[[bytes, Callable[[bytes], Awaitable[None]]], None]) -> None:
        async def received(message: Msg) -> None:
            handle(message.data, message.respond)

        await self._client.subscribe(f"impasto.ask.{topic}", cb=received)
