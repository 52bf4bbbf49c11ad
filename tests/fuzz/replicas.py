"""A canvas with no server around it, replicas of it in pycrdt and in real Yjs, and updates that no editor makes."""

import json
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path

import pycrdt

from impasto.canvas.actors import Actor
from impasto.canvas.draft import Draft
from impasto.canvas.schema import ROOTS
from impasto.canvas.state import Canvas
from impasto.render.typesetting import typeset
from impasto.sync.document import Document
from impasto.sync.layout import to_document
from impasto.sync.merge import Merge
from impasto.sync.wire import block, number
from tests.support.stores import as_document, differences
from tests.support.yjs import Client

PERSON = Actor("user", "Person", "human")


class Room:
    def __init__(self):
        self.canvas, self.document, self.log = Canvas(), Document(), []
        draft = Draft(self.canvas, typeset)
        draft.create("pages", "page1", {})
        draft.create("elements", "a", {"kind": "shape", "text": "Hi 😀 there"})
        self._write(draft)

    def edit(self, **fields):
        """As a tool does."""
        draft = Draft(self.canvas, typeset)
        draft.write("elements", "a", fields)
        self._write(draft)

    def _write(self, draft):
        changes = draft.finish()
        with self.document.transaction():
            for change in changes:
                before = self.canvas.get(change.key)
                held = before and to_document(change.id, before)
                self.document.write(change.key, held, change.applied_to(before), change.splices)
        self._commit(changes)

    def receive(self, update):
        reading = self.document.admit(update, "user", self.canvas)
        with self.document.transaction():
            if reading.touches:
                self.document.apply(update)
            merge = Merge(self.document, Draft(self.canvas, typeset))
            for key, touch in reading.touches.items():
                merge.read(key, touch)
            changes = merge.decide()
            for key in merge.edited():
                merge.write_back(key)
        self._commit(changes)

    def _commit(self, changes):
        self.canvas.apply(changes, PERSON, "t")
        self.log += filter(None, [self.document.take_committed()])

    def send(self, replica):
        for stored in self.log:
            replica.apply(stored.update)
        return replica

    def check(self, replica):
        assert differences(replica.records(), as_document(self.canvas.records)) == []


class Pycrdt(Client):
    def __init__(self, client_id):
        super().__init__(None, client_id=client_id)
        self.undoer = None

    def splice(self, at, length, text):
        shared = self.elements["a"]["text"]
        self.undoer = self.undoer or pycrdt.UndoManager(scopes=[shared], capture_timeout_millis=0)
        start, end = (len(str(shared)[:count].encode()) for count in (at, at + length))
        return self.made(lambda: (shared.__delitem__(slice(start, end)), shared.insert(start, text)))

    def set(self, name, value):
        return self.made(lambda: self.elements["a"].update({name: value}))

    def undo(self):
        before = self.state_vector()
        if self.undoer:
            self.undoer.undo()
        return self.diff(before)


class Node:
    def __init__(self):
        script = Path(__file__).with_name("yjs_replicas.cjs")
        self.process = subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, *command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["result"]


class Yjs:
    def __init__(self, node, client_id):
        self.ask = lambda name, *arguments: node.ask(name, client_id, *arguments)
        self.ask("open")

    def apply(self, update):
        self.ask("apply", b64encode(update).decode())

    def diff(self, state_vector):
        return b64decode(self.ask("diff", b64encode(state_vector).decode()))

    def records(self):
        return self.ask("records", list(ROOTS))

    def splice(self, at, length, text):
        return b64decode(self.ask("splice", at, length, text))

    def set(self, name, value):
        return b64decode(self.ask("set", name, value))

    def undo(self):
        return b64decode(self.ask("undo"))


def forged(client, clock, items):
    """An update of items, each given as its left neighbour, its right one, and a text or a list of small numbers."""
    parts = [number(1), number(len(items)), number(client), number(clock)]
    for left, right, content in items:
        is_text = isinstance(content, str)
        parts.append(bytes([(4 if is_text else 8) | (128 if left else 0) | (64 if right else 0)]))
        parts += map(number, (*(left or ()), *(right or ())))
        parts.append(
            block(content.encode()) if is_text else bytes([len(content), *(b for n in content for b in (125, n))])
        )
    return b"".join(parts) + b"\0"
