"""`impasto serve`."""

import signal
import socket
import sys
from collections.abc import Callable

from impasto.canvas.refusal import failed
from impasto.embedded.children import Children
from impasto.embedded.folder import ConnectionInfo, DataFolder
from impasto.embedded.nats_server import start_nats
from impasto.embedded.postgres import start_postgres


def serve(
    folder: DataFolder,
    host: str,
    port: int,
    public_url: str | None,
    nats: str | None,
    postgres: str | None,
    idle_seconds: float,
    on_ready: Callable[[ConnectionInfo, str], None],
) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with folder.locked(), _listen(host, port) as listener:
        children = Children(folder)
        try:
            nats, postgres = nats or start_nats(children), postgres or start_postgres(children)
            from impasto import server  # The stores start up while this is imported.

            grpc_port = port + 1 if 0 < port < 65535 else 0
            server.run(
                server.Setup(listener, host, grpc_port, public_url, nats, postgres, idle_seconds, children, on_ready)
            )
        finally:
            children.stop()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise failed(
            "NO_PORT", f"Cannot listen on {host} port {port}: {error.strerror}.", "Choose another with --port."
        ) from None
