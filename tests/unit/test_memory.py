import asyncio
import gc
import socket
import weakref

import uvicorn
import uvloop
from websockets.asyncio.client import connect

from impasto import memory
from impasto.gateway.connections import BoundedSocket, http_protocol


def test_a_cycle_that_has_grown_old_is_freed_once_a_collection_is_due(monkeypatch):
    class Socket:
        pass

    monkeypatch.setattr(memory, "_COLLECT_SECONDS", -1)
    old = Socket()
    old.itself, left = old, weakref.ref(old)
    gc.collect(1)
    del old
    memory.OldGarbage().collect_if_due()
    assert left() is None


def test_a_connection_that_becomes_a_websocket_leaves_nothing_of_http_behind():
    alive, counts = weakref.WeakSet(), []

    class Counted(http_protocol()):
        def connection_made(self, transport):
            alive.add(self)
            counts.append(len(alive))
            super().connection_made(transport)

    async def app(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        await receive()

    async def open_three(listener):
        server = uvicorn.Server(uvicorn.Config(app, http=Counted, ws=BoundedSocket, lifespan="off", log_config=None))
        serving = asyncio.create_task(server.serve([listener]))
        for _ in range(3):
            async with connect(f"ws://127.0.0.1:{listener.getsockname()[1]}", proxy=None):
                pass
        server.should_exit = True
        await serving

    uvloop.run(open_three(socket.create_server(("127.0.0.1", 0))))
    assert counts == [1, 1, 1]
