"""Nothing that was acknowledged is lost, and nothing is doubled."""

import itertools
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import WebSocketException

from tests.support.operations import box, data_url, grid, picture, png, remove, update
from tests.support.server import cli, eventually
from tests.support.stores import check_l7, events, sql
from tests.support.yjs import Client


@pytest.mark.timeout(600)
def test_twenty_kills_under_load_lose_and_double_nothing(own_server):
    server = own_server()
    canvas = server.owner.create()
    canvas.edit({"op": "add", "id": "notes", "kind": "text", "text": ""})
    agent, person = server.agent().on(canvas), server.user().on(canvas)
    done, acknowledged, typed = threading.Event(), {}, []

    def write(worker):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            name = f"{worker}-{number}"
            while name not in acknowledged:
                try:
                    # With no id of its own, a doubled write would show as a second element of this name.
                    answer = agent.try_edit(
                        {"op": "add", "kind": "shape", "name": name, "x": 0, "y": 0}, requestId=name
                    )
                except httpx.TransportError:
                    done.wait(0.05)
                    continue
                if answer["ok"]:
                    acknowledged[name] = answer
                else:
                    assert answer["kind"] == "failed", answer

    def type_words():
        client = Client(person).connect()
        while not done.is_set() or client.socket is None:
            try:
                if client.socket is None:
                    client.connect()
                    continue
                typed.append(f"{len(typed)} ")
                client.type("notes", typed[-1])
            except (OSError, WebSocketException):
                client.socket = None
                done.wait(0.05)
        client.disconnect()

    chance = random.Random(20)
    with ThreadPoolExecutor(5) as pool:
        load = [pool.submit(type_words), *(pool.submit(write, worker) for worker in range(4))]
        try:
            for kill in range(20):
                goal = len(acknowledged) + chance.randrange(20, 120)
                eventually(lambda goal=goal: len(acknowledged) >= goal)
                server.kill(everything=kill % 2 == 0)
                server.start()
        finally:
            done.set()
        for future in load:
            future.result()

    elements = canvas.elements()
    assert elements.pop("notes")["text"] == "".join(typed)
    assert {element["name"]: key for key, element in elements.items()} == {
        name: a["ids"][0] for name, a in acknowledged.items()
    }
    assert len(elements) == len(acknowledged)
    revisions = [event.revision for event in events(canvas) if event.revision]
    assert revisions == list(range(1, len(revisions) + 1))
    check_l7(canvas)


def test_a4_answers_turns_proposals_images_and_revocations_outlive_a_restart(own_server):
    server = own_server()
    canvas = server.owner.create()
    agent, revoked = server.agent().on(canvas), server.agent().on(canvas)
    canvas.request("DELETE", f"/api/tokens/{revoked.token_id}")
    canvas.edit({"op": "add", "id": "photo", "kind": "image", "src": data_url(png("lime")), "x": 0, "y": -99})
    first = agent.edit({"op": "add", "kind": "shape"}, requestId="once")
    for index in range(100):
        agent.edit(box(f"b{index}"), turnId=first["turnId"])
    canvas.edit(update("b7", x=70))
    proposal = agent.try_edit(remove("b7"))
    assert server.stop() == 0
    server.start().restart()

    assert agent.edit({"op": "add", "kind": "shape"}, requestId="once") == first
    assert len(canvas.elements()) == 102
    assert revoked.attempt("read_canvas")["code"] == "UNAUTHENTICATED"
    assert [item["id"] for item in agent.undo(first)["kept"]] == ["b7"]
    assert canvas.decide(proposal, True)["ok"]
    assert picture(canvas.call("get_canvas_snapshot")).getpixel((50, 40)) == (0, 255, 0)
    check_l7(canvas)


def test_l1_dropping_postgresql_loses_nothing(own_server):
    server = own_server()
    canvas = server.owner.create("Kept")
    turn = canvas.edit(*grid(300), requestId="r")
    Client(canvas).connect().type("b1", " edited").disconnect()
    expected = check_l7(canvas), canvas.turns(), canvas.call("list_canvases", query="edited")

    def check():
        assert (check_l7(canvas), canvas.turns(), canvas.call("list_canvases", query="edited")) == expected
        assert canvas.edit(*grid(300), requestId="r") == turn

    sql(server, "UPDATE records SET fields = '{}'")
    assert "Rebuilt" in cli(server.path, "rebuild").stdout
    check()
    sql(server, "DROP SCHEMA impasto CASCADE")
    check()
    server.stop()
    shutil.rmtree(next(server.path.glob("postgres-*")))
    assert "Rebuilt" in cli(server.path, "rebuild").stdout
    server.start()
    check()


def test_an_idle_canvas_is_unloaded_and_comes_back_from_its_snapshot(own_server):
    server = own_server("--idle-seconds", "0.3", environment={"IMPASTO_SNAPSHOT_SECONDS": "0.2"})
    canvas = server.owner.create()
    turn = canvas.edit(*grid(1200))
    client = Client(canvas).connect().type("b0", " online").disconnect().type("b0", " offline")
    eventually(lambda: sql(server, "UPDATE snapshots SET (version, document) = (0, 'of a former layout') RETURNING 1"))
    eventually(lambda: sql(server, "SELECT canvas FROM snapshots WHERE version > 0"))
    eventually(lambda: server.owner.get("/api/status")["openCanvases"] == 0)
    canvas.edit(update("b0", fill="red"))
    client.connect().disconnect()
    assert [item["id"] for item in canvas.undo(turn)["kept"]] == ["b0"]
    assert [(e["text"], e["fill"]) for e in canvas.elements().values()] == [("Box 0 online offline", "red")]
    check_l7(canvas)
