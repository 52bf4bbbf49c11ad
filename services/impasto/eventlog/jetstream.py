"""Requests to JetStream, each asked again until a leader answers. An election takes NATS 4 to 9 seconds."""

import asyncio
import base64
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.connection import Client, PassingError, SilenceError, UnheardError, unavailable

PATIENCE = 15.0
"""In seconds. Once a stream has been away for this long, each request gets one try."""
LONG_PATIENCE = 120.0
API = "$JS.API"
NO_STREAM = 10059

_T = TypeVar("_T")
_FENCE = "Nats-Expected-Last-Subject-Sequence"
_FENCED = (10071, 10164)  # The subject has moved on, or has a message in flight.
_NO_MESSAGE = 10037
_FULL = re.compile("no space left|quota exceeded|insufficient.* resources|limits exceeded|maximum (bytes|messages) ex")
_UNREACHABLE_SECONDS = 5
_MOVE_SECONDS = 10
_FORGET_SECONDS = 5
_STUCK_SECONDS = 4
_SMALL = 64
"""In bytes. The empty message with which an erasure ends is no larger."""


class FencedError(Exception):
    """Another message got there first. In the log, this one is then certainly not stored."""


class UnsureError(Exception):
    """No answer came. The message may be stored, now or later."""


class ApiError(PassingError):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(f"NATS says “{error.get('description')}”")
        self.number: int | None = error.get("err_code")
        self.is_full = _FULL.search(str(self)) is not None
        self.is_final = self.is_full or error.get("code") in (400, 403, 404)

    def refusal(self) -> Refusal:
        return _full(self) if self.is_full else unavailable(self)


def _full(cause: object) -> Refusal:
    reason = f"The event log has no room, so nothing was stored: {cause}."
    return failed("LOG_FULL", reason, "Free some of its disk, or raise its storage limit, and try again.")


class OwnServer(Protocol):
    """A NATS that Impasto runs itself."""

    def has_room(self, size: int, *, is_content: bool) -> bool: ...
    def restart(self) -> None: ...


class Kept(NamedTuple):
    sequence: int
    data: bytes
    headers: dict[str, str]
    subject: str


def parse_headers(raw: bytes | None) -> dict[str, str]:
    """Without the fence, which speaks only of the moment of storing."""
    lines = (line.partition(":") for line in (raw or b"").decode(errors="replace").split("\r\n")[1:] if line)
    return {name: value.strip() for name, _, value in lines if not name.startswith("Nats-Expected-")}


