"""Real Yjs clients: pycrdt and y-py in this process, and the stock y-websocket provider in Node."""

import json
import subprocess
from pathlib import Path

import pycrdt
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from impasto.canvas.schema import ROOTS
from impasto.sync.wire import Reader, block

STATE_VECTOR, DIFF, UPDATE = 0, 1, 2


def sync_url(user):
    return f"{user.server.url.replace('http', 'ws')}/sync"


class Client:
    """Speaks the y-websocket protocol by hand, so that a test decides what is sent and when."""

    def __init__(self, user, query="", client_id=None):
        self.user, self.query = user, query
        self.socket = None
        self.notices, self.denials, self.presence = [], [], []
        self.close_code = None
        self.make_document(client_id)

    def make_document(self, client_id):
        self.doc = pycrdt.Doc(client_id=client_id)
        self.roots = {root: self.doc.get(root, type=pycrdt.Map) for root in ROOTS}
        self.elements = self.roots["elements"]

    def state_vector(self):
        return self.doc.get_state()

    def diff(self, state_vector):
        return self.doc.get_update(state_vector)

    def apply(self, update):
        self.doc.apply_update(update)

    def records(self):
        return {root: json.loads(str(entries)) for root, entries in self.roots.items()}  # `to_py` is far slower.

    def made(self, edit):
        """Run an edit as one transaction, and give its update without sending it."""
        updates = []
        subscription = self.doc.observe(lambda event: updates.append(event.update))
        with self.doc.transaction():
            edit()
        self.doc.unobserve(subscription)
        return updates[0] if updates else b"\0\0"

    def set(self, element_id, **fields):
        return self.edit(lambda: self.elements[element_id].update(fields))

    def type(self, element_id, text, at=None):
        shared = self.elements[element_id]["text"]
        return self.edit(lambda: shared.insert(len(shared) if at is None else len(str(shared)[:at].encode()), text))

    def add(self, element_id, **fields):
        return self.edit(lambda: self.put(element_id, **fields))

    def put(self, element_id, text="", **fields):
        whole = {"kind": "shape", "pos": [0, 0], "width": 120, "height": 60, "text": pycrdt.Text(text)}
        self.elements[element_id] = pycrdt.Map(whole | fields)

    def edit(self, edit):
        """Online, it is sent and stored before this returns."""
        update = self.made(edit)
        if self.socket:
            self.send(UPDATE, update)
            self.settle()
        return self

    def connect(self):
        url = f"{sync_url(self.user)}/{self.user.id}?{self.query}"
        headers = {"authorization": f"Bearer {self.user.token}"}
        self.socket, self.close_code = (
            connect(url, additional_headers=headers, max_size=None, max_queue=None, proxy=None).__enter__(),
            None,
        )
        self.settle()
        return self.settle()  # The first round only asked for this client's offline edits.

    def disconnect(self):
        if self.socket:
            self.socket.close()
        self.socket = None
        return self

    def send(self, message_type, payload):
        self.socket.send(bytes((0, message_type)) + block(payload))

    def settle(self):
        """Wait until the server has stored what was sent, and has sent all that it holds, or has hung up."""
        if self.socket is None:
            return self
        try:
            try:
                self.send(STATE_VECTOR, self.state_vector())
            finally:
                while self.receive() != DIFF:
                    pass
        except ConnectionClosed as closed:
            self.socket, self.close_code = None, closed.rcvd and closed.rcvd.code
        return self

    def receive(self):
        reader = Reader(self.socket.recv(120))
        kind = reader.number()
        if kind == 1:
            self.presence.append(reader.block())
        elif kind == 2:
            reader.number()
            self.denials.append(reader.string())
        elif kind == 100:
            self.notices.append(json.loads(reader.string()))
        else:
            message_type, payload = reader.number(), reader.block()
            if message_type == STATE_VECTOR:
                self.send(DIFF, self.diff(payload))
            else:
                self.apply(payload)
            return message_type
        return None


class YPyClient(Client):
    """The same, on y-py."""

    def make_document(self, client_id):
        import y_py

        self.y = y_py
        self.doc = y_py.YDoc(client_id=client_id, offset_kind="utf8")
        self.roots = {root: self.doc.get_map(root) for root in ROOTS}
        self.elements = self.roots["elements"]

    def state_vector(self):
        return bytes(self.y.encode_state_vector(self.doc))

    def diff(self, state_vector):
        return bytes(self.y.encode_state_as_update(self.doc, state_vector))

    def apply(self, update):
        self.y.apply_update(self.doc, update)

    def records(self):
        return {root: json.loads(entries.to_json()) for root, entries in self.roots.items()}

    def made(self, edit):
        before = self.state_vector()
        with self.doc.begin_transaction() as self.transaction:
            edit()
        return self.diff(before)

    def set(self, element_id, **fields):
        return self.edit(lambda: self.elements[element_id].update(self.transaction, fields))

    def type(self, element_id, text, at=None):
        shared = self.elements[element_id]["text"]
        return self.edit(lambda: shared.insert(self.transaction, len(str(shared)[:at].encode()), text))

    def put(self, element_id, text="", **fields):
        whole = {"kind": "shape", "pos": [0, 0], "width": 120, "height": 60, "text": self.y.YText(text)}
        self.elements.set(self.transaction, element_id, self.y.YMap(whole | fields))


class NodeClient:
    """Yjs with the stock y-websocket provider. Each method is one command of yjs_client.cjs."""

    def __init__(self, user, client_id):
        script = Path(__file__).with_name("yjs_client.cjs")
        command = ["node", script, sync_url(user), user.id, user.token, str(client_id), *ROOTS]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __getattr__(self, name):
        def command(*arguments, **fields):
            print(json.dumps([name, *arguments, fields]), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

        return command

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
