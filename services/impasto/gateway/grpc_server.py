"""The HTTP/2 server behind the gRPC port. It does its network work on a thread of its own, with no GIL."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from impasto.gateway.allowances import SMALL_BYTES, Limits
from impasto.gateway.context import Gateway
from impasto.gateway.grpc_service import GrpcApp

_LARGEST_WINDOW = 2**31 - 1


@asynccontextmanager
async def serving_grpc(gateway: Gateway, listener: socket.socket) -> AsyncIterator[None]:
    """It takes the listener over."""
    # Its allocator reads this as it is loaded, and would otherwise reserve a gigabyte that counts against `ulimit -d`.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "32MiB")
    import h2corn
    from h2corn import _lib

    limits = Limits()
    patience = h2corn.RequestPolicy(
        path="/*",
        max_request_body_size=0,  # Each message has its own limit.
        timeout_request_body_idle=limits.stall_seconds,
        h2_timeout_response_stall=limits.stall_seconds,
    )
    config = h2corn.Config(
        bind=(f"fd://{listener.detach()}",),
        grpc=True,
        http1=False,
        lifespan="off",
        runtime_threads=1,
        access_log=False,
        log_format="json",
        date_header=False,
        limit_connections=limits.sockets,
        max_concurrent_streams=2 * (limits.calls + limits.sockets),  # A client would wait at this, and not be told.
        h2_max_header_list_size=SMALL_BYTES,
        h2_max_header_block_size=SMALL_BYTES,
        # A message that waits its turn unread holds this much, and must not hold up the others of its connection.
        h2_initial_stream_window_size=2 * SMALL_BYTES,
        h2_initial_connection_window_size=_LARGEST_WINDOW,
        request_policies=(patience,),
        timeout_graceful_shutdown=2,
    )
    # It has no setting for this, and would print an http:// link that looks like the one to open.
    vars(_lib)["emit_banner"] = lambda *_: None
    server = h2corn.Server(GrpcApp(gateway), config)
    serving = asyncio.create_task(server.serve())
    await server.wait_started()
    try:
        yield
    finally:
        server.shutdown()
        await serving
