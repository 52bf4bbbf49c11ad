"""A history with a bit of everything, and spoiling the files that it is kept in."""

import io
import json
from zipfile import ZipFile

from impasto.archive import sealed
from tests.support.operations import box, connect, data_url, png, remove, update
from tests.support.server import cli, run_async
from tests.support.stores import stores
from tests.support.yjs import Client

FORMATS = ("json", "svg", "png", "excalidraw")


def draw_history(server, name="Kept"):
    """Gives the owner on the canvas. A proposal is left waiting."""
    canvas = server.owner.create(name)
    agent, person = server.agent("Planner").on(canvas), server.user("Designer").on(canvas)
    first = [box("api", text="API"), box("db", 300, text="订单 database"), connect("reads", "api", "db", text="reads")]
    agent.edit(*first, turnLabel="Sketch", requestId="first")
    agent.edit({"op": "add", "id": "logo", "kind": "image", "src": data_url(png()), "x": 0, "y": 200})
    by_hand = Client(person).connect()
    by_hand.type("api", " gateway")
    by_hand.set("db", fill="#ffec99")
    by_hand.disconnect()
    agent.undo(agent.edit(update("db", y=150), box("cache", 300, 300)))
    agent.call("add_comment", text="Is this right?", element="db")
    assert agent.try_edit(remove("api"))["code"] == "APPROVAL_REQUIRED"
    assert agent.try_edit(update("nothing", x=1))["code"] == "UNKNOWN_ID"
    return canvas


def exports(canvas):
    return {name: canvas.download(name) for name in FORMATS}


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def resealed(content, **changes):
    """With parts changed by functions, and a seal that fits. `manifest` changes keys of the manifest."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, sealed.start(file) as new:
        for name in old.namelist():
            if name != "impasto.json":
                new.writestr(name, changes.get(name.partition(".")[0], bytes)(old.read(name)))
        sealed.seal(new, file, json.loads(old.read("impasto.json")) | changes.get("manifest", {}))
    return file.getvalue()


def spoiled(content):
    """Ways in which a file goes bad, each with the words that its refusal must have."""
    return [
        (b"", "is empty"),
        (b'{"type": "excalidraw"}', "is not an Impasto"),
        (content[: len(content) // 2], "cut short"),
        (content[:-1], "altered"),
        *((flipped(content, at), "altered") for at in (0, 10, len(content) // 2, len(content) - 1)),
        (resealed(content, manifest={"format": 2}), "newer format"),
        (resealed(content, manifest={"layout": 2, "streams": None}), "newer format"),
    ]


def succeeds(*arguments, **options):
    done = cli(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fails(*arguments, **options):
    done = cli(*arguments, **options)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def in_bucket(server, name, work):
    async def run():
        async with stores(server) as (log, _):
            return await work(await log.bucket(name))

    return run_async(run())
