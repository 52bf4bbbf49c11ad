"""A large canvas with a long history, of copies of a real event that are appended straight to the log."""

import random
from contextlib import aclosing

import msgspec

from impasto.canvas.changes import Change
from impasto.engine.ids import random_id
from impasto.engine.state import Loader
from impasto.eventlog.events import FORMAT_VERSION, Append, Event
from impasto.eventlog.log import Head
from loadtests.seeded import filled
from tests.support.operations import grid, update
from tests.support.server import Server, User
from tests.support.stores import state_of, stores

ELEMENTS = 10_000


def drawn(server: Server) -> User:
    """Its last event, at revision 4, is the one to copy."""
    canvas = filled(server.owner.create(), grid(ELEMENTS))
    canvas.edit(update("b0", x=1, y=1))
    return canvas


async def append_calls(canvas: User, count: int, together: int, chance: random.Random) -> list[str]:
    """To a canvas from `drawn`. Gives twenty turns from the first half."""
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
