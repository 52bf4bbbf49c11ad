"""Data that earlier releases wrote. Change the code, never the fixtures, to make these pass."""

import gzip
import json
import tarfile

import pytest

from impasto.eventlog.events import FORMAT_VERSION
from tests.support.operations import update
from tests.support.server import User, cli
from tests.support.stored_data import AGENT_SECRET, FIXTURES, RETRIED, history_of, holdings
from tests.support.stores import check_l7
from tests.support.yjs import Client


def as_far_as(expected, found):
    """`found` without the keys that later releases have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: as_far_as(expected[key], value) for key, value in found.items() if key in expected}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return list(map(as_far_as, expected, found))
    return found


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_data_keeps_opening(version, own_server, tmp_path):
    folder = FIXTURES / f"format-{version}"
    expected = json.loads(gzip.decompress((folder / "expected.json.gz").read_bytes()))
    first, *_ = canvases = list(expected["canvases"])
    with tarfile.open(folder / "nats.tar.xz") as store:
        store.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
        store.extractall(tmp_path / "data")
    server = own_server()
    assert as_far_as(expected, holdings(server, canvases)) == expected

    canvas, agent = server.owner.on(first), User(server, AGENT_SECRET).on(first)
    revision = canvas.revision()
    assert agent.call("edit_canvas", **RETRIED)["revision"] < revision == canvas.revision()
    by_hand = Client(canvas).connect()
    by_hand.type("theirs", "!")
    by_hand.disconnect()
    agent.edit(update("api", fill="red"))
    canvas.undo(next(turn["id"] for turn in canvas.turns() if turn.get("tool") == "add_diagram"))
    [waiting] = expected["canvases"][first]["proposals"]
    assert canvas.decide({"proposalId": waiting["id"]}, accept=False)["ok"]
    assert canvas.call("get_canvas_snapshot", maxSize=200)["width"]
    check_l7(canvas)
    verified = cli(server.path, "verify")
    assert (verified.returncode, "Note" in verified.stderr) == (0, False), verified.stderr

    opened = server.owner.request("POST", "/api/bundles", content=(folder / "canvas.impasto").read_bytes()).json()
    assert opened["ok"], opened
    history = expected["canvases"][first]
    assert as_far_as(history, history_of(server.owner.on(opened["canvasId"]))) == history

    assert cli(server.path, "restore", folder / "server.backup", "--replace").returncode == 0
    assert server.process.poll() is None
    server.owner.token = json.loads((server.path / "connection.json").read_text())["token"]
    assert server.owner.on(opened["canvasId"]).attempt("read_canvas")["code"] == "UNKNOWN_CANVAS"
    assert as_far_as(expected, holdings(server, canvases)) == expected
