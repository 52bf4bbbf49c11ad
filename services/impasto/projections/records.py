"""Keeping the rows of records and canvases up with events."""

import msgspec
from msgspec import Struct

from impasto.canvas.kinds import KINDS
from impasto.canvas.schema import ELEMENTS, SETTINGS
from impasto.canvas.values import Record
from impasto.eventlog.events import Event
from impasto.eventlog.log import Stored
from impasto.projections.database import Connection, with_rows

_BYTES_PER_RECORD = 300


class _CanvasRow(Struct):
    id: str
    owner: str
    name: str
    revision: int
    elements: int
    created: float
    updated: float
    sequence: int
    changes_since_snapshot: int


_COLUMNS = ", ".join(_CanvasRow.__struct_fields__)


class EditedRows:
    """Each row is read once and written once, however many batches of one transaction change it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._records: dict[tuple[str, ...], Record] = {}
        self._canvases: dict[str, _CanvasRow] = {}

    def __len__(self) -> int:
        return len(self._records)

    async def take(self, batch: list[Stored]) -> None:
        edited = {
            (stored.canvas, change.root, change.id)
            for stored in batch
            for event in stored.append.events
            for change in event.changes
            if change.before is not None
        }
        found = await with_rows(
            self._connection,
            """SELECT k->>0, k->>1, k->>2,
                      (SELECT fields::text FROM records WHERE (canvas, root, id) = (k->>0, k->>1, k->>2))
               FROM jsonb_array_elements(%s) k""",
            list(edited.difference(self._records)),
        )
        self._records |= {row[:3]: msgspec.json.decode(row[3]) for row in found if row[3]}
        if unread := {stored.canvas for stored in batch}.difference(self._canvases):
            rows = await self._connection.execute(f"SELECT {_COLUMNS} FROM canvases WHERE id = ANY(%s)", [list(unread)])
            self._canvases |= {row[0]: _CanvasRow(*row) async for row in rows}
        for stored in batch:
            for event in stored.append.events:
                self._take(stored, event)

    async def write(self) -> None:
        await with_rows(
            self._connection,
            """INSERT INTO records SELECT r->>0, r->>1, r->>2, r->3, r->>4 FROM jsonb_array_elements(%s) r
               ON CONFLICT (canvas, root, id) DO UPDATE SET (fields, search) = (excluded.fields, excluded.search)""",
            [(*key, record, _search_text(key[1], record)) for key, record in self._records.items()],
        )
        await with_rows(
            self._connection,
            f"""INSERT INTO canvases ({_COLUMNS}) SELECT {_COLUMNS} FROM json_populate_recordset(NULL::canvases, %s)
               ON CONFLICT (id) DO UPDATE SET (name, revision, elements, updated, sequence, changes_since_snapshot) =
               (excluded.name, excluded.revision, excluded.elements, excluded.updated, excluded.sequence,
                excluded.changes_since_snapshot)""",
            list(self._canvases.values()),
        )

    def _take(self, stored: Stored, event: Event) -> None:
        if event.owner is not None:
            row = _CanvasRow(stored.canvas, event.owner, "", 0, 0, event.time, event.time, 0, 0)
            self._canvases[stored.canvas] = row
        canvas = self._canvases[stored.canvas]
        canvas.sequence = stored.head.sequence
        # A catch-up has no changes, but its Yjs bytes are as slow to replay as one for each record in them.
        changes = stored.size // _BYTES_PER_RECORD if event.type == "caught_up" else len(event.changes)
        canvas.changes_since_snapshot += changes or 1
        if event.revision is not None:
            if event.revision != canvas.revision + 1:
                raise ValueError(f"revision {event.revision} follows {canvas.revision}")
            canvas.revision, canvas.updated = event.revision, event.time
        for change in event.changes:
            key = canvas.id, change.root, change.id
            if change.before is None:
                record = self._records[key] = dict(change.after)
                came = int(not record.get("removed"))
            else:
                record = self._records[key]
                came = bool(record.get("removed")) - bool(change.after["removed"]) if "removed" in change.after else 0
                change.write_into(record)
            if change.root == ELEMENTS:
                canvas.elements += came
            elif change.root == SETTINGS:
                canvas.name = record["name"]


def _search_text(root: str, record: Record) -> str:
    if record.get("removed"):
        return ""
    words = KINDS[record["kind"]].words(record) if root == ELEMENTS else ""
    return f"{record.get('name', '')}\n{words}".casefold()
