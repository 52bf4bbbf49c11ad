"""The check on Yjs updates, against damage, and the limit on elements."""

import random

import pytest

from impasto.canvas.actors import Actor
from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.guards import check_size
from impasto.canvas.kinds import KINDS
from impasto.canvas.refusal import Refusal
from impasto.canvas.state import Canvas
from impasto.render.typesetting import typeset
from impasto.sync.document import Document
from impasto.sync.index import GapError
from impasto.sync.merge import Merge
from impasto.sync.wire import block
from tests.support.server import run_async
from tests.support.stores import as_document, differences
from tests.support.yjs import Client

PERSON = Actor("user", "Person", "human")


class Room:
    """A canvas and its document, with no server around them."""

    def __init__(self):
        self.canvas, self.document, self.log = Canvas(), Document(), []
        draft = Draft(self.canvas, typeset)
        draft.create("pages", "page1", {})
        draft.create("elements", "a", {"kind": "shape", "text": "Hi 😀 there"})
        self.canvas.apply(draft.finish(), PERSON, "t")

    def open(self):
        with self.document.transaction():
            for key in self.canvas.touched_since(0):
                self.document.write(key, None, self.canvas.get(key))
        self.log.append(self.document.take_committed())
        client = Client(None, client_id=7)
        client.apply(self.log[0].update)
        return client

    def receive(self, update):
        reading = self.document.admit(update, "user", self.canvas)
        with self.document.transaction():
            self.document.apply(update)
            merge = Merge(self.document, Draft(self.canvas, typeset))
            for key, touch in reading.touches.items():
                merge.read(key, touch)
            changes = merge.decide()
            for key in merge.edited():
                merge.write_back(key)
        self.canvas.apply(changes, PERSON, "t")
        self.log += filter(None, [self.document.take_committed()])

    def check(self):
        replica = Client(None)
        for stored in self.log:
            replica.apply(stored.update)
        assert differences(replica.records(), as_document(self.canvas.records)) == []


EDITS = [
    lambda client: client.elements["a"].update({"pos": [3.5, 400], "fill": "red"}),
    lambda client: client.elements["a"]["text"].insert(3, "é語"),
    lambda client: client.elements["a"]["text"].__delitem__(slice(1, 7)),
    lambda client: client.put("b", text="New", kind="arrow", to="a", waypoints=[[1, 2]]),
]


def damage(chance, update):
    damaged = bytearray(update)
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(damaged))
        damaged[at : at + chance.randrange(2)] = chance.choice(
            [b"", bytes([chance.randrange(256)]), bytes([chance.randrange(12)])]
        )
    return bytes(damaged)


def test_a_damaged_update_is_refused_without_trace_or_leaves_all_copies_equal():
    def run():
        chance, refused = random.Random(1), 0
        for _ in range(3000):
            room = Room()
            client = room.open()
            update = client.made(lambda client=client: chance.choice(EDITS)(client))
            before = room.document.save()
            try:
                room.receive(damage(chance, update))
            except (Refusal, GapError):
                refused += 1
                assert room.document.save() == before
                room.receive(update)
            room.check()
        return refused

    assert 1500 < run() < 3000


def test_the_index_is_the_same_after_a_replay():
    room = Room()
    client = room.open()
    for edit in EDITS[:2]:
        room.receive(client.made(lambda edit=edit: edit(client)))
    replayed = Document()
    for stored in room.log:
        run_async(replayed.replay(stored))
    assert replayed.save().index == room.document.save().index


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
