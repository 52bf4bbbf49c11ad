"""What a tool submits to a canvas's writer. Commands are plain data, so they can be stored or forwarded."""

from msgspec import Struct

from impasto.canvas.values import Record


class Create(Struct, tag="create"):
    owner: str
    settings: Record
    operations: list[Record] = []
    imported: bool = False
    warnings: list[str] = []


class Edit(Struct, tag="edit"):
    operations: list[Record]


class Undo(Struct, tag="undo"):
    turn: str


class Decide(Struct, tag="decide"):
    proposal: str
    accept: bool


Command = Create | Edit | Undo | Decide