class JetStream:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._away: dict[str, tuple[float, float]] = {}
        """When each stream that is in trouble first failed, and last."""
        self._ignored: dict[str, tuple[int, float]] = {}
        """For each stream that has left a message unanswered, its last sequence, and when it was first seen there."""
        self._moved = 0.0
        self.own_server: OwnServer | None = None

    async def persist(self, stream: str, attempt: Callable[[float], Awaitable[_T]], seconds: float = PATIENCE) -> _T:
        """Repeat `attempt`, which is told how long it may take, until it raises no PassingError."""
        started = now = time.monotonic()
        each = 1.0 if self.client.is_clustered else seconds / 3  # One server seldom loses a request.
        while True:
            try:
                result = await attempt(max(0.05, min(each, started + seconds - now)))
            except PassingError as error:
                if isinstance(error, ApiError) and error.is_final:
                    raise error.refusal() from error
                if not await self._is_worth_waiting(stream, started, seconds):
                    raise unavailable(error) from error
                if isinstance(error, SilenceError):
                    each = max(each, min(2 * each, seconds / 8))
                else:
                    await asyncio.sleep(0.1)
                now = time.monotonic()
            else:
                self._away.pop(stream, None)
                return result

    async def _is_worth_waiting(self, stream: str, started: float, seconds: float) -> bool:
        client, now = self.client, time.monotonic()
        since, last = self._away.get(stream, (started, now))
        since = started if started - last > _FORGET_SECONDS else min(since, started)
        self._away[stream] = since, now
        if not client.is_connected and (client.is_closed or now - client.lost_at > _UNREACHABLE_SECONDS):
            return False
        if client.is_clustered and now - max(since, self._moved) > _MOVE_SECONDS:
            self._moved = now  # Longer than an election: this server may be the one that is cut off.
            await client.force_reconnect()
        return now - started < seconds and now - since < max(seconds, PATIENCE)

    async def once(self, subject: str, body: bytes, seconds: float, headers: dict[str, str] | None = None) -> Any:
        answer = msgspec.json.decode(await self.client.exchange(subject, body, seconds, headers))
        if "error" in answer:
            raise ApiError(answer["error"])
        return answer

    async def ask(
        self, topic: str, stream: str, question: dict[str, Any], seconds: float = PATIENCE, *, absent: int = 0
    ) -> Any:
        """Only for what may be done twice. The error with the number `absent` gives None."""
        return await self.persist(stream, partial(self._ask_once, topic, stream, question, absent), seconds)

    async def _ask_once(self, topic: str, stream: str, question: dict[str, Any], absent: int, seconds: float) -> Any:
        try:
            answer = await self.once(f"{API}.{topic}.{stream}".rstrip("."), msgspec.json.encode(question), seconds)
        except ApiError as error:
            if error.number == absent:
                return None
            raise
        if topic == "STREAM.INFO" and self.client.is_clustered and not answer.get("cluster", {}).get("leader"):
            raise PassingError("no NATS server leads it")  # Any replica then answers, with whatever it has.
        return answer

    async def last(self, stream: str, subject: str, seconds: float = PATIENCE) -> Kept | None:
        """From the leader. A direct get would be answered by any replica, however far behind."""
        return _kept(await self.ask("STREAM.MSG.GET", stream, {"last_by_subj": subject}, seconds, absent=_NO_MESSAGE))

    async def next(self, stream: str, subject: str, after: int) -> Kept | None:
        return await self.persist(stream, partial(self.next_once, stream, subject, after))

    async def next_once(self, stream: str, subject: str, after: int, seconds: float) -> Kept | None:
        question = {"seq": after + 1, "next_by_subj": subject}
        return _kept(await self._ask_once("STREAM.MSG.GET", stream, question, _NO_MESSAGE, seconds))

    async def subjects(self, stream: str, pattern: str) -> dict[str, int]:
        """The subjects that hold messages, and how many."""
        found: dict[str, int] = {}
        while True:
            page = await self.ask("STREAM.INFO", stream, {"subjects_filter": pattern, "offset": len(found)}, 30)
            found |= (subjects := page["state"].get("subjects") or {})
            if not subjects or len(found) >= page["total"]:
                return found

    async def store(
        self, stream: str, subject: str, body: bytes, after: int, headers: dict[str, str], seconds: float = PATIENCE
    ) -> int:
        """Store a message if its subject's last one is still at sequence `after`, and give its own sequence.

        The fence lets only one copy in, so a message with no answer is simply sent again, and a copy that arrives
        late is turned away. If the answer is then no, the message that follows `after` shows whether a copy got in.
        """
        fenced, in_doubt = headers | {_FENCE: str(after)}, False

        async def attempt(seconds: float) -> int:
            nonlocal in_doubt
            try:
                return await self._publish(stream, subject, body, fenced, seconds)
            except ApiError as error:
                if error.number in _FENCED and not in_doubt:
                    raise FencedError from None
                refused = error
            except PassingError as error:
                in_doubt = in_doubt or not isinstance(error, UnheardError)
                raise
            # NATS 2.10 can find a leader full only after the other replicas have stored the message.
            was_in_doubt, in_doubt = in_doubt, True
            if (found := await self.next_once(stream, subject, after, seconds)) is None:
                in_doubt = was_in_doubt or not refused.is_final
                raise PassingError(str(refused)) if refused.number in _FENCED else refused
            if (found.data, found.headers) != (body, headers):
                raise FencedError
            return found.sequence

        try:
            return await self.persist(stream, attempt, seconds)
        except Refusal as refusal:
            if in_doubt:
                raise UnsureError(refusal.reason) from refusal
            raise

    async def store_unfenced(self, stream: str, subject: str, body: bytes) -> int:
        """Under an id, by which NATS knows a second copy."""
        headers = {"Nats-Msg-Id": secrets.token_hex(8)}
        return await self.persist(stream, partial(self._publish, stream, subject, body, headers))

    async def _publish(self, stream: str, subject: str, body: bytes, headers: dict[str, str], seconds: float) -> int:
        own, is_content = self.own_server, len(body) > _SMALL and not stream.startswith("KV_")
        if own is not None and not own.has_room(len(body), is_content=is_content):
            raise _full("the disk of the data folder is full")
        sent = time.monotonic()
        try:
            sequence = int((await self.once(subject, body, seconds, headers))["seq"])
        except SilenceError:
            if own is not None:
                await self._restart_if_stuck(own, stream, sent)
            raise
        self._ignored.pop(stream, None)
        return sequence

    async def _restart_if_stuck(self, own: OwnServer, stream: str, sent: float) -> None:
        """After a failed write to disk, a stream of NATS 2.15 answers questions but ignores messages.

        One silence shows nothing, since the disk may have a backlog, or this process may have been paused.
        """
        with suppress(PassingError):  # One that is waiting for its disk is slow at this too.
            last = (await self._ask_once("STREAM.INFO", stream, {}, 0, 0.5))["state"]["last_seq"]
            seen, since = self._ignored.get(stream, (None, 0.0))
            if seen != last:
                self._ignored[stream] = last, time.monotonic()
            elif since <= sent < time.monotonic() - _STUCK_SECONDS and own.has_room(0, is_content=True):
                del self._ignored[stream]
                own.restart()


def _kept(answer: dict[str, Any] | None) -> Kept | None:
    if answer is None:
        return None
    message = answer["message"]
    data, headers = (base64.b64decode(message.get(part, "")) for part in ("data", "hdrs"))
    return Kept(message["seq"], data, parse_headers(headers), message["subject"])
