"""A room on Impasto or on a peer, with editors in it."""

import json
import math
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple

from loadtests.harness import HERE, cpu_seconds, impasto, node, peer
from tests.support.server import User
from tests.support.stores import eventually_projected
from tests.support.yjs import sync_url

Result = dict[str, Any]


class Room(NamedTuple):
    server: str
    url: str
    pid: int
    canvas: User | None = None


Opener = Callable[[], AbstractContextManager[Room]]


@contextmanager
def ours() -> Iterator[Room]:
    with impasto() as server:
        canvas = server.owner.create()
        url = f"{sync_url(canvas)}/{canvas.id}?notices=1&token={canvas.token}"
        yield Room("impasto", url, server.process.pid, canvas)


@contextmanager
def _theirs(server: str, **environment: str) -> Iterator[Room]:
    with peer(f"{server}.mjs", **environment) as (port, pid):
        yield Room(server, f"ws://127.0.0.1:{port}", pid)


def hocuspocus(flush: int | None = None) -> Opener:
    """`flush` is in milliseconds. Without it, Hocuspocus runs as it ships."""
    return partial(_theirs, "hocuspocus", **({} if flush is None else {"FLUSH_DELAY": str(flush)}))


def tldraw(*, durable: bool = False) -> Opener:
    return partial(_theirs, "tldraw", **({"SQLITE": "room.db"} if durable else {}))


@contextmanager
def seated(room: Room, **load: Any) -> Iterator[Callable[[], Result]]:
    """Editors that have joined and made their boxes. Gives the function that runs their moves."""
    options = json.dumps({"server": room.server, "url": room.url, **load})
    pipe = subprocess.PIPE
    with subprocess.Popen([node(), HERE / "editors.mjs", options], stdin=pipe, stdout=pipe, text=True) as process:

        def run() -> Result:
            print("go", file=process.stdin, flush=True)
            result = json.loads(process.stdout.readline())
            return {name: math.inf if value is None else value for name, value in result.items()}

        assert process.stdout.readline() == "ready\n"
        yield run


def edit_in(opener: Opener, *, counts_cpu: bool = False, **load: Any) -> Result:
    """Our CPU counts until PostgreSQL holds every edit."""
    with opener() as room, seated(room, **load) as run:
        if room.canvas:
            eventually_projected(room.canvas.server)
        before = cpu_seconds(room.pid)
        result = run()
        if room.canvas and counts_cpu:
            eventually_projected(room.canvas.server)
        result["cpu"] = (cpu_seconds(room.pid) - before) / result["edits"]
        if room.canvas and result.get("isWhole", True):
            assert room.canvas.revision() > load["editors"] + result["edits"], "Every edit must be an event."
        return result
