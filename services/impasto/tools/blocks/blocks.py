"""The tools that add, change, remove and arrange blocks."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

from impasto.canvas.backdrop import Percent
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds.design.highlighting import THEMES
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.operations.base import Ids
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Coordinate, Degrees, Id, Name, Record, rounded
from impasto.engine.writer import Writer
from impasto.tools.blocks import writing
from impasto.tools.blocks.block_type import BLOCK_TYPES, COMMON, SIDES, TYPE_NAMES, Size, type_named
from impasto.tools.blocks.showing import shows_blocks
from impasto.tools.call import Call
from impasto.tools.registry import Arguments, WriteArguments, tool

Alignment = Literal["left", "center", "right", "top", "middle", "bottom"]
Axis = Literal["horizontal", "vertical"]
Position = Literal["front", "back", "forward", "backward"]

_Properties = Annotated[dict[str, Any], Meta(description="list_block_types gives those of each type.")]
_LISTED = 100


@tool("blocks")
async def list_block_types(call: Call, arguments: Arguments) -> Record:
    """List the types of block, with their properties and sizes. Every block has commonProperties too."""

    def size(sides: Size) -> Record:
        return dict(zip(SIDES, sides, strict=True))

    return {
        "blockTypes": [
            {
                "type": found.type,
                "label": found.label,
                "description": found.description,
                "defaultSize": size(found.default_size),
                "minSize": size(found.min_size),
                "maxSize": size(found.max_size),
                "properties": {name: own.described() for name, own in found.properties.items()},
            }
            for found in sorted(BLOCK_TYPES.values(), key=lambda found: TYPE_NAMES.index(found.type))
        ],
        "commonProperties": {name: own.described() for name, own in COMMON.items()},
        "codeThemes": list(THEMES),
    }


class _Placed(WriteArguments):
    name: Name | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    width: float | None = None
    height: float | None = None
    rotation: Degrees | None = None
    properties: _Properties = {}

    def placing(self) -> Record:
        return {name: getattr(self, name) for name in ("name", "x", "y", "width", "height", "rotation")}


class AddBlock(_Placed, kw_only=True):
    type: Annotated[str, Meta(max_length=40, extra_json_schema={"enum": TYPE_NAMES})]


@tool("blocks")
async def add_block(call: Call, arguments: AddBlock) -> Record:
    """Add a block on top, centred unless x and y are given. The answer has its id and its real size.

    Main properties. text: text, textSize, color, fontFamily, fontWeight, textAlign, lineHeight. code: code, lang,
    theme, wintitle. shape: shape, color, cornerRadius. image, window, phone_mockup: src. icon: icon, iconColor.
    qr: text. drawing: path. html: html, css, js. All: opacity, borderRadius, shadowY, shadowBlur, blur.
    Numbers out of range are clamped, and listed under clamped.
    """
    return await writing.add(call, type_named(arguments.type), arguments.properties, arguments.placing())


class Crop(Struct, forbid_unknown_fields=True):
    top: Percent = 0
    right: Percent = 0
    bottom: Percent = 0
    left: Percent = 0


class UpdateBlock(_Placed, kw_only=True):
    id: Id
    visible: bool | None = None
    locked: bool | None = None
    crop: Annotated[Crop, Meta(description="What to cut off each side, in percent.")] | None = None


@tool("blocks", destructive=True)
async def update_block(call: Call, arguments: UpdateBlock) -> Record:
    """Change a block's name, place, size, rotation, crop, visibility, lock or properties. The rest stays as it is."""
    fields = arguments.placing() | {"locked": arguments.locked}
    fields["hidden"] = None if arguments.visible is None else not arguments.visible
    if crop := arguments.crop:
        if max(crop.left + crop.right, crop.top + crop.bottom) >= 100:
            raise invalid("INVALID_ARGUMENTS", "That crop leaves nothing.", "Opposite sides must add up to under 100.")
        fields["clip"] = [round(percent / 100, 6) for percent in astuple(crop)]
    if not arguments.properties and all(value is None for value in fields.values()):
        raise invalid("INVALID_ARGUMENTS", "This call has nothing to change.", "Give a field, or properties.")
    return await writing.update(call, arguments.id, arguments.properties, fields)


class DeleteBlocks(WriteArguments):
    ids: Ids


@tool("blocks", destructive=True)
async def delete_blocks(call: Call, arguments: DeleteBlocks) -> Record:
    """Delete blocks. Deleting what others made or edited waits for a person's approval."""
    return await delete(call, arguments.ids)


