"""What a process of the server is started with."""

import socket
from dataclasses import dataclass

from impasto.canvas.refusal import failed


@dataclass(frozen=True)
class Setup:
    data: str
    host: str
    port: int
    grpc_port: int
    public_url: str | None
    nats: str
    postgres: str
    idle_seconds: float
    workers: int
    has_projector: bool
    seat: str | None
    """Its place among the nodes, which a restart takes over. None if no other process can share its log."""


def listen(host: str, port: int, *, shared: bool) -> socket.socket:
    """The kernel spreads connections over the sockets that share a port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048, reuse_port=shared)
    except OSError as error:
        reason = f"Cannot listen on {host} port {port}: {error.strerror}."
        raise failed("NO_PORT", reason, "Choose another with --port.") from None
