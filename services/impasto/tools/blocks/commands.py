"""The editor's commands that are safe with no one watching. They act on the caller's own selection, view and turns."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, NamedTuple, get_args

from msgspec import Meta
from msgspec.structs import replace

from impasto.canvas.animation.owned import copying
from impasto.canvas.commands import Undo
from impasto.canvas.geometry import Box, bounds, union
from impasto.canvas.kinds import bound_ids
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.lookup import did_you_mean
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.scene import Scene, in_order, public
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record, rounded
from impasto.engine.tape import recorded
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.projections.activity import redoable, undoable
from impasto.tools.blocks import blocks, errands, exporting, writing
from impasto.tools.blocks.block_type import TYPE_NAMES, type_named
from impasto.tools.blocks.showing import shows_blocks, with_blocks
from impasto.tools.blocks.workspace import place_guides
from impasto.tools.call import Call
from impasto.tools.registry import Arguments, WriteArguments, tool

_COPY_STEP, _ZOOM_STEP = 20, 1.25
_WINDOW = 1280, 720
"""What view.fit fits to. An agent has no window of its own."""
_MANY, _LISTED = 2_000, 100
_FIRST_HTML = {
    "html": '<b id="title"></b>',
    "css": ":root {\n  /* @type:color */\n  --ink: #6366f1;\n}\nb { color: var(--ink); font-size: 40px }",
    "js": '// @var title:string = "Hello"\ndocument.getElementById("title").textContent = title;',
}
_NEED_A_PERSON = (
    "file.",
    "help.",
    "block.",
    "workspace.",
    "tools.components",
    "view.layout-",
    "view.cycle-layout",
    "view.toggle-agent",
)


class Command(NamedTuple):
    title: str
    run: Callable[[Call], Awaitable[Record]]
    shortcut: str | None = None


async def _selection(call: Call) -> tuple[str, ...]:
    if not (selection := (await call.view()).selection):
        raise invalid("NOTHING_SELECTED", "You have no blocks selected.", "Call select_blocks first.")
    return selection


async def _step(call: Call, *, is_undo: bool) -> Record:
    """An agent steps through its own turns alone."""
    actor = call.caller.actor(call.instance)

    async def candidates() -> list[str]:
        async with call.engine.history(call.canvas, call.caller) as view:
            turns = await (undoable if is_undo else redoable)(view, call.canvas, actor)
        return [turn.undone_by or turn.id for turn in turns if actor.kind != "agent" or turn.actor.key == actor.key]

    for turn in await recorded("turns", candidates):
        try:
            return await call.submit(Undo(turn), joins_turn=False)
        except Refusal as refusal:
            if refusal.code not in ("NOTHING_CHANGED", "ALREADY_UNDONE"):  # Such a turn must not block those behind it.
                raise
    raise invalid(
        "NOTHING_CHANGED", f"You have nothing to {'undo' if is_undo else 'redo'}.", "undo_turn takes any turn."
    )


async def _duplicate(call: Call) -> Record:
    selection, (scene, view) = await _selection(call), await call.look(Writer.scene)
    originals = in_order((key, scene.require(ELEMENTS, key)) for key in selection)
    suffix = call.engine.world.new_id(3)
    copies = {key: f"{key[:100]}-{suffix}" for key, _ in originals}
    operations = []
    for key, element in originals:
        copy = {name: value for name, value in public(key, element).items() if name not in ("z", "locked", "labelAt")}
        copy |= {"id": copies[key], "groups": [f"{group[:100]}-{suffix}" for group in element.get("groups", ())]}
        copy |= {name: rounded(element[name] + _COPY_STEP) for name in "xy"}
        for name in {"points", "waypoints"} & copy.keys():
            copy[name] = [[x + _COPY_STEP, y + _COPY_STEP] for x, y in copy[name]]
        if ends := bound_ids(element):
            is_joined = all(end in copies for end in ends)
            copy |= {end: copies.get(element.get(end, "")) if is_joined else None for end in ("from", "to")}
            copy |= {} if is_joined else {"waypoints": copy["points"]}
        operations.append({"op": "add", **copy})
    operations += copying(scene, copies)
    return await writing.submit(call, operations, view=replace(view, selection=tuple(copies.values())))


async def _delete(call: Call) -> Record:
    return await blocks.delete(call, (await blocks.movable(call, await _selection(call), 1))[0])


async def _select(call: Call, *, everything: bool) -> Record:
    scene, view = await call.look(Writer.scene)
    drawn = await compute(len(scene.records[ELEMENTS]) > _MANY, scene.drawn, view.page) if everything else []
    ids = [key for key, block in drawn if not block.get("locked")]
    if len(ids) > MAX_OPERATIONS:
        raise invalid("TOO_LARGE", f"A selection holds at most {MAX_OPERATIONS:,} blocks.", "Use select_blocks.")
    return await call.set_view(
        replace(view, selection=tuple(ids)), report={"selection": ids[:_LISTED], "selected": len(ids)}
    )


@shows_blocks
async def _nudge(call: Call, name: str, by: int) -> Record:
    free, skipped = await blocks.movable(call, await _selection(call), 1)
    operations = [{"op": "update", "id": key, name: rounded(block[name] + by)} for key, block in free.items()]
    return await blocks.moved(call, operations, free, skipped)


async def _align(call: Call, alignment: blocks.Alignment) -> Record:
    return await blocks.align(call, await _selection(call), alignment)


async def _distribute(call: Call, axis: blocks.Axis) -> Record:
    return await blocks.distribute(call, await _selection(call), axis)


async def _reorder(call: Call, position: str) -> Record:
    return await writing.submit(call, [{"op": "reorder", "ids": list(await _selection(call)), "to": position}])


async def _zoom(call: Call, factor: float | None, *, to_fit: bool = False) -> Record:
    scene, view = await call.look(Writer.scene)
    zoom = view.zoom * factor if factor else 1
    if to_fit and (box := scene.primary_box() or await asyncio.to_thread(_extent, scene, view.page)):
        zoom = min(room / max(side, 1) for room, side in zip(_WINDOW, box[2:], strict=True))
    zoom = round(min(max(zoom, 0.05), 8), 4)
    return await call.set_view(replace(view, zoom=zoom), report={"zoom": zoom, "previousZoom": view.zoom})


def _extent(scene: Scene, page: str) -> Box | None:
    boxes = [bounds(element) for _, element in scene.drawn(page)]
    return union(boxes) if boxes else None


async def _in_editor(call: Call, command: str) -> Record:
    """These change what a person's next drag does, so only their editor can run them."""
    view = await call.view()
    errand, is_open = await recorded("errand", lambda: errands.leave(call, "command", command), tuple[str, bool])
    message = "It runs in the open editor." if is_open else "It runs if the editor is opened within ten minutes."
    return await call.set_view(view, report={"pending": not is_open, "errandId": errand, "message": message})


