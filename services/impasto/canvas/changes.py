"""What an event did to one record."""

from msgspec import Struct

from impasto.canvas.schema import ELEMENTS, Key
from impasto.canvas.splices import Run, Splice, spliced
from impasto.canvas.values import Record


class Change(Struct, omit_defaults=True, gc=False):
    id: str
    after: Record
    """The changed fields or, for a new record, all of them."""
    before: Record | None = None
    """The same fields as they were. None for a new record."""
    splices: list[Splice] = []
    """The change to `text`, which `before` and `after` leave out."""
    revived: list[Run] = []
    """For an undo, which old characters the splices insert, counting all that the text has had as they were typed."""
    derived: list[str] = []
    """The fields that the server computed (rule P6)."""
    root: str = ELEMENTS

    @property
    def key(self) -> Key:
        return self.root, self.id

    def authored(self) -> list[str]:
        """The changed fields that someone chose."""
        fields = [name for name in self.after if name not in self.derived] if self.derived else list(self.after)
        return [*fields, "text"] if self.splices else fields

    def applied_to(self, record: Record | None) -> Record:
        if record is None:
            return self.after
        record = record.copy()
        self.write_into(record)
        return record

    def write_into(self, record: Record) -> None:
        """Only for a record that nothing else holds. It is quicker than a copy, which counts in a long replay."""
        record.update(self.after)
        if self.splices:
            record["text"] = spliced(record["text"], self.splices)
