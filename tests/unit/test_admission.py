"""The check on Yjs updates, against crafted ones, and the limit on elements."""

import pytest

from impasto.canvas.changes import Change
from impasto.canvas.guards import check_size
from impasto.canvas.kinds import KINDS
from impasto.canvas.refusal import Refusal
from impasto.canvas.state import Canvas
from impasto.sync.document import Document
from impasto.sync.update import decode_update
from impasto.sync.wire import block, number
from tests.fuzz.replicas import Pycrdt, Room, forged
from tests.support.server import run_async
from tests.support.yjs import Client


def test_the_index_is_the_same_after_a_replay():
    room = Room()
    client = room.send(Pycrdt(7))
    room.receive(client.set("pos", [3.5, 400]))
    room.receive(client.splice(3, 1, "é語"))
    room.edit(text="Oh, hi é語 there!")
    replayed = Document()
    for stored in room.log:
        run_async(replayed.replay(stored))
    assert replayed.save().index == room.document.save().index


def test_rivals_that_would_take_pycrdt_minutes_to_order_are_refused():
    room = Room()
    first = {item[6]: (0, item[0]) for item in decode_update(room.log[0].update).items[0]}
    with pytest.raises(Refusal, match="rival values of 'rotation'"):
        room.receive(forged(5, 0, [(first["rotation"], None, [1])] * 200))
    room.receive(forged(5, 0, [(first[None], None, "x")] * 2_000))
    with pytest.raises(Refusal, match="rival inserts"):
        room.receive(forged(6, 0, [(first[None], None, "y")] * 2_000))


def test_counts_that_would_exhaust_memory_or_hold_the_loop_are_refused_unread():
    for update in (b"\1" + number(10**7), b"\0\1\7" + number(10**7), b"\1\1\7\0\x88\0\1\1\x75" + number(10**8)):
        with pytest.raises(Refusal, match="more items and values"):
            decode_update(update)
    with pytest.raises(Refusal, match="250,000 clients"):
        Document().diff(number(250_001))


def test_deep_nesting_never_reaches_pycrdt():
    update = b"\1\1\7\0\x28\1" + block(b"elements") + block(b"a") + b"\1" + b"\x75\1" * 50_000 + b"\x7e\0"
    with pytest.raises(Refusal, match="nested"):
        Room().document.admit(update, "user", Canvas())


def test_a_canvas_holds_a_hundred_thousand_elements_and_no_more():
    blank = KINDS["shape"].blank
    canvas = Canvas(records={"elements": dict.fromkeys(map(str, range(99_999)), blank)})
    one, two = Change("one", blank), Change("two", blank)
    check_size(canvas, [one])
    check_size(canvas, [one, two, Change("0", {"removed": True}, {"removed": False})])
    with pytest.raises(Refusal, match="100,000"):
        check_size(canvas, [one, two])
    client = Client(None, client_id=7)
    with pytest.raises(Refusal, match="100,000"):
        Document().admit(client.made(lambda: [client.put(key) for key in ("one", "two")]), "user", canvas)
