"""People and agents on one busy canvas."""

import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as open_socket

from impasto.canvas.limits import MAX_TEXT
from impasto.sync.wire import block, number
from tests.support.archives import succeeds
from tests.support.operations import box, connect, grid, on_outline, update
from tests.support.server import eventually
from tests.support.stores import events
from tests.support.yjs import STATE_VECTOR, UPDATE, Client, sync_url


def while_dragging(client, element_id, call):
    """Gives the call's answer, and where the element was dropped."""
    with ThreadPoolExecutor(1) as pool:
        answer, x = pool.submit(call), 0
        while not (x and answer.done()):
            client.set(element_id, pos=[x := x + 1, -500])
    return answer.result(), x


def test_hand_edits_overtake_a_large_call_and_a_rerun_agrees(server, agent, person):
    agent.edit(box("a", 0, -500), box("b", 0, -900), connect("ab", "a", "b"))
    client = Client(person).connect()
    for attempt in range(1, 10):  # On a busy machine, this process may not run at all while the call is decided.
        answer, x = while_dragging(client, "a", partial(agent.edit, *grid(1_000, f"{attempt}-")))
        [event] = [event for event in events(agent) if event.turn == answer["turnId"]]
        if "basis" in (event.outside or {}):
            break
    assert event.outside["basis"] + 1 < event.revision == answer["revision"]
    assert len(client.disconnect().elements) == 3 + 1_000 * attempt
    assert agent.elements()["a"]["x"] == x
    succeeds(server.path, "replay", agent.id, "--rerun")


def test_a_large_call_that_hand_edits_cross_is_decided_again(agent, person):
    agent.edit(box("a", 0, -500))
    client = Client(person).connect()
    answer, _ = while_dragging(client, "a", lambda: agent.edit(*grid(400), connect("c", "b0", "a")))
    client.disconnect()
    then = agent.call("read_canvas", ids=["a", "c"], detail="full", at=answer["revision"])["elements"]
    assert on_outline(then[1]["points"][-1], then[0])


def test_typing_is_kept_while_a_large_call_moves_its_box(agent, person):
    agent.edit(*grid(500))
    client, typed = Client(person).connect(), ""
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(agent.edit, *(update(f"b{i}", x=-200 * i - 200) for i in range(500)))
        while not (typed and answer.done()):
            client.type("b0", "\u200b")  # It has no width, so the box never grows.
            typed += "\u200b"
    client.disconnect()
    assert [agent.elements()["b0"][name] for name in ("x", "text")] == [-200, f"Box 0{typed}"]


def test_typing_merges_with_a_change_that_the_document_has_yet_to_get(agent, person):
    agent.edit(*grid(1_500))
    client = Client(person).connect()
    typed = client.made(lambda: client.elements["b1499"]["text"].insert(0, "My "))
    agent.edit(*(update(f"b{i}", text=f"Box {i}!") for i in range(1_500)))
    client.send(UPDATE, typed)
    assert str(client.settle().disconnect().elements["b1499"]["text"]) == "My Box 1499!"


def test_what_a_large_call_adds_is_found_beside_what_was_there(agent):
    agent.edit(box("first", 0, 0))
    agent.edit(*(box(f"b{i}", 130 + i * 130, 0) for i in range(40)))
    agent.edit(update("b20", y=500))
    first, second, vacated = (" ".join(agent.edit(box(f"on{x}", x + 30, 20))["warnings"]) for x in (-60, 130, 2730))
    assert ("first" in first, "b0" in second, "b20" in vacated) == (True, True, False)


def test_edits_that_share_an_append_are_judged_one_after_another(agent, person):
    agent.edit(box("a", text="x " * (MAX_TEXT // 2 - 3), overflow=True), box("b", 400))
    paster, mover, *typists = clients = [Client(person).connect() for _ in range(4)]
    updates = [paster.made(lambda: [paster.put(f"p{i}") for i in range(300)])]  # The others queue behind it.
    updates += [mover.made(lambda: mover.elements["b"].update({"pos": [7, 7]}))]
    updates += [each.made(partial(each.elements["a"]["text"].insert, 0, "four")) for each in typists]
    for client, made in zip(clients, updates, strict=True):
        client.send(UPDATE, made)
    assert sorted(len(client.settle().disconnect().denials) for client in clients) == [0, 0, 0, 1]
    elements = agent.elements()
    assert (len(elements["a"]["text"]), elements["b"]["x"]) == (MAX_TEXT - 2, 7)


def test_p1_a_crowded_room_stores_what_was_sent_just_before_a_socket_broke(agent, person):
    agent.edit(*grid(24))
    watcher, *crowd = [Client(person, "notices=1").connect() for _ in range(25)]
    for turn, client in enumerate(crowd):
        watcher.set("b0", name=f"{turn}")  # The room rests after it.
        client.send(UPDATE, client.made(partial(client.elements[f"b{turn}"].update, {"fill": "red"})))
        client.socket.socket.shutdown(socket.SHUT_WR)
    eventually(lambda: {element["fill"] for element in agent.elements().values()} == {"red"})
    assert [notice["count"] for notice in watcher.notices if notice["type"] == "stored"][-1] == 25
    for client in (watcher, *crowd):
        client.disconnect()


def test_a_client_that_never_reads_is_dropped_and_catches_up(agent, person):
    agent.edit(box("a"))
    sleeper, awake = Client(person).connect().disconnect(), Client(person).connect()
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    raw.connect(("127.0.0.1", person.server.port))
    url, state = f"{sync_url(person)}/{person.id}?token={person.token}", block(b'{"note":"%b"}' % (b"x" * 60_000))
    with open_socket(url, sock=raw, max_queue=1, close_timeout=0) as sleeper.socket:
        sleeper.send(STATE_VECTOR, b"\0")
        for x in range(1, 60):
            awake.socket.send(b"\1" + block(b"\x08" + b"".join(number(i) + number(x) + state for i in range(8))))
            awake.set("a", pos=[x, 0])
        assert awake.close_code is None
        with pytest.raises(ConnectionClosed):
            list(iter(sleeper.socket.recv, None))
    assert sleeper.connect().disconnect().records() == awake.disconnect().records()
