"""The bridge's connections to the server. They stay open, and are read on the loop with no thread between."""

import asyncio
import time
from typing import cast
from urllib.parse import urlsplit

import httptools

_IDLE_SECONDS = 30
"""Well under the server's own limit, so that a request never crosses its hanging up."""


class Link(asyncio.Protocol):
    """One connection, with one request at a time."""

    def __init__(self, address: str, token: str) -> None:
        self._head = f"host: {address}\r\nauthorization: Bearer {token}\r\ncontent-type: application/json\r\n"
        self._parser = httptools.HttpResponseParser(self)
        self._reply: asyncio.Future[bytes] | None = None
        self._chunks: list[bytes] = []
        self._used = time.monotonic()

    @classmethod
    async def open(cls, url: str, token: str) -> "Link":
        address = urlsplit(url)
        assert address.hostname is not None
        assert address.port is not None
        link = cls(address.netloc, token)
        await asyncio.get_running_loop().create_connection(lambda: link, address.hostname, address.port)
        return link

    def is_usable(self) -> bool:
        return not self._transport.is_closing() and time.monotonic() < self._used + _IDLE_SECONDS

    def close(self) -> None:
        self._transport.abort()

    async def post(self, target: str, body: bytes) -> bytes:
        """Gives the reply's body, whatever its status. Raises OSError if none comes."""
        self._reply = asyncio.get_running_loop().create_future()
        head = f"POST {target} HTTP/1.1\r\n{self._head}content-length: {len(body)}\r\n\r\n"
        self._transport.write(head.encode() + body)
        try:
            return await self._reply
        except asyncio.CancelledError:
            self.close()
            raise

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._reply is not None and not self._reply.done():
            self._reply.set_exception(ConnectionResetError(str(error or "it hung up")))

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def on_message_complete(self) -> None:
        body, self._chunks, self._used = b"".join(self._chunks), [], time.monotonic()
        if self._reply is not None and not self._reply.done():
            self._reply.set_result(body)
        # A refusal may come while the request is still being sent.
        if not self._parser.should_keep_alive() or self._transport.get_write_buffer_size():
            self.close()
