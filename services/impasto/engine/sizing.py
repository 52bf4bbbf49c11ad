"""Which jobs may take too long to decide on the event loop's thread."""

from collections.abc import Iterable

from impasto.canvas.commands import Create, Edit, Look, Recall, SetLock
from impasto.canvas.schema import ELEMENTS, Key
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.engine.request import Request

LARGE_BYTES = 4_000
MOST_UNFILED = 1_000
_LARGE_CANVAS = 2_000
_MANY = 16
_LONG_TEXT = 1_000
_CHARACTERS_PER_ARROW = 100


def is_large(request: Request) -> bool:
    """On any canvas."""
    command = request.command
    if isinstance(command, Create):
        return command.imported or sum(map(len, command.records.values())) > _MANY
    if not isinstance(command, Edit):
        return not isinstance(command, SetLock | Look | Recall)
    if len(request.arguments) > LARGE_BYTES or len(command.operations) > _MANY:
        return True
    for operation in command.operations:
        # Markdown takes several times as long as a label to lay out.
        if operation.get("op") == "layout" or (type(text := operation.get("text")) is str and len(text) > _LONG_TEXT):
            return True
    return False


def is_large_on(canvas: Canvas, request: Request) -> bool:
    """For a request that is not large in itself."""
    if not isinstance(request.command, Edit):
        return False
    operations = [operation for operation in request.command.operations if operation.get("op") != "add"]
    if not operations:
        return False
    if is_costly(canvas, [(ELEMENTS, str(operation.get("id"))) for operation in operations]):
        return True
    return len(canvas.elements) > _LARGE_CANVAS and not all(_is_local(canvas, operation) for operation in operations)


def is_costly(canvas: Canvas, keys: Iterable[Key]) -> bool:
    """Whether editing these records may reroute many arrows or set a long text again."""
    cost = 0
    for _, key in keys:
        if (element := canvas.elements.get(key)) is not None:
            cost += 1 + len(canvas.followers.get(key, ())) + len(element["text"]) // _CHARACTERS_PER_ARROW
    return cost > _MANY


def _is_local(canvas: Canvas, operation: Record) -> bool:
    """Whether an operation can be decided without going through all the elements."""
    name = operation.get("op")
    named = (operation.get("from"), operation.get("to")) if name == "connect" else (operation.get("id"),)
    # An unknown id sets off a search for near matches.
    return name in ("update", "remove", "connect") and all(str(key) in canvas.elements for key in named)
