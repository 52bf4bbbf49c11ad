"""One gRPC call as an ASGI request: messages with a prefix each way, then a status.

It follows doc/PROTOCOL-HTTP2.md of the gRPC project. grpcio's own server takes six times the CPU for a call.
"""

import base64
import zlib
from struct import Struct
from typing import Any
from urllib.parse import quote

import msgspec

from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.values import Record
from impasto.gateway.envelopes import http_status
from impasto.pacing import compute

_OK, _INVALID_ARGUMENT, UNIMPLEMENTED, UNAVAILABLE = 0, 3, 12, 14
_STATUS = {401: 16, 403: 7, 404: 5, 409: 9, 413: 8, 429: 8, 500: 13, 503: UNAVAILABLE}
"""By that of HTTP."""

_PREFIX = Struct(">?I")
"""Whether a message is compressed, and its size."""
_HEADERS = [(b"content-type", b"application/grpc"), (b"grpc-accept-encoding", b"identity,deflate,gzip")]
_METADATA_BYTES = 4_000  # Clients refuse a status whose metadata passes 8 KB.
_MOST_INFLATION = 1_032
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class HungUpError(Exception):
    """The client has cancelled the call, or gone."""


class Exchange:
    __slots__ = ("_has_begun", "_has_more", "_receive", "_send", "_unread")

    def __init__(self, receive: Any, send: Any) -> None:
        self._receive, self._send = receive, send
        self._unread = bytearray()
        self._has_more, self._has_begun = True, False

    async def next_size(self, limit: int) -> int | None:
        """The most memory that the next message can take, before any more of it is read. None if there is none."""
        if not await self._has(1):
            return None
        await self._require(_PREFIX.size)
        is_compressed, size = _PREFIX.unpack_from(self._unread)
        if size > limit:
            raise _too_large(limit)
        return min(limit, int(size) * _MOST_INFLATION) if is_compressed else int(size)

    async def read(self, limit: int) -> bytes:
        """The message that `next_size` has told of."""
        is_compressed, size = _PREFIX.unpack_from(self._unread)
        await self._require(end := _PREFIX.size + size)
        message = bytes(memoryview(self._unread)[_PREFIX.size : end])
        del self._unread[:end]
        return await compute(size > 1_000, _inflated, message, limit) if is_compressed else message

    async def until_hung_up(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def write(self, message: bytes, *, is_last: bool = False) -> None:
        """It waits while the client is behind."""
        if not self._has_begun:
            self._has_begun = True
            await self._emit({"type": "http.response.start", "status": 200, "headers": _HEADERS, "trailers": True})
        body = _PREFIX.pack(False, len(message)) + message
        await self._emit({"type": "http.response.body", "body": body, "more_body": not is_last})
        if is_last:
            await self._emit({"type": "http.response.trailers", "headers": [(b"grpc-status", b"0")]})

    async def end(self, status: int = _OK, details: str = "", *more: tuple[bytes, bytes]) -> None:
        """With nothing written, the status goes in the headers. Only then may a client's retry policy try again."""
        fields = [(b"grpc-status", b"%d" % status), (b"grpc-message", quote(details, " :,'`").encode()), *more]
        if not self._has_begun:
            await self._emit({"type": "http.response.start", "status": 200, "headers": _HEADERS + fields})
        await self._emit({"type": "http.response.body", "body": b""})
        if self._has_begun:
            await self._emit({"type": "http.response.trailers", "headers": fields})

    async def refuse(self, envelope: Record) -> None:
        encoded = msgspec.json.encode(envelope)
        if len(encoded) > _METADATA_BYTES:
            encoded = msgspec.json.encode(
                {k: v[:200] if isinstance(v, str) else v for k, v in envelope.items() if not isinstance(v, list)}
            )
        details = f"{envelope['code']}: {envelope['reason']} {envelope['hint']}".encode()[:800].decode(errors="ignore")
        status = _STATUS.get(http_status(envelope), _INVALID_ARGUMENT)
        await self.end(status, details.strip(), (b"impasto-envelope-bin", base64.b64encode(encoded).rstrip(b"=")))

    async def _emit(self, message: Record) -> None:
        try:
            await self._send(message)
        except OSError:
            raise HungUpError from None

    async def _has(self, size: int) -> bool:
        while len(self._unread) < size and self._has_more:
            message = await self._receive()
            if message["type"] != "http.request":
                raise HungUpError
            self._unread += message.get("body", b"")
            self._has_more = message.get("more_body", False)
        return len(self._unread) >= size

    async def _require(self, size: int) -> None:
        if not await self._has(size):
            raise unreadable("is cut short")


def _inflated(message: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        plain = inflater.decompress(message, limit + 1)
    except zlib.error:
        raise unreadable("is compressed, but not with gzip or deflate") from None
    if len(plain) > limit:
        raise _too_large(limit)
    if not inflater.eof:
        raise unreadable("is cut short")
    return plain


def unreadable(why: str) -> Refusal:
    return invalid("INVALID_ARGUMENTS", f"The message {why}.", "Use a gRPC client made from canvas.proto.")


def _too_large(limit: int) -> Refusal:
    return invalid("TOO_LARGE", f"This message can be at most {limit:,} bytes.", "A file can be at most 32 MiB.")
