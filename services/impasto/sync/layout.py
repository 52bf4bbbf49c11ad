"""How a record's fields are named in the document: the same, with its id, and with x and y as one `pos`."""

from impasto.canvas.values import Record
from impasto.sync.wire import damaged


def to_document(record_id: str, record: Record) -> Record:
    fields = {"id": record_id, **record}
    if "x" in fields:
        fields["pos"] = [fields.pop("x"), fields.pop("y")]
    return fields


def from_document(fields: Record) -> Record:
    if "x" in fields or "y" in fields:
        raise damaged("A position is one value, `pos: [x, y]`.")
    record = dict(fields)
    record.pop("id", None)
    if "pos" in record:
        position = record.pop("pos")
        if type(position) is not list or len(position) != 2:
            raise damaged("`pos` must be a pair of numbers.")
        record["x"], record["y"] = position
    return record
