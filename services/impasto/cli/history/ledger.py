"""The past of a scratch canvas. Any turn may be undone later, so it is all kept, in a temporary file."""

import sqlite3

import msgspec

from impasto.canvas.schema import Key
from impasto.canvas.undo import Entry
from impasto.engine.history import Past
from impasto.eventlog.events import Event, encode
from impasto.projections.turns import Turn, decode_turn
from impasto.projections.writing import history_entries

_TABLES = """
    CREATE TABLE turns (id TEXT PRIMARY KEY, summary BLOB, undone INTEGER) WITHOUT ROWID;
    CREATE TABLE changes (root TEXT, id TEXT, revision INTEGER, turn TEXT, entry BLOB);
    CREATE INDEX of_record ON changes (root, id, revision);
    CREATE INDEX of_turn ON changes (turn);
"""
_decode_entry = msgspec.json.Decoder(Entry).decode


class Ledger(Past):
    def __init__(self) -> None:
        self._rows = sqlite3.connect("")  # With no name, SQLite makes a private file and deletes it by itself.
        self._rows.executescript(_TABLES)
        self.basis: int | None = None
        """For a call that hand edits overtook, the last revision that its decision saw."""

    def close(self) -> None:
        self._rows.close()

    def take(self, event: Event) -> None:
        if event.turn is not None:
            turn = self.turn(event.turn) or Turn.opened_by(event)
            turn.take(event)
            self._keep(turn)
        if event.toggle is not None and (toggled := self.turn(event.toggle.turn)):
            toggled.toggled_by(event)
            self._keep(toggled)
        rows = ((*entry.change.key, entry.revision, entry.turn, encode(entry)) for entry in history_entries(event))
        self._rows.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def receipt(self, user: str, request_id: str) -> None:
        """A repeated request made no event, so none is run again."""

    def turn(self, turn_id: str) -> Turn | None:
        row = self._rows.execute("SELECT summary FROM turns WHERE id = ?", [turn_id]).fetchone()
        return decode_turn(row[0]) if row else None

    def histories(self, turn_id: str) -> tuple[dict[Key, list[Entry]], set[str]]:
        keys = self._rows.execute("SELECT root, id FROM changes WHERE turn = ?", [turn_id])
        histories = {key: self.history(key, self.basis) for key in sorted(set(keys))}
        turns = {entry.turn for history in histories.values() for entry in history}
        return histories, {turn for turn in turns if self._is_undone(turn)}

    def history(self, key: Key, until: int | None) -> list[Entry]:
        query = """SELECT entry FROM changes WHERE root = ? AND id = ? AND revision <= ifnull(?, revision)
                   ORDER BY revision"""
        return [_decode_entry(entry) for (entry,) in self._rows.execute(query, [*key, until])]

    def _is_undone(self, turn_id: str) -> bool:
        return bool(self._rows.execute("SELECT 1 FROM turns WHERE id = ? AND undone", [turn_id]).fetchone())

    def _keep(self, turn: Turn) -> None:
        self._rows.execute("REPLACE INTO turns VALUES (?, ?, ?)", [turn.id, encode(turn), turn.undone_by is not None])
