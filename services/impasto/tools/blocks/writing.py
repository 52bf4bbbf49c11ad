"""Adding and changing one block. Every tool that does so goes through here."""

from typing import Unpack

import msgspec

from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.refusal import Refusal
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, PLAIN_SCHEMAS, SETTINGS, SETTINGS_ID, VARIABLES
from impasto.canvas.values import Record, rounded, whole
from impasto.canvas.variables import WIDEST_DAY, values_of, with_values
from impasto.engine.writer import Writer
from impasto.tools.blocks.block_type import SIDES, BlockType, Change, Measuring, type_of
from impasto.tools.blocks.showing import shows_blocks
from impasto.tools.call import Call, Extras
from impasto.tools.layout import submit_edit

_TRIES = 5

_claimed: set[tuple[str, str]] = set()
"""The canvas and id of each block that is on its way to the writer."""


def settings_in(at: Writer) -> Record:
    return PLAIN_SCHEMAS[SETTINGS].filled(at.state.canvas.records[SETTINGS][SETTINGS_ID])


async def settings_of(call: Call) -> Record:
    return await call.engine.read(call.canvas, call.caller, settings_in)


async def element_of(call: Call, block_id: str) -> Record:
    """With its defaults filled in. Refuses an unknown id."""

    def read(at: Writer) -> Record:
        return filled(Scene(0, at.state.canvas.records).require(ELEMENTS, block_id))

    return await call.engine.read(call.canvas, call.caller, read)


@shows_blocks
async def add(call: Call, block_type: BlockType, properties: Record, fields: Record) -> Record:
    """`fields` are the element's own, such as x, width and name. Those that are None count as left out."""
    (settings, variables), view = await call.look(
        lambda at: (settings_in(at), dict(at.state.canvas.records[VARIABLES]))
    )
    change = await _prepared(call, block_type, Change(None, settings), properties, fields)
    fields = {"page": view.page} | change.fields
    if not fields.get("autoSize"):
        fields = dict(zip(SIDES, block_type.default_size, strict=True)) | fields
    if "x" not in fields or "y" not in fields:
        fields = _centred(block_type.kind, fields, settings, variables) | fields
    for attempt in range(1, _TRIES + 1):
        block_id = await call.engine.read(call.canvas, call.caller, lambda at: _claim(call, at, block_type.type))
        try:
            operation = {"op": "add", "id": block_id, "kind": block_type.kind, **fields}
            selected = msgspec.structs.replace(view, selection=(block_id,))
            answer = await submit(call, [operation], view=selected, report={"id": block_id} | _notes(change))
            break
        except Refusal as refusal:
            if refusal.code != "DUPLICATE_ID" or attempt == _TRIES:
                raise
        finally:
            _claimed.discard((call.canvas, block_id))
    return answer


@shows_blocks
async def update(call: Call, block_id: str, properties: Record, fields: Record) -> Record:
    before = await element_of(call, block_id)
    change = await _prepared(call, type_of(before), Change(before, await settings_of(call)), properties, fields)
    try:
        operation = {"op": "update", "id": block_id, **change.fields}
        return await submit(call, [operation], report={"id": block_id} | _notes(change))
    except Refusal as refusal:
        refusal.details |= _notes(change)  # They may be why nothing changed.
        raise


async def _prepared(call: Call, block_type: BlockType, change: Change, properties: Record, fields: Record) -> Change:
    change.fields = whole({name: value for name, value in fields.items() if value is not None})
    for side, low, high in zip(SIDES, block_type.min_size, block_type.max_size, strict=True):
        if side in change.fields:
            change.fields[side] = change.clamp(side, change.fields[side], low, high)
    given = dict(change.fields)
    block_type.take(properties, change)
    change.fields |= given
    await block_type.prepare(call, change)
    return change


def _claim(call: Call, at: Writer, prefix: str) -> str:
    elements = at.state.canvas.elements
    number = len(elements) + 1
    while (block_id := f"{prefix}-{number}") in elements or (call.canvas, block_id) in _claimed:
        number += 1
    _claimed.add((call.canvas, block_id))
    return block_id


def _centred(kind_name: str, fields: Record, settings: Record, variables: dict[str, Record]) -> Record:
    """On an endless canvas there is no centre, and the block finds free space."""
    if not (settings["width"] and settings["height"]):
        return {}
    kind = KINDS[kind_name]
    kind.schema.check(fields)
    element = with_values(kind.schema.filled(fields | {"kind": kind_name}), values_of(variables, WIDEST_DAY))
    element |= kind.derive(element, fields, Measuring())
    return {name: rounded(round((settings[side] - element[side]) / 2)) for name, side in zip("xy", SIDES, strict=True)}


async def submit(call: Call, operations: list[Record], **extras: Unpack[Extras]) -> Record:
    try:
        return await submit_edit(call, operations, **extras)
    except Refusal as refusal:
        raise refusal.without_operation() from None


def _notes(change: Change) -> Record:
    return {name: notes for name, notes in (("hints", change.hints), ("clamped", change.clamped)) if notes}
