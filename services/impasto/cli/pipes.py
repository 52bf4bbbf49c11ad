"""Standard input and output for the MCP SDK. Its own take three trips to a thread for each call."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any


async def open_pipes() -> tuple[Any, Any]:
    """What `stdio_server` takes. It is left to see to a file or a terminal, which no client uses, itself."""
    modes = [os.fstat(stream.fileno()).st_mode for stream in (sys.stdin, sys.stdout)]
    if not all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes):
        return None, None
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(sys.maxsize)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout
    )
    transport.set_write_buffer_limits(0)
    return _lines(reader), _Output(asyncio.StreamWriter(transport, protocol, None, loop))


async def _lines(reader: asyncio.StreamReader) -> AsyncIterator[str]:
    async for line in reader:
        yield line.decode(errors="replace")


class _Output:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer, self.flush = writer, writer.drain

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())
