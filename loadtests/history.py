"""10,000 elements behind a long history of one-element calls, each its own turn. Times are in milliseconds.

The events are copies of a real one with other values, appended straight to the log. Sixteen share an append, as with 32
busy callers, or each has its own, as with one. Memory is the peak resident set in MB.
"""

import asyncio
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path

import msgspec
import uvloop

from impasto.canvas.changes import Change
from impasto.engine.ids import random_id
from impasto.engine.state import Loader
from impasto.eventlog.events import FORMAT_VERSION, Append, Event
from impasto.eventlog.log import EventLog, Head
from impasto.memory import tune_collector
from loadtests.harness import Row, figure, impasto, milliseconds, spread
from tests.support.operations import grid, update
from tests.support.server import Server, User
from tests.support.stores import eventually_projected, sql, state_of, stores

ELEMENTS = 10_000
LONGEST = int(os.environ.get("EVENTS", "1000000"))
TAIL = 4_000
"""Events after the last snapshot, for the cold read: nearly as many as there can be."""


def measure() -> Iterator[Row]:
    for events, together in ((LONGEST // 50, 1), (LONGEST // 10, 16), (LONGEST, 16)):
        with impasto() as server:
            yield {"events": f"{events:,}", "to an append": together, **_measure(server, events, together)}


def _measure(server: Server, events: int, together: int) -> Row:
    canvas, boxes, chance = server.owner.create(), grid(ELEMENTS), random.Random(events)
    canvas.edit(*boxes[:5_000])
    canvas.edit(*boxes[5_000:])
    canvas.edit(update("b0", x=1, y=1))
    projector = server.child("projector")
    projector.suspend()
    try:
        turns = asyncio.run(_lengthen(canvas, events, together, chance))
    finally:
        projector.resume()

    started = time.perf_counter()
    logged = server.owner.post("/api/rebuild")["logged"]
    while (server.owner.get("/api/status")["projected"] or 0) < logged:
        time.sleep(0.1)
    rebuilt = events / (time.perf_counter() - started)
    projector_peak = _peak(projector.pid)
    while sql(server, "SELECT changes_since_snapshot FROM canvases")[0][0] >= ELEMENTS // 2:
        time.sleep(0.5)
    replayed, replay_peak = map(float, subprocess.check_output([sys.executable, "-m", __name__, *_of(canvas)]).split())

    asyncio.run(_lengthen(canvas, TAIL, together, chance))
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
        "server's memory": figure(_peak(server.process.pid)),
        "replay's": figure(replay_peak),
        "projector's": figure(projector_peak),
    }


def _of(canvas: User) -> list[str]:
    return [str(canvas.server.path), canvas.id]


def _peak(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


async def _lengthen(canvas: User, count: int, together: int, chance: random.Random) -> list[str]:
    """Gives twenty turns from the first half."""
    async with stores(canvas.server) as (log, models):
        loader, latest = Loader(log, models, canvas.id), []
        state = await state_of(loader)
        async with aclosing(log.read(canvas.id, Head())) as appends:
            async for stored in appends:
                if (latest := stored.append.events)[-1].revision == 4:
                    break
        head, revision, elements = state.head, state.canvas.revision, state.canvas.elements
        old, turns = set(chance.sample(range(count // 2), 20)), []
        for start in range(0, count, together):
            events = []
            for number in range(start, min(count, start + together)):
                key = f"b{chance.randrange(ELEMENTS)}"
                change = _change(key, elements[key], chance)
                elements[key] = change.applied_to(elements[key])
                events.append(_like(latest[-1], revision + number + 1, change, canvas.id))
                turns += [events[-1].turn] if number in old else []
            head = await log.append(canvas.id, Append(FORMAT_VERSION, head.hash, events), head.sequence)
    return turns


def _change(key: str, element: dict, chance: random.Random) -> Change:
    roll = chance.random()
    if roll < 0.1:
        return Change(key, {}, {}, [(4, element["text"][4:], f"{chance.randrange(10_000)}.")])
    if roll < 0.3:
        after = {"fill": f"#{chance.randrange(2**24):06x}"}
    else:
        after = {name: element[name] + chance.choice((-2, -1, 1, 2)) for name in "xy"}
    return Change(key, after, {name: element[name] for name in after})


def _like(real: Event, revision: int, change: Change, canvas: str) -> Event:
    turn, fields = random_id(10), change.after or {"text": f"Box {change.splices[0][2]}"}
    return msgspec.structs.replace(
        real,
        time=round(real.time + revision / 1000, 3),
        revision=revision,
        turn=turn,
        changes=[change],
        arguments=msgspec.Raw(msgspec.json.encode({"operations": [update(change.id, **fields)], "canvasId": canvas})),
        outcome={**real.outcome, "revision": revision, "turnId": turn, "ids": [change.id]},
    )


async def _replay(folder: str, canvas: str) -> None:
    """From the log alone, checking its hash chain. A process of its own, so that its memory can be told."""
    log = await EventLog.open(Server(folder).nats_url)
    tune_collector()
    started = time.perf_counter()
    state = await state_of(Loader(log, None, canvas))
    print(state.canvas.revision / (time.perf_counter() - started), _peak(os.getpid()))
    await log.close()


if __name__ == "__main__":
    uvloop.run(_replay(*sys.argv[1:]))