async def _copy_image(call: Call) -> Record:
    async def offer() -> Record:
        return await exporting.offered(
            call, "copy", "design.png", (await exporting.drawn(call, "png", 1))[1], "image/png"
        )

    return await call.set_view(await call.view(), report=await recorded("offer", offer))


async def _insert(call: Call, block_type: str) -> Record:
    return await writing.add(call, type_named(block_type), _FIRST_HTML if block_type == "html" else {}, {})


def _commands() -> dict[str, Command]:
    commands = {
        "edit.undo": Command("Undo your last turn", partial(_step, is_undo=True), "Mod+Z"),
        "edit.redo": Command("Redo what you last undid", partial(_step, is_undo=False), "Mod+Shift+Z"),
        "edit.duplicate": Command("Duplicate the selection", _duplicate, "Mod+D"),
        "edit.delete": Command("Delete the selection", _delete, "Delete"),
        "edit.select-all": Command("Select all", partial(_select, everything=True), "Mod+A"),
        "edit.deselect": Command("Deselect", partial(_select, everything=False), "Escape"),
    }
    for way, name, sign in (("left", "x", -1), ("right", "x", 1), ("up", "y", -1), ("down", "y", 1)):
        for ending, step, key in (("", 1, ""), ("-large", 10, "Shift+")):
            nudge = partial(_nudge, name=name, by=sign * step)
            commands[f"edit.nudge-{way}{ending}"] = Command(f"Move {way} {step} px", nudge, f"{key}Arrow{way.title()}")
    for side in get_args(blocks.Alignment):
        commands[f"arrange.align-{side}"] = Command(f"Align {side}", partial(_align, alignment=side))
    for axis in get_args(blocks.Axis):
        commands[f"arrange.distribute-{axis}"] = Command(f"Distribute {axis}ly", partial(_distribute, axis=axis))
    for order in ("bring-to-front", "bring-forward", "send-backward", "send-to-back"):
        reorder = partial(_reorder, position=order.rpartition("-")[2])
        commands[f"arrange.{order}"] = Command(order.replace("-", " ").capitalize(), reorder)
    commands |= {
        "view.zoom-in": Command("Zoom your view in", partial(_zoom, factor=_ZOOM_STEP), "Mod+="),
        "view.zoom-out": Command("Zoom your view out", partial(_zoom, factor=1 / _ZOOM_STEP), "Mod+-"),
        "view.zoom-reset": Command("Zoom your view to 100%", partial(_zoom, factor=None), "Mod+0"),
        "view.fit": Command("Zoom your view to fit", partial(_zoom, factor=None, to_fit=True), "Shift+1"),
        "view.clear-guides": Command("Clear the guides", partial(place_guides, vertical=[], horizontal=[])),
        "file.copy-image": Command("Offer the picture for a person's clipboard", _copy_image),
    }
    for command, title, keys in (
        ("view.toggle-rulers", "Show or hide the person's rulers", "Shift+R"),
        ("view.toggle-snapping", "Turn the person's snapping on or off", "Shift+S"),
        ("view.lock-aspect", "Keep proportions while the person resizes, or stop", None),
        ("tools.select", "Give the person the select tool", "V"),
        ("tools.pan", "Give the person the hand tool", "H"),
        ("tools.brush", "Give the person the pen", "P"),
        ("tools.eraser", "Give the person the eraser", "E"),
        ("tools.crop", "Let the person crop the image that they have selected", None),
    ):
        commands[command] = Command(title, partial(_in_editor, command=command), keys)
    for name in TYPE_NAMES:
        commands[f"tools.{name}"] = Command(f"Insert a block of type {name}", partial(_insert, block_type=name))
    return commands


