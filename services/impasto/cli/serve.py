"""`impasto serve`."""

import os
import secrets
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from impasto.archive import UPLOAD_PREFIX, WIPE_MARK
from impasto.canvas.refusal import Refusal
from impasto.cli.local import note_log
from impasto.embedded.children import Children
from impasto.embedded.folder import ConnectionInfo, DataFolder
from impasto.embedded.nats_server import start_nats
from impasto.embedded.postgres import start_postgres
from impasto.embedded.setup import Setup, listen
from impasto.embedded.swapping import drop_read_models, has_log, take_next_log

_SAME_PORT = "IMPASTO_RESTART_PORT"


def serve(
    folder: DataFolder,
    host: str,
    port: int,
    public_url: str | None,
    nats: str | None,
    postgres: str | None,
    idle_seconds: float,
    on_ready: Callable[[ConnectionInfo, str], None],
    *,
    workers: int,
    has_projector: bool,
) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    restarts = False

    def restart(*_: object) -> None:
        """`restore` and `erase` ask for this. The process keeps its id and its ports."""
        nonlocal restarts
        restarts = True
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGUSR1, restart)
    grpc_port = port + 1 if 0 < port < 65535 else 0
    if _SAME_PORT in os.environ and (before := folder.connection()):
        grpc_port = int(before.grpc.rpartition(":")[2])
    with _taken_over(folder), _listen(host, int(os.environ.pop(_SAME_PORT, port)), workers) as listener:
        bound = listener.getsockname()[1]
        for left_by_a_kill in folder.path.glob(f"{UPLOAD_PREFIX}*"):
            left_by_a_kill.unlink()
        _settle(folder)
        note_log(folder, is_private=not nats)
        children = Children(folder)
        try:
            seat = _seat_of(folder) if nats or workers > 1 else None
            nats, postgres = nats or start_nats(children), postgres or start_postgres(children)
            children.note_stores(nats, postgres)
            from impasto import server  # The stores start up while this is imported.

            setup = Setup(
                str(folder.path),
                host,
                bound,
                grpc_port,
                public_url,
                nats,
                postgres,
                idle_seconds,
                workers,
                has_projector,
                seat,
            )
            server.run(setup, listener, server.First(children, on_ready))
        finally:
            children.stop()
    if restarts:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_SAME_PORT: str(bound)})


@contextmanager
def _taken_over(folder: DataFolder) -> Iterator[None]:
    with folder.locked():
        if folder.run():
            Children(folder).stop()  # A killed server may have left its stores running, and workers on its port.
        yield


def _seat_of(folder: DataFolder) -> str:
    if (seat := folder.read("seat.json", str)) is None:
        folder.write("seat.json", seat := secrets.token_hex(8))
    return seat


def _settle(folder: DataFolder) -> None:
    """Finish what `restore` and `erase` have left for a moment when the stores are stopped."""
    mark = folder.path / WIPE_MARK
    if take_next_log(folder):
        mark.unlink(missing_ok=True)
    if not mark.exists():
        return
    if not has_log(folder):  # The log is in a NATS of the user's own.
        drop_read_models(folder)
        mark.unlink()
    else:
        from impasto.cli.backing_up import wipe

        try:
            wipe(folder)
        except (Refusal, OSError) as error:
            print(f"Wiping failed, and is left for the next start: {error}", file=sys.stderr)


def _listen(host: str, port: int, workers: int) -> socket.socket:
    """First alone, or the workers could come to share a port with another server's."""
    listener = listen(host, port, shared=False)
    if workers == 1:
        return listener
    with listener:
        port = listener.getsockname()[1]
    return listen(host, port, shared=True)
