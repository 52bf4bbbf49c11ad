"""How long the largest canvas holds up the others: the longest wait of a read of another canvas, in milliseconds."""

from collections.abc import Callable, Iterator

from websockets.sync.client import connect

from impasto.canvas.limits import MAX_ELEMENTS
from impasto.client import Client
from impasto.sync import protocol
from loadtests.harness import Row, figure, impasto, milliseconds, watching
from loadtests.seeded import seeded
from tests.support.server import User, eventually
from tests.support.stores import eventually_projected, snapshot_now
from tests.support.yjs import sync_url


def fetch_document(canvas: User) -> None:
    """Without applying it, which would hold up this process's own reads."""
    with connect(f"{sync_url(canvas)}/{canvas.id}?token={canvas.token}", max_size=None, proxy=None) as socket:
        socket.send(protocol.sync(protocol.Message.STATE_VECTOR, b"\0"))
        while len(socket.recv()) < MAX_ELEMENTS:
            continue


def measure() -> Iterator[Row]:
    with impasto("--idle-seconds", "5") as server, Client(server.url, server.token) as client:
        canvas, bystander = seeded(server.owner, MAX_ELEMENTS), client.canvas(server.owner.create().id)

        def row(work: str, action: Callable[[], object]) -> Row:
            bystander.read_canvas(ids=[])
            with watching(bystander, waits := []):
                taken = milliseconds(action)
            return {"work": work, "takes": figure(taken), "stall": figure(max(waits))}

        def unload() -> None:
            eventually(lambda: server.owner.get("/api/status")["openCanvases"] == 1, 60)

        eventually_projected(server)
        yield row("a first client has the Yjs document made, and fetches it", lambda: fetch_document(canvas))
        yield row("the canvas falls idle for 5 s, and is unloaded", unload)
        snapshot_now(server, canvas)
        yield row("a client has it loaded from its snapshot, and fetches the document", lambda: fetch_document(canvas))
