"""One damaged canvas stops no other."""

import hashlib
import json

import nats

from tests.support.operations import box, update
from tests.support.server import cli, run_async
from tests.support.stores import appends, check_l7, eventually_projected, sql

INDEXES = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'impasto' ORDER BY 1"


def publish(server, subject, *bodies):
    async def send():
        client = await nats.connect(server.nats_url)
        for body in bodies:
            await client.jetstream().publish(subject, body)
        await client.close()

    run_async(send())


def test_an_append_that_cannot_be_used_stops_only_its_own_canvas(own_server):
    server = own_server()
    garbled, senseless, sound = (server.owner.create(name) for name in ("Garbled", "Senseless", "Sound"))
    actor = {"user": "owner", "name": "Owner", "kind": "human"}
    event = {"version": 1, "type": "edited", "time": 1, "actor": actor, "revision": 2, "turn": "never-opened"}
    append = {"version": 1, "previous": appends(senseless)[-1].head.hash, "events": [event]}
    publish(server, f"impasto.canvas.{garbled.id}", hashlib.sha512(b"noise").digest())
    publish(server, f"impasto.canvas.{senseless.id}", json.dumps(append).encode())
    publish(server, f"impasto.calls.{sound.id}", b'{"version": 1, "events": [')
    sound.edit(box("a"))
    # No tool stores a NUL, which PostgreSQL cannot hold, but a log may have one.
    page = {"id": "page1", "root": "pages", "after": {"name": "\0 \\u0000"}, "before": {"name": "Page 1"}}
    event |= {"opensTurn": True, "changes": [page]}
    append |= {"previous": appends(odd := server.owner.create("Odd"))[-1].head.hash}
    publish(server, f"impasto.canvas.{odd.id}", json.dumps(append).encode())
    # So much that a rebuild takes its quick way, with no indexes, and meets the damage there.
    filler = b'{"version": 1, "previous": "", "events": []}'.ljust(500_000)
    publish(server, f"impasto.calls.{sound.id}", *[filler] * 120)
    indexes = sql(server, INDEXES)

    for revision in (3, 4):
        sound.edit(update("a", x=revision))
        listed = {row["name"]: row["revision"] for row in server.owner.call("list_canvases")["canvases"]}
        assert listed == {"Garbled": 1, "Senseless": 1, "Odd": 2, "Sound": revision}
        assert sound.call("read_canvas", at=2, detail="full")["elements"][0]["x"] == 0
        eventually_projected(server)
        for canvas, cause in ((garbled, "cannot be decoded"), (senseless, "makes no sense")):
            refusal = canvas.attempt("read_log")
            assert (refusal["code"], cause in refusal["reason"]) == ("DAMAGED_LOG", True)
        server.owner.post("/api/rebuild")
    eventually_projected(server)
    assert sql(server, INDEXES) == indexes
    assert "projector_retrying" in server.log.read_text()
    check_l7(sound)
    assert sql(server, "SELECT fields->>'name' FROM pages WHERE canvas = %s", odd.id) == [("\ufffd \\u0000",)]
    assert "All is well" in cli(server.path, "verify", odd.id).stdout
