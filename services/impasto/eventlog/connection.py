"""The connection to NATS."""

import asyncio
import itertools
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import nats.aio.client
import nats.errors
import structlog
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.aio.transport import TcpTransport

from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.access import options_for

NatsError = nats.errors.Error
Taker = Callable[[bytes, bytes, bytes, bytes | None], None]
"""Of a message's subject, reply subject, body and headers, as they came."""

_NO_RESPONDERS = b"NATS/1.0 503"
_CLOSE_SECONDS = 2
_REPORT_SECONDS = 5

_log = structlog.get_logger()


class PassingError(Exception):
    """No good answer came, and a later try may get one. The request may have been carried out."""


class UnheardError(PassingError):
    """The request reached no one."""


class SilenceError(PassingError):
    """The time ran out."""


class Client(nats.aio.client.Client):
    """nats-py's client, with requests that know what became of them, and with no way to hang on a silent server."""

    def __init__(self) -> None:
        super().__init__()
        self.lost_at = 0.0
        """When it last lost a connection, by the monotonic clock."""
        self.awaited: dict[bytes, asyncio.Future[bytes]] = {}
        """By inbox. Each fails as soon as the connection is lost."""
        self._takers: dict[int, Taker] = {}
        self._inbox, self._numbers = self.new_inbox(), itertools.count()

    @property
    def is_clustered(self) -> bool:
        return "cluster" in self._server_info

    async def exchange(self, subject: str, body: bytes, seconds: float, headers: dict[str, str] | None = None) -> bytes:
        """Unlike `request`, it leaves nothing in a buffer to be sent after a reconnection."""
        if not self.is_connected:
            raise UnheardError("it is not reachable")
        inbox = f"{self._inbox}.{next(self._numbers)}"
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[bytes] = loop.create_future()
        self.awaited[key := inbox.encode()] = answer
        timer = loop.call_later(seconds, _fail, answer, SilenceError, "it did not answer in time")
        try:
            await self.publish(subject, body, inbox, headers)
            return await answer
        except nats.errors.MaxPayloadError:
            raise failed("TOO_LARGE", "This is more than NATS takes in one message.", "Store less at once.") from None
        finally:
            timer.cancel()
            del self.awaited[key]

    async def take(self, subject: str, taker: Taker) -> Subscription:
        """Hand each message over as it is read. nats-py's queue and parsed headers cost more than an append does."""
        subscription = await self.subscribe(subject)
        self._takers[subscription._id] = taker
        return subscription

    async def close(self) -> None:
        """It tries to send what is left, but not for long."""
        timer = asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._abort)
        with suppress(OSError, RuntimeError):  # From writing to a closed transport.
            await super().close()
        timer.cancel()

    def _answered(self, inbox: bytes, _: bytes, body: bytes, headers: bytes | None) -> None:
        if (answer := self.awaited.get(inbox)) is not None and not answer.done():
            if headers and headers.startswith(_NO_RESPONDERS):
                answer.set_exception(UnheardError("no NATS server leads it"))
            else:
                answer.set_result(body)

    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        if (taker := self._takers.get(sid)) is not None:
            taker(subject, reply, data, headers)
        else:
            await super()._process_msg(sid, subject, reply, data, headers)

    def _remove_sub(self, sid: int, max_msgs: int = 0) -> None:
        self._takers.pop(sid, None)
        super()._remove_sub(sid, max_msgs)

    async def _process_err(self, err_msg: str) -> None:
        """nats-py closes for good on most of a server's errors, such as a slow reader's, or renewed credentials'."""
        if "permissions violation" in err_msg:
            await super()._process_err(err_msg)
        else:
            await self._error_cb(error := NatsError(err_msg))
            await self._process_op_err(error)

    def _notify_connection_lost(self) -> None:
        super()._notify_connection_lost()
        for answer in self.awaited.values():
            _fail(answer, PassingError, "the connection was lost")
        if self.is_reconnecting:
            self.lost_at = time.monotonic()
            self._pending, self._pending_data_size = [], 0
            self._abort()

    def _abort(self) -> None:
        """A polite close waits until the other side has read everything, and a paused server never does."""
        if isinstance(self._transport, TcpTransport) and self._transport._io_writer is not None:
            self._transport._io_writer.transport.abort()


def _fail(answer: asyncio.Future[bytes], sort: type[PassingError], cause: str) -> None:
    if not answer.done():
        answer.set_exception(sort(cause))


async def connect(urls: str) -> Client:
    """Fail at once if NATS is not there now, but reconnect for ever once it has been."""
    errors: list[Exception] = []
    reported: dict[str, float] = {}

    async def report(error: Exception) -> None:
        if client.options["max_reconnect_attempts"] != -1:
            errors.append(error)
        elif (now := time.monotonic()) > reported.get(sort := type(error).__name__, 0):
            reported[sort] = now + _REPORT_SECONDS
            _log.warning("nats_error", error=repr(error))

    client, options = Client(), options_for(urls)
    try:
        await client.connect(
            **options, error_cb=report, reconnect_time_wait=0, max_reconnect_attempts=1, flush_timeout=_CLOSE_SECONDS
        )
    except nats.errors.NoServersError as error:
        raise _why_not(errors or [error]) from None
    client.options |= {
        "max_reconnect_attempts": -1,
        "reconnect_time_wait": 0.25,
        "dont_randomize": True,  # So the server that has just failed is tried last.
        "ping_interval": 1 if client.is_clustered else 10,  # It gives up on a server at the third.
    }
    await client.take(f"{client._inbox}.*", client._answered)
    return client


def _why_not(errors: list[Exception]) -> Exception:
    """A Refusal for what waiting will not cure."""
    for error in errors:
        if isinstance(error, ssl.SSLError | nats.errors.SecureConnWantedError):
            hint = "Check IMPASTO_NATS_CA, IMPASTO_NATS_CERT and IMPASTO_NATS_KEY, and the server's `tls` block."
            return failed("NO_STORE", f"TLS with NATS failed: {error}.", hint)
        if "authorization violation" in str(error).lower():
            hint = "Check the user and password or the token in its URL, or IMPASTO_NATS_CREDS."
            return failed("NO_STORE", "NATS refused the credentials.", hint)
    return NatsError(str(errors[-1]) or type(errors[-1]).__name__)


def unavailable(cause: object) -> Refusal:
    hint = "Try again in a moment. If it lasts, see that NATS is up and has room."
    return failed("LOG_UNAVAILABLE", f"The event log is unavailable: {cause}.", hint)


@contextmanager
def unavailable_as_refusal() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, TimeoutError, PassingError) as error:
        raise unavailable(str(error) or type(error).__name__) from error


class Mailbox:
    """Questions between the processes of one installation. Nothing sent here is stored."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def ask(self, topic: str, question: bytes, seconds: float) -> bytes | None:
        """None if no one answered in time."""
        with suppress(PassingError):
            return await self._client.exchange(f"impasto.ask.{topic}", question, seconds)
        return None

    @asynccontextmanager
    async def listening(
        self, topic: str, handle: Callable[[bytes, Callable[[bytes], Awaitable[None]]], Awaitable[None]]
    ) -> AsyncIterator[None]:
        """`handle` gets each question, and a way to answer it."""

        async def received(message: Msg) -> None:
            await handle(message.data, message.respond)

        subscription = await self._client.subscribe(f"impasto.ask.{topic}", cb=received)
        try:
            yield
        finally:
            with suppress(NatsError):
                await subscription.unsubscribe()
