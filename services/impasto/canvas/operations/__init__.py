"""What a caller can ask of a canvas. A new operation is a class, listed below."""

from collections.abc import Sequence

import msgspec

from impasto.canvas.operations import animations, arrange, elements, layout, structure, variables
from impasto.canvas.operations.base import LAYOUT_NEEDED, Editor, OpenOperation, Operation
from impasto.canvas.operations.placing import place_waiting
from impasto.canvas.refusal import Refusal, failed, invalid, quoted
from impasto.canvas.values import Record

_TYPES: tuple[type[Operation], ...] = (
    elements.Add,
    elements.Update,
    elements.Remove,
    elements.Connect,
    arrange.Group,
    arrange.Ungroup,
    arrange.Reorder,
    arrange.Align,
    arrange.Distribute,
    layout.Layout,
    structure.AddPage,
    structure.UpdatePage,
    structure.RemovePage,
    structure.AddBoard,
    structure.UpdateBoard,
    structure.RemoveBoard,
    structure.Configure,
    variables.SetVariable,
    variables.RemoveVariable,
    animations.AddAnimation,
    animations.UpdateAnimation,
    animations.RemoveAnimation,
    animations.AddKeyframe,
    animations.RemoveKeyframe,
)
OPERATIONS = {str(operation.__struct_config__.tag): operation for operation in _TYPES}
_NEED_POSITIONS = (arrange.Align, arrange.Distribute, structure.AddBoard, structure.RemovePage)
_OWN_KEYS = {name: {"op", *operation.__struct_encode_fields__} for name, operation in OPERATIONS.items()}


def run_operations(editor: Editor, operations: Sequence[Record]) -> None:
    for index, operation in enumerate(operations):
        try:
            _run(editor, operation)
        except Refusal as refusal:
            raise refusal.at(f"operations[{index}]") from None
    elements.check_bindings(editor)
    place_waiting(editor)
    if editor.unsolved:
        raise failed(LAYOUT_NEEDED, "This call needs a layered layout.", "Use edit_canvas.", graphs=editor.unsolved)


def _run(editor: Editor, given: Record) -> None:
    name = given.get("op")
    if not isinstance(name, str) or name not in OPERATIONS:
        reason = "An operation needs an op." if name is None else f"There is no op {quoted(str(name))}."
        raise invalid("INVALID_OPERATION", reason, f"The ops are: {', '.join(OPERATIONS)}.")
    try:
        operation = msgspec.convert(given, OPERATIONS[name])
    except msgspec.ValidationError as error:
        hint = f"{name} takes {', '.join(sorted(_OWN_KEYS[name]))}. describe_tools has the full schema."
        raise invalid("INVALID_OPERATION", f"{str(error)[:300]}.", hint) from None
    if isinstance(operation, _NEED_POSITIONS):
        place_waiting(editor)
    if not isinstance(operation, OpenOperation):
        operation.run(editor)
    elif "removed" in given:
        raise invalid("INVALID_FIELD", "`removed` cannot be set.", "Use a remove operation, or undo_turn.")
    else:
        own = _OWN_KEYS[name]
        operation.run_with(editor, {key: value for key, value in given.items() if key not in own})
