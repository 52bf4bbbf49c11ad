"""10,000 elements behind a long history of one-element calls, each its own turn. Times are in milliseconds.

The events are copies of a real one with other values, appended straight to the log. Sixteen share an append, as with 32
busy callers, or each has its own, as with one. Memory is the peak resident set in MB. EVENTS sets the longest history.
"""

import asyncio
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator

import uvloop

from impasto.engine.state import Loader
from impasto.eventlog.log import EventLog
from impasto.memory import tune_collector
from loadtests.harness import Row, figure, impasto, milliseconds, peak_megabytes, spread
from loadtests.long_log import ELEMENTS, append_calls, drawn
from tests.support.server import Server, User
from tests.support.stores import eventually_projected, sql, state_of

LONGEST = int(os.environ.get("EVENTS", "1000000"))
TAIL = 4_000
"""Events after the last snapshot, for the cold read: nearly as many as there can be."""


def measure() -> Iterator[Row]:
    for events, together in ((LONGEST // 50, 1), (LONGEST // 10, 16), (LONGEST, 16)):
        with impasto() as server:
            yield {"events": f"{events:,}", "to an append": together, **_measure(server, events, together)}


def _measure(server: Server, events: int, together: int) -> Row:
    canvas, chance = drawn(server), random.Random(events)
    projector = server.child("projector")
    projector.suspend()
    try:
        turns = asyncio.run(append_calls(canvas, events, together, chance))
    finally:
        projector.resume()

    started = time.perf_counter()
    logged = server.owner.post("/api/rebuild")["logged"]
    while (server.owner.get("/api/status")["projected"] or 0) < logged:
        time.sleep(0.1)
    rebuilt = events / (time.perf_counter() - started)
    projector_peak = peak_megabytes(projector.pid)
    while sql(server, "SELECT changes_since_snapshot FROM canvases")[0][0] >= ELEMENTS // 2:
        time.sleep(0.5)
    replayed, replay_peak = map(float, subprocess.check_output([sys.executable, "-m", __name__, *_of(canvas)]).split())

    asyncio.run(append_calls(canvas, TAIL, together, chance))
    eventually_projected(server)
    server.stop()
    server.start()
    cold = milliseconds(lambda: canvas.call("read_canvas"))
    # Downward, so that none can start from the one before it.
    revisions = sorted(chance.sample(range(4, events), 20), reverse=True)
    past = [milliseconds(lambda at=at: canvas.call("read_canvas", at=at)) for at in revisions]
    undos = [milliseconds(lambda turn=turn: canvas.undo(turn)) for turn in turns]
    return {
        "cold read": figure(cold),
        "a past revision": spread(past),
        "undo of an old turn": spread(undos),
        "replayed a second": figure(replayed),
        "rebuilt a second": figure(rebuilt),
        "server's memory": figure(peak_megabytes(server.process.pid)),
        "replay's": figure(replay_peak),
        "projector's": figure(projector_peak),
    }


def _of(canvas: User) -> list[str]:
    return [str(canvas.server.path), canvas.id]


async def _replay(folder: str, canvas: str) -> None:
    """From the log alone, checking its hash chain. A process of its own, so that its memory can be told."""
    log = await EventLog.open(Server(folder).nats_url)
    tune_collector()
    started = time.perf_counter()
    state = await state_of(Loader(log, None, canvas))
    print(state.canvas.revision / (time.perf_counter() - started), peak_megabytes(os.getpid()))
    await log.close()


if __name__ == "__main__":
    uvloop.run(_replay(*sys.argv[1:]))
