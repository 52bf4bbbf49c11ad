"""Verifying and erasing. The test of backups has a browser in it."""

import json
import shutil

from tests.support.archives import draw_history, exports, fails, flipped, in_bucket, succeeds
from tests.support.operations import box, data_url, png
from tests.support.stores import check_l7, eventually_projected, sql
from tests.support.yjs import Client


def files_with(folder, marker):
    return [path for path in folder.rglob("*") if path.is_file() and marker in path.read_bytes()]


def test_verify_names_the_first_difference_and_catches_a_flipped_byte(own_server):
    server = own_server()
    canvas = draw_history(server)
    canvas.edit(box("last", text="The very last word"))
    check_l7(canvas)  # It also takes a snapshot.

    sql(server, """UPDATE records SET fields = fields || '{"x": 7}' WHERE id = 'db'""")
    assert "elements/db/x is 7 in PostgreSQL and 300 in the log" in fails(server.path, "verify", canvas.id)
    [(state,)] = sql(server, "SELECT state FROM snapshots")
    sql(server, "UPDATE snapshots SET state = %s", flipped(state, state.index(b"database")))
    assert "elements/db/text is '订单 eatabase' in the snapshot" in fails(server.path, "verify")
    server.owner.post("/api/rebuild")
    eventually_projected(server)
    server.stop()

    def verify_with_flipped(marker):
        [block] = files_with(server.path / "nats", marker)
        kept = {path: path.read_bytes() for path in (server.path / "nats").rglob("*") if path.is_file()}
        block.write_bytes(flipped(kept[block], kept[block].index(marker)))
        try:
            return fails(server.path, "verify")
        finally:
            for path, content in kept.items():
                path.write_bytes(content)

    assert f"Canvas {canvas.id}: the hash chain breaks" in verify_with_flipped(b"Is this right?")
    assert f"Canvas {canvas.id}: the log has lost append" in verify_with_flipped(b"The very last word")
    assert "image" in verify_with_flipped(png()[16:40])

    # With no index, NATS cuts the log at the damage. Nothing links to what is gone, and PostgreSQL has no copy of it.
    shutil.rmtree(next(server.path.glob("postgres-*")))
    [block] = files_with(server.path / "nats", b"The very last word")
    block.write_bytes(flipped(block.read_bytes(), block.read_bytes().index(b"The very last word")))
    block.with_name("index.db").unlink()
    server.start()  # It writes to the log, which then no longer ends early.
    server.owner.create()
    assert "The log has lost" in fails(server.path, "verify")


def test_erase_leaves_no_byte_of_a_canvas_and_spares_its_copy(own_server):
    server = own_server()
    canvas, secret = draw_history(server), "The launch is on Tuesday"
    copy = server.owner.on(canvas.call("duplicate_canvas", name="Copy")["canvasId"])
    before, private = exports(copy), png("blue", (33, 44))
    canvas.edit(box("secret", text=secret), {"op": "add", "kind": "image", "src": data_url(private)})
    canvas.call("read_canvas", query=secret)
    in_bucket(server, "chats", lambda bucket: bucket.put(f"{canvas.id}.owner", secret.encode()))
    check_l7(canvas)
    guest, watching = server.user(canvasId=canvas.id), Client(canvas).connect()

    for outsider in (server.agent(role="owner", maturity="AUTONOMOUS"), server.user()):
        assert outsider.request("DELETE", f"/api/canvases/{canvas.id}?confirm={canvas.id}").status_code == 403
    assert server.owner.request("DELETE", f"/api/canvases/{canvas.id}").json()["code"] == "NOT_CONFIRMED"
    assert "Nothing was erased" in fails(server.path, "erase", "Kept", input="yes\n")
    assert "secret" in canvas.elements()
    assert "has no Impasto data" in fails(server.path.with_name("typo"), "bundle", "Kept", server.path / "kept.impasto")

    assert "next start" in succeeds(server.path, "erase", server.owner.create().id, "--yes", "--wipe-later")
    assert "All is well" in succeeds(server.path, "verify")  # The gap that it left in the log is no loss.
    assert "2 files" in succeeds(server.path, "erase", "Kept", input=f"{canvas.id}\n")
    watching.socket.close()
    assert files_with(server.path, secret.encode()) + files_with(server.path, private) == []
    assert json.loads((server.path / "connection.json").read_text())["grpc"] == server.grpc
    assert canvas.attempt("read_canvas")["code"] == "UNKNOWN_CANVAS"
    assert guest.attempt("read_canvas")["code"] == "UNAUTHENTICATED"
    assert [found["name"] for found in server.owner.call("list_canvases")["canvases"]] == ["Copy"]
    erasures = server.owner.get("/api/audit", tool="erase_canvas", outcome="ok")["calls"]
    assert [canvas.id in call["arguments"] for call in erasures] == [True, False]
    assert secret not in str(server.owner.get("/api/audit"))
    assert exports(server.owner.on(copy)) == before
    check_l7(server.owner.on(copy))