COMMANDS = _commands()


@tool("blocks")
async def list_commands(call: Call, arguments: Arguments) -> Record:
    """List the commands that run_command takes."""
    return {
        "commands": [{"id": key, "title": found.title, "shortcut": found.shortcut} for key, found in COMMANDS.items()]
    }


class RunCommand(WriteArguments):
    id: Annotated[str, Meta(max_length=100)]


@tool("blocks", destructive=True)
async def run_command(call: Call, arguments: RunCommand) -> Record:
    """Run an editor command, such as edit.undo, edit.duplicate or arrange.align-left, on your own selection."""
    if (command := COMMANDS.get(arguments.id)) is None:
        if arguments.id.startswith(_NEED_A_PERSON):
            hint = "export_image, export_component, list_components and delete_blocks need no one."
            raise blocked("COMMAND_NOT_ALLOWED", f"The command {quoted(arguments.id)} needs a person.", hint)
        hint = f"{did_you_mean(arguments.id, COMMANDS)}list_commands gives the ids."
        raise invalid("UNKNOWN_COMMAND", f"There is no command {quoted(arguments.id)}.", hint)
    # The first run may have changed the selection that a retry would act on, or left an errand.
    if first := await call.first_answer():
        call.recorded = True
        return await with_blocks(call, first)
    return await command.run(call)
