"""A scoped edit as the engine's own operations, on the canvas that importing the scene makes."""

from collections.abc import Iterator
from typing import NamedTuple

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, whole
from impasto.formats.excalidraw_origin import Wishes
from impasto.formats.scoped import additions, alterations
from impasto.formats.scoped.model import Model
from impasto.formats.scoped.reading import opened
from impasto.formats.scoped.request import (
    AddNode,
    Connect,
    Disconnect,
    Move,
    Operation,
    Remove,
    Request,
    SetLabel,
    SetStyle,
    sha256,
)

_ORDER = (Disconnect, Remove, Move, SetLabel, SetStyle, AddNode, Connect)


class Plan(NamedTuple):
    operations: list[Record]
    wishes: Wishes
    warnings: list[str]


def plan(content: str, request: Request) -> Plan:
    """All that can be refused is refused here, before there is a canvas."""
    asked = sorted(enumerate(request.parsed()), key=lambda pair: _ORDER.index(type(pair[1])))
    if (found := sha256(content.encode())) != request.base_hash.lower():
        reason = f"{quoted(request.input_path)} has changed since it was inspected. Its hash is now {found}."
        raise invalid("STALE_INPUT", reason, "Inspect it again, and base the edit on what is there now.")
    model = Model(opened(content))
    doomed = {operation.target_id for _, operation in asked if isinstance(operation, Remove)}
    # Places are checked once everything is where it will be, so that two shapes can swap theirs.
    checks = []
    for index, operation in asked:
        steps = _steps(model, operation, doomed)
        _step(steps, index)
        checks.append((steps, index))
    for steps, index in checks:
        _step(steps, index)
    if not (operations := model.operations()):
        raise invalid(
            "NOTHING_CHANGED", "The scene is already as this edit would make it.", "There is no need to retry."
        )
    return Plan(whole(operations), model.wishes(), model.warnings[:20])


def _steps(model: Model, operation: Operation, doomed: set[str]) -> Iterator[None]:
    """Applies the operation, pauses, and then checks where it left things."""
    match operation:
        case Disconnect():
            alterations.disconnect(model, operation)
        case Remove():
            alterations.remove(model, operation, doomed)
        case SetLabel():
            alterations.set_label(model, operation)
        case SetStyle():
            alterations.set_style(model, operation)
        case Move():
            yield from alterations.move(model, operation)
        case AddNode():
            yield from additions.add_node(model, operation)
        case Connect():
            additions.connect(model, operation)


def _step(steps: Iterator[None], index: int) -> None:
    try:
        next(steps, None)
    except Refusal as refusal:
        raise refusal.at(f"operations[{index}]") from None
