"""What a tool leaves for a person's editor: a picture to download or copy, or a command to run.

An errand waits in a bucket, so no call waits for a browser (rule A5). Open editors are told to come for it.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.tools.call import Call

_BUCKET = "errands"
_KEPT = 20
_SECONDS = {"download": 7 * 86_400, "copy": 86_400, "command": 600}


class Errand(Struct, omit_defaults=True):
    id: str
    type: Literal["download", "copy", "command"]
    time: float
    sender: str
    account: str
    """A command is for this person alone. Any editor may take a picture."""
    name: str
    """The file's, or the command's id."""
    src: str = ""


async def _all(engine: Engine, canvas: str) -> list[Errand]:
    bucket = await engine.log.bucket(_BUCKET)
    errands = (msgspec.json.decode(value, type=Errand) for value in await bucket.values(f"{canvas}."))
    return sorted(errands, key=lambda errand: errand.time)


async def leave(
    call: Call, errand_type: Literal["download", "copy", "command"], name: str, src: str = ""
) -> tuple[str, bool]:
    """Gives its id, and whether an editor that may take it is open."""
    engine, canvas, caller = call.engine, call.canvas, call.caller
    errand = Errand(engine.world.new_id(8), errand_type, engine.world.now(), caller.name, caller.account, name, src)
    for old in (await _all(engine, canvas))[: 1 - _KEPT]:
        await drop(engine, canvas, old.id)
    await (await engine.log.bucket(_BUCKET)).put(f"{canvas}.{errand.id}", msgspec.json.encode(errand))
    room = engine.audience(canvas)
    peers = [
        peer for peer in (room.peers if room else ()) if errand_type != "command" or peer.actor.user == caller.account
    ]
    for peer in peers:
        peer.notify("errand")
    return errand.id, bool(peers)


async def collect(engine: Engine, canvas: str, person: Caller) -> list[Errand]:
    """A command is handed over once. A picture stays until someone takes or dismisses it."""
    found = []
    for errand in await _all(engine, canvas):
        is_stale = engine.world.now() - errand.time > _SECONDS[errand.type]
        is_theirs = errand.type != "command" or errand.account == person.user
        if is_stale or (is_theirs and errand.type == "command"):
            await drop(engine, canvas, errand.id)
        found += [errand] if is_theirs and not is_stale else []
    return found


async def drop(engine: Engine, canvas: str, errand_id: str) -> None:
    await (await engine.log.bucket(_BUCKET)).delete(f"{canvas}.{errand_id}")
