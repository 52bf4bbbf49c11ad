"""Whatever a client sends is refused without trace, or else leaves the server, pycrdt and real Yjs equal."""

import asyncio
from collections import Counter

import pytest
from hypothesis import given

from impasto.canvas.refusal import Refusal
from impasto.sync.document import Document
from impasto.sync.index import GapError
from impasto.sync.pieces import pieces
from impasto.sync.update import STRING, VALUES, decode_update
from tests.fuzz.mutating import chances, damaged, examples
from tests.fuzz.replicas import Node, Pycrdt, Room, Yjs, forged


@pytest.fixture(scope="module")
def node():
    running = Node()
    yield running
    running.process.communicate()


class Story:
    """People who are often offline edit one element, and so does an agent."""

    def __init__(self, node, chance):
        self.node, self.chance, self.room = node, chance, Room()
        ids = chance.sample(range(1, 9), 6)
        self.people = [self.room.send(person) for person in (Yjs(node, ids[0]), Yjs(node, ids[1]), Pycrdt(ids[2]))]
        self.forgers = Counter(dict.fromkeys(ids[3:], 0))

    def edit(self, person):
        chance = self.chance
        if chance.random() < 0.15:
            return person.undo()
        if chance.random() < 0.2:
            return person.set(*chance.choice([("rotation", chance.randrange(60)), ("pos", [3.5, chance.randrange(9)])]))
        return person.splice(chance.randrange(12), chance.choice([0, 0, 1, 3]), chance.choice(["", "x", "yz", "é😀"]))

    def step(self):
        """An honest edit is never refused."""
        chance, room = self.chance, self.room
        person, roll = chance.choice(self.people), chance.random()
        if roll < 0.55:
            self.edit(person)
        elif roll < 0.7:
            self.push(person)
        elif roll < 0.82:
            room.send(person)
        elif roll < 0.87:  # As two tabs do, behind the server's back.
            person.apply(chance.choice(self.people).diff(b"\0"))
        elif roll < 0.9:
            self.reload()
        else:
            text, at = room.canvas.elements["a"]["text"], chance.randrange(12)
            room.edit(text=text[:at] + "A" + text[at + chance.randrange(2) :])

    def reload(self):
        saved, known = self.room.document.save(), Counter()
        saved.updates = pieces(*saved.updates, size=self.chance.choice([1, 40, 200]))
        for piece in saved.updates:
            items = decode_update(piece).items
            known |= {client: own[-1][0] + own[-1][1] for client, own in items.items()}
            needed = [tick for own in items.values() for item in own for tick in item[3:6] if isinstance(tick, tuple)]
            assert all(clock < known[client] for client, clock in needed)
        self.room.document = asyncio.run(Document.load(saved))

    def push(self, person):
        self.room.receive(person.diff(self.room.document.state_vector()))

    def offer(self, update):
        before = self.room.document.save()
        try:
            self.room.receive(update)
        except (Refusal, GapError):
            assert self.room.document.save() == before
            return False
        return True

    def forge(self):
        """An item beside any letters, or any values, that the server has."""
        chance, kind = self.chance, self.chance.choice([STRING, STRING, VALUES])
        known = decode_update(self.room.document.diff(b"\0")).items
        ticks = [
            (client, item[0] + offset)
            for client, items in known.items()
            for item in items
            if item[2] == kind or client
            for offset in range(item[1])
        ]
        client = chance.choice(list(self.forgers))
        for _ in range(20):
            left, right = (chance.choice(ticks) if chance.random() < 0.85 else None for _ in range(2))
            content = chance.choice(["F", "GH"] if kind == STRING else [[1], [2, 3]])
            if self.offer(forged(client, self.forgers[client], [(left, right if kind == STRING else None, content)])):
                self.forgers[client] += len(content)
                return

    def check(self):
        """Each replica has seen the updates in another order."""
        room = self.room
        for person in self.people:
            self.push(person)
        for person in self.people:
            room.check(room.send(person))
        for replica in (Yjs(self.node, 100), Pycrdt(100)):
            replica.apply(room.document.diff(b"\0"))
            room.check(replica)
        shuffled = Yjs(self.node, 100)
        for stored in self.chance.sample(room.log, len(room.log)):
            shuffled.apply(stored.update)
        room.check(room.send(shuffled))


@examples(15)
@given(chances)
def test_honest_edits_are_never_refused(node, chance):
    story = Story(node, chance)
    for _ in range(60):
        story.step()
    story.check()


@examples(15)
@given(chances)
def test_forged_neighbours_never_part_the_replicas(node, chance):
    story = Story(node, chance)
    for _ in range(40):
        story.forge() if chance.random() < 0.25 else story.step()
    story.check()


@examples(15)
@given(chances)
def test_damaged_updates_never_part_the_replicas(node, chance):
    story = Story(node, chance)
    for _ in range(15):
        story.step()
    for client in range(20, 26):
        author = story.room.send(Pycrdt(client))
        before = author.state_vector()
        for _ in range(chance.randint(1, 3)):
            story.edit(author)
        if chance.random() < 0.3:
            author.put(f"b{client}", text="New", kind="arrow", to="a", waypoints=[[1, 2]])
        for _ in range(20):
            update = damaged(chance, author.diff(before))
            # Writing under the id of a user's own other tab parts only that tab, and nothing can tell.
            if _writers(update) <= {client} and story.offer(update):
                break
    story.check()


def _writers(update):
    try:
        return set(decode_update(update).items)
    except Refusal:
        return set()
