"""A canvas's Yjs document. Only its writer touches it, and always from the event loop's thread."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from pycrdt import Doc, Map

from impasto.canvas.refusal import blocked
from impasto.canvas.schema import ELEMENTS, ROOTS, Key
from impasto.canvas.splices import Splice, diff, spliced
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record, whole
from impasto.eventlog.events import DocumentUpdate
from impasto.pacing import Pacer, compute
from impasto.sync.admission import check_values
from impasto.sync.index import Index, Reading
from impasto.sync.layout import to_document
from impasto.sync.pieces import pieces
from impasto.sync.update import Update, check_state_vector, decode_deletions, decode_stored, decode_update
from impasto.sync.wire import damaged

SERVER_CLIENT = 0
"""The lowest id loses ties, so a person's offline edit wins over an agent's concurrent one."""

_ABSENT: Any = object()
_LARGE_BYTES = 16_000


class UnsettledError(Exception):
    """The update cannot be judged until the canvas has taken those before it."""


class SavedDocument(Struct, array_like=True):
    updates: list[bytes]
    index: bytes
    revision: int
    clients: dict[int, str]


class Document:
    def __init__(self) -> None:
        self._doc: Doc[Map[Any]] = Doc(client_id=SERVER_CLIENT)
        self._roots: dict[str, Map[Any]] = {root: self._doc.get(root, type=Map) for root in ROOTS}
        self._index = Index()
        self._users: dict[int, str] = {}
        self._new_users: dict[int, str] = {}
        self._transaction: Any = None
        self._committed: list[tuple[bytes, bytes]] = []
        self._last_diff: tuple[bytes, bytes] | None = None
        self.revision = 0
        """It holds every change up to this one."""
        self.behind: OrderedDict[Key, None] = OrderedDict()
        """The records with changes that it has yet to be given."""

    @classmethod
    async def load(cls, saved: SavedDocument) -> "Document":
        document, pacer = cls(), Pacer()
        document._index = await compute(len(saved.updates) > 1, Index, saved.index)
        document._users, document.revision = dict(saved.clients), saved.revision
        for update in saved.updates:
            document._doc.apply_update(update)
            await pacer.pause()
        return document

    def save(self) -> SavedDocument:
        return SavedDocument(pieces(self._doc.get_update()), self._index.save(), self.revision, self._users)

    async def replay(self, stored: DocumentUpdate) -> None:
        self._doc.apply_update(stored.update)
        await compute(len(stored.update) > _LARGE_BYTES, self._add_to_index, stored.update)
        self._users |= stored.clients
        self.revision = stored.revision

    def _add_to_index(self, update: bytes) -> None:
        self._index.add(decode_stored(update))

    def state_vector(self) -> bytes:
        return self._doc.get_state()

    def diff(self, state_vector: bytes) -> bytes:
        """What a client with this state lacks."""
        if self._last_diff is None or self._last_diff[0] != state_vector:
            check_state_vector(state_vector)
            self._last_diff = state_vector, self._doc.get_update(state_vector)
        return self._last_diff[1]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Reads and writes go inside one. A commit's cost grows with the number of client ids, so an append has one."""
        committed = self._committed
        subscription = self._doc.observe(lambda event: committed.append((event.update, event.delete_set)))
        try:
            with self._doc.transaction() as transaction:
                self._transaction = transaction._txn
                yield
        finally:
            self._transaction = None
            self._doc.unobserve(subscription)

    def take_committed(self) -> DocumentUpdate | None:
        """The last transaction as it is logged and broadcast: what clients sent, with the server's own writes."""
        if not self._committed:
            return None
        content, deletions = self._committed.pop()
        update = DocumentUpdate(content, self.revision, self._new_users)
        if self._index.unplaced:
            self._index.place_letters(decode_stored(content))
        self._index.note_deletions(decode_deletions(deletions))  # What the server overwrote, and what lost a merge.
        self._new_users, self._last_diff = {}, None
        return update

    def admit(
        self, update: bytes | Update, user: str | None, canvas: Canvas, unsettled: Set[Key] = frozenset()
    ) -> Reading:
        """Check an update from a user, or from someone who may only read. It must then be applied.

        Raises a Refusal or a GapError and changes nothing if it cannot be. This leaves pycrdt alone, so it may run
        in a thread. `unsettled` has the records of updates that were admitted, and that the canvas has yet to take.
        """

        def judge(reading: Reading) -> None:
            if reading.touches and user is None:
                raise blocked("FORBIDDEN", "This token cannot edit through /sync.", "It takes a person's editor token.")
            for client in reading.writers:
                if client == SERVER_CLIENT or self._users.get(client, user) != user:
                    raise damaged("The update has new items under a client id that belongs to someone else.")
            if not unsettled.isdisjoint(reading.touches):
                raise UnsettledError
            check_values(reading, canvas)

        reading = self._index.add(decode_update(update) if isinstance(update, bytes) else update, judge)
        for client in reading.writers:
            if user is not None and client not in self._users:
                self._users[client] = self._new_users[client] = user
        return reading

    # pycrdt's Python wrappers cost ten times the Rust calls inside them, so the methods below make the calls directly.

    def apply(self, update: bytes) -> None:
        self._doc._doc.apply_update(self._transaction, update)

    def read(self, key: Key, names: Iterable[str] | None = None) -> Record | None:
        """Fields of a record under their names in the document. One that the document lacks is left out."""
        transaction, entries = self._transaction, self._roots[key[0]].integrated
        if not entries.has(transaction, key[1]):
            return None
        entry: Any = entries.get(transaction, key[1])
        fields = {}
        for name in entry.keys(transaction) if names is None else names:
            if entry.has(transaction, name):
                value = entry.get(transaction, name)
                fields[name] = value.get_string(transaction) if name == "text" and key[0] == ELEMENTS else whole(value)
        return fields

    def write(self, key: Key, held: Record | None, record: Record, splices: list[Splice] | None = None) -> None:
        """Make the document's record, which now has the fields `held`, equal to `record`."""
        transaction, entries = self._transaction, self._roots[key[0]].integrated
        fields, has_text = to_document(key[1], record), key[0] == ELEMENTS
        if held is None:
            entry: Any = entries.insert_map_prelim(transaction, key[1])
            text = fields.pop("text") if has_text else None
            for name, value in fields.items():
                entry.insert(transaction, name, value)
            self._index.note_record(SERVER_CLIENT, key, fields)
            if text is not None:
                self._splice(key, entry.insert_text_prelim(transaction, "text"), "", [(0, "", text)], is_new=True)
            return
        entry = entries.get(transaction, key[1])
        for name, value in fields.items():
            if held.get(name, _ABSENT) == value:
                continue
            if has_text and name == "text":
                self._splice(key, entry.get(transaction, name), held[name], splices or diff(held[name], value))
            else:
                entry.insert(transaction, name, value)
                self._index.note_field(SERVER_CLIENT, key, name)

    def catch_up(self, key: Key, canvas: Canvas) -> None:
        del self.behind[key]
        self.write(key, self.read(key), canvas.records[key[0]][key[1]])

    def _splice(self, key: Key, shared: Any, text: str, splices: list[Splice], *, is_new: bool = False) -> None:
        for splice in splices:
            position, removed, inserted = splice
            offset = len(text[:position].encode())  # pycrdt counts UTF-8 bytes.
            if removed:
                shared.remove_range(self._transaction, offset, len(removed.encode()))
            if inserted:
                shared.insert(self._transaction, offset, inserted)
                self._index.note_letters(SERVER_CLIENT, key, inserted, is_first=is_new)
            text = spliced(text, [splice])
