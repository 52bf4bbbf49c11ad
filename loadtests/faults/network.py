"""Loopback proxies in front of NATS, which can fall silent or lose one answer."""

import asyncio
import re
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any


class Network:
    """Runs the links, in a thread of its own."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def run(self, work: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


class Loss:
    """Drops one message on its way from NATS to a node: here, the acknowledgement of an append that was stored."""

    def __init__(self) -> None:
        self.happened = threading.Event()
        self._inboxes: set[bytes] = set()

    def note_requests(self, sent: bytes) -> None:
        self._inboxes.update(re.findall(rb"PUB impasto\.canvas\.\S+ (\S+) ", sent))

    def is_wanted(self, subject: bytes, content: bytes) -> bool:
        return subject in self._inboxes and b'"error"' not in content

    def without_answer(self, received: bytes) -> bytes:
        """An answer that is split between two reads gets through, and a later one is lost instead."""
        for found in re.finditer(rb"H?MSG (\S+) [^\r]* (\d+)\r\n", received):
            end = found.end() + int(found[2]) + 2
            is_wanted = end <= len(received) and self.is_wanted(found[1], received[found.end() : end])
            if is_wanted and not self.happened.is_set():
                self.happened.set()
                return received[: found.start()] + received[end:]
        return received


class ForwardingLoss(Loss):
    """Drops a writer's answer to the node that forwarded a write."""

    def is_wanted(self, subject: bytes, content: bytes) -> bool:
        return subject.startswith(b"impasto.node.") and b"turnId" in content and b"operations" not in content


class Link:
    """Carries connections from a port of its own to another."""

    def __init__(self, network: Network, target: int) -> None:
        self.loss: Loss | None = None
        self._network, self._target = network, target
        self._carries = asyncio.Event()
        self._carries.set()
        self._ends: set[asyncio.StreamWriter] = set()
        self._server = network.run(asyncio.start_server(self._connect, "127.0.0.1", 0))
        self.port: int = self._server.sockets[0].getsockname()[1]

    def cut(self) -> None:
        """Neither end is told. What is sent meanwhile arrives late, as TCP would have it."""
        self._in_loop(self._carries.clear)

    def mend(self) -> None:
        self._in_loop(self._carries.set)

    def hang_up(self) -> None:
        """End the connections that are open. What is on its way is lost."""
        self._in_loop(lambda: [end.transport.abort() for end in self._ends])

    def _in_loop(self, action: Callable[[], object]) -> None:
        self._server.get_loop().call_soon_threadsafe(action)

    async def _connect(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        try:
            answers, server = await asyncio.open_connection("127.0.0.1", self._target)
        except OSError:
            client.close()
            return
        self._ends |= {client, server}
        await asyncio.gather(self._carry(requests, server, outward=True), self._carry(answers, client, outward=False))
        self._ends -= {client, server}

    async def _carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, *, outward: bool) -> None:
        with suppress(OSError):
            while data := await source.read(2**16):
                await self._carries.wait()
                if sink.is_closing():
                    break
                if (loss := self.loss) and outward:
                    loss.note_requests(data)
                sink.write(loss.without_answer(data) if loss and not outward else data)
                await sink.drain()
        await self._carries.wait()
        sink.close()