async def delete(call: Call, ids: Iterable[str]) -> Record:
    return await writing.submit(call, [{"op": "remove", "id": key} for key in dict.fromkeys(ids)])


class SelectBlocks(WriteArguments):
    ids: Annotated[list[Id], Meta(max_length=MAX_OPERATIONS, description="None clears the selection.")]


@tool("blocks", complexity=1)
async def select_blocks(call: Call, arguments: SelectBlocks) -> Record:
    """Select blocks, for run_command to act on. The selection is your own, and people see it."""
    blocks, view = await call.look(lambda at: _blocks(at, arguments.ids))
    if len(pages := {block["page"] for block in blocks.values()}) > 1:
        raise invalid("INVALID_ARGUMENTS", "Those blocks are on different pages.", "Select those of one page.")
    view = replace(view, page=next(iter(pages), view.page), selection=tuple(blocks))
    return await call.set_view(view, report={"selection": view.selection[:_LISTED], "selected": len(blocks)})


class AlignBlocks(WriteArguments):
    ids: Ids
    alignment: Alignment


@tool("blocks")
async def align_blocks(call: Call, arguments: AlignBlocks) -> Record:
    """Line blocks up with each other, or one block with the canvas. Locked and hidden blocks are skipped."""
    return await align(call, arguments.ids, arguments.alignment)


@shows_blocks
async def align(call: Call, ids: Iterable[str], alignment: Alignment) -> Record:
    blocks, skipped = await movable(call, ids, 1)
    if len(blocks) > 1:
        return await moved(call, [{"op": "align", "ids": list(blocks), "to": alignment}], blocks, skipped)
    settings, ((key, block),) = await writing.settings_of(call), blocks.items()
    if not (settings["width"] and settings["height"]):
        raise invalid("NO_SIZE", "An endless canvas has no edges to align to.", "Call set_canvas_size first.")
    axis, share = divmod(get_args(Alignment).index(alignment), 3)
    board, box, name = Box(0, 0, settings["width"], settings["height"]), bounds(block), "xy"[axis]
    place = rounded(block[name] + (board[axis + 2] - box[axis + 2]) * share / 2 - box[axis])
    return await moved(call, [{"op": "update", "id": key, name: place}], blocks, skipped)


class DistributeBlocks(WriteArguments):
    ids: Annotated[list[Id], Meta(min_length=3, max_length=MAX_OPERATIONS)]
    axis: Axis


@tool("blocks")
async def distribute_blocks(call: Call, arguments: DistributeBlocks) -> Record:
    """Make the gaps between three or more blocks equal. Locked and hidden blocks are skipped."""
    return await distribute(call, arguments.ids, arguments.axis)


@shows_blocks
async def distribute(call: Call, ids: Iterable[str], axis: Axis) -> Record:
    blocks, skipped = await movable(call, ids, 3)
    return await moved(call, [{"op": "distribute", "ids": list(blocks), "axis": axis}], blocks, skipped)


class ReorderBlock(WriteArguments):
    id: Id
    position: Position


@tool("blocks")
async def reorder_block(call: Call, arguments: ReorderBlock) -> Record:
    """Bring a block to the front or one step forward, or send it to the back or one step backward."""
    return await writing.submit(call, [{"op": "reorder", "ids": [arguments.id], "to": arguments.position}])


def _blocks(at: Writer, ids: Iterable[str]) -> dict[str, Record]:
    scene = Scene(0, at.state.canvas.records)
    return {key: scene.require(ELEMENTS, key) for key in ids}


async def movable(call: Call, ids: Iterable[str], least: int) -> tuple[dict[str, Record], list[str]]:
    """The blocks that may be moved, and the ids of the others."""
    blocks = await call.engine.read(call.canvas, call.caller, lambda at: _blocks(at, ids))
    free = {key: block for key, block in blocks.items() if not (block.get("locked") or block.get("hidden"))}
    skipped = [key for key in blocks if key not in free]
    if len(free) < least:
        reason = f"This needs {least} or more blocks that are neither locked nor hidden, and there are {len(free)}."
        raise invalid("INVALID_ARGUMENTS", reason, "update_block unlocks and shows a block.", skipped=skipped[:_LISTED])
    return free, skipped


async def moved(call: Call, operations: list[Record], ids: Iterable[str], skipped: list[str]) -> Record:
    report = {"blocks": list(ids)[:_LISTED]} | ({"skipped": skipped[:_LISTED]} if skipped else {})
    return await writing.submit(call, operations, report=report)
