"""1,000 open canvases of 100 labelled boxes, with 2,000 sockets: all of the server's memory, against 1.5 GB."""

import resource
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from impasto.sync import protocol
from impasto.sync.wire import block, number
from loadtests.harness import Row, cpu_seconds, family, figure, impasto, megabytes
from tests.support.operations import grid, update
from tests.support.server import Server, User
from tests.support.stores import eventually_projected
from tests.support.yjs import Client

_CANVASES, _BOXES, _TARGET_MB = 1_000, 100, 1_500
_SETTLE_SECONDS = 6
"""The server hands freed memory back every five."""


def arrive(canvas: User) -> Client:
    """As a browser does: it takes the document, and shows its cursor."""
    client = Client(canvas, "notices=1").connect()
    state = block(b'{"user": {"name": "Designer"}, "cursor": {"x": 120, "y": 80}}')
    client.socket.send(protocol.presence(number(1) + number(client.doc.client_id) + number(1) + state))
    return client


def _row(moment: str, server: Server, settle: float = _SETTLE_SECONDS) -> Row:
    time.sleep(settle)
    sizes: Counter[str] = Counter()
    for process in family(server.process.pid):
        other = {"nats-server": "NATS", "postgres": "PostgreSQL"}.get(process.name(), "other Python")
        sizes["server" if process.pid == server.process.pid else other] += megabytes([process])
    parts = {f"{name}, MB": figure(sizes[name]) for name in ("server", "other Python", "NATS", "PostgreSQL")}
    verdict = "met" if sizes.total() < _TARGET_MB else "**missed**"
    return {"moment": moment, **parts, "all, MB": f"{figure(sizes.total())}, target {_TARGET_MB:,}: {verdict}"}


def _work_together(pair: tuple[Client, Client]) -> None:
    first, second = pair
    first.user.edit(update("b0", text="By an agent"))
    first.set("b1", pos=[5, 5])
    assert second.settle().elements["b1"]["pos"] == [5, 5]
    assert str(second.elements["b0"]["text"]) == "By an agent"


def measure() -> Iterator[Row]:
    with impasto("--idle-seconds", "3600") as server, ThreadPoolExecutor(4) as pool:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 10_000) if hard > 0 else 10_000, hard))
        yield _row("started", server, 1)
        canvases = list(pool.map(server.owner.create, ["Crowd"] * _CANVASES))
        list(pool.map(lambda canvas: canvas.edit(*grid(_BOXES)), canvases))
        eventually_projected(server)
        yield _row(f"{_CANVASES:,} canvases open, for agents alone", server)
        firsts = list(pool.map(arrive, canvases))
        yield _row("a socket on each, and so its Yjs document", server)
        seconds = list(pool.map(arrive, canvases))
        yield _row("two sockets on each", server, 1)
        list(pool.map(_work_together, zip(firsts, seconds, strict=True)))
        eventually_projected(server)
        yield _row("an agent's edit and a person's on each", server)
        before = cpu_seconds(server.process.pid)
        time.sleep(5)
        idle = (cpu_seconds(server.process.pid) - before) / 5
        still_open = sum(client.settle().socket is not None for client in firsts + seconds)
        yield {
            "open canvases": server.owner.get("/api/status")["openCanvases"],
            "open sockets": still_open,
            "CPU while idle, % of a core": figure(100 * idle),
        }
        assert still_open == 2 * _CANVASES
        list(pool.map(Client.disconnect, firsts + seconds))
