"""Listing, making, copying and importing canvases."""

import asyncio
import base64
import hashlib
from collections.abc import Container
from pathlib import PurePosixPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from impasto.canvas.commands import Create
from impasto.canvas.geometry import absolute_points
from impasto.canvas.kinds import bound_ids
from impasto.canvas.reading import one_page
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, BOARDS, ELEMENTS, PAGES, VARIABLES
from impasto.canvas.values import Extent, Name, Record, rounded, whole
from impasto.engine.rights import forbidden
from impasto.engine.tape import recorded
from impasto.formats.images import check_file_size
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor, Query
from impasto.tools.files import load_image, store_image
from impasto.tools.origins import carry_origin
from impasto.tools.registry import Arguments, WriteArguments, tool

_PAGE = 100
_ID_LENGTH = 12


class ListCanvases(Arguments):
    query: Query = ""
    cursor: Cursor = "0"
    archived: Annotated[bool, Meta(description="Lists the archived canvases in place of the others.")] = False


@tool("core")
async def list_canvases(call: Call, arguments: ListCanvases) -> Record:
    """List canvases, newest first. query searches names and text."""
    caller, offset = call.caller, int(arguments.cursor)
    async with call.engine.latest() as view:
        found = await view.canvases(
            caller.owners, caller.canvas, arguments.query, offset, _PAGE + 1, archived=arguments.archived
        )
    canvases = one_page(found[:_PAGE], PAGE_BUDGET)
    more = {"nextCursor": str(offset + len(canvases))} if len(canvases) < len(found) else {}
    return {"canvases": canvases, **more, "untrusted": UNTRUSTED}


class CreateCanvas(WriteArguments):
    name: Name
    width: Extent | None = None
    height: Extent | None = None


@tool("core")
async def create_canvas(call: Call, arguments: CreateCanvas) -> Record:
    """Make a canvas. It is endless unless given a width and height. Give people its url."""
    if (arguments.width is None) != (arguments.height is None):
        raise invalid("INVALID_ARGUMENTS", "Only one of width and height is given.", "Give both, or neither.")
    if not arguments.name.strip():
        raise invalid("INVALID_ARGUMENTS", "The name is empty.", "People find a canvas by its name.")
    canvas = new_canvas(call, arguments)
    settings = whole({"name": arguments.name, "width": arguments.width, "height": arguments.height})
    return await call.submit(Create(call.caller.account, settings)) | {"canvasId": canvas, "url": call.link(canvas)}


class ImportFile(WriteArguments):
    name: Annotated[Name, Meta(description="The file's name, which names the canvas.")]
    content: Annotated[str, Meta(description="The file's text.")]


@tool("core")
async def import_file(call: Call, arguments: ImportFile) -> Record:
    """Make a canvas from the text of an .excalidraw file. For a large file run `impasto import FILE`."""
    canvas, services = new_canvas(call, arguments), call.services
    original = arguments.content.encode()
    check_file_size(len(original))
    imported = await services.workers.run("impasto.formats.excalidraw_import:convert", arguments.content)
    outside: dict[str, Any] = {
        "original": await services.engine.log.blobs.put(canvas, original, "application/vnd.excalidraw+json"),
        "images": [await store_image(services, canvas, image) for image in imported.images],
        "ids": imported.ids,
    }
    arguments.content, call.encoded = f"blob:{outside['original']}", None
    name = PurePosixPath(arguments.name).name
    while name.lower().endswith((".excalidraw", ".json")):
        name = name.rpartition(".")[0]
    settings = imported.settings | {"name": name.strip() or "Imported drawing"}
    command = Create(call.caller.account, settings, imported.operations, True, imported.warnings)
    return await call.submit(command, outside=outside) | {"canvasId": canvas, "url": call.link(canvas)}


class DuplicateCanvas(WriteArguments):
    name: Annotated[Name, Meta(description='By default the same name, followed by "copy".')] = ""


@tool("canvases")
async def duplicate_canvas(call: Call, arguments: DuplicateCanvas) -> Record:
    """Make a new canvas with this one's pages, boards, elements and images, and none of its history or comments."""
    scene = await call.scene()
    return await copy_canvas(call, arguments, scene, arguments.name.strip() or f"{scene.settings['name'][:195]} copy")


async def copy_canvas(
    call: Call, arguments: WriteArguments, scene: Scene, name: str, outside: Record | None = None
) -> Record:
    source, blobs = call.canvas, call.engine.log.blobs
    call.encoded = msgspec.json.encode(msgspec.structs.replace(arguments, canvas_id=source))
    canvas = new_canvas(call, arguments)
    records, images = await asyncio.to_thread(_contents, scene)
    for content_hash in images:
        if image := await load_image(call.services, source, content_hash):
            await blobs.put(canvas, *image)
    if origin := await recorded("origin", lambda: carry_origin(call.engine.log, source, canvas)):
        outside = (outside or {}) | origin
    command = Create(call.caller.account, scene.settings | {"name": name, "archived": False}, records=records)
    return await call.submit(command, outside=outside) | {"canvasId": canvas, "url": call.link(canvas)}


def _contents(scene: Scene) -> tuple[dict[str, dict[str, Record]], set[str]]:
    """The records that a copy starts with, and the hashes of their images."""
    records = {root: dict(scene.live(root)) for root in (PAGES, BOARDS, VARIABLES, ELEMENTS)}
    records[ANIMATIONS] = dict(scene.animations())
    elements = records[ELEMENTS]
    for key, element in elements.items():
        if not all(target in elements for target in bound_ids(element)):
            elements[key] = _unbound(element, elements)
    return records, {element["src"] for element in elements.values() if element.get("src")}


def _unbound(arrow: Record, present: Container[str]) -> Record:
    """Removed elements are not copied, so an end that is bound to one becomes a free end where it is."""
    route = [[rounded(x), rounded(y)] for x, y in absolute_points(arrow)]
    lost = [end for end in ("from", "to") if arrow.get(end) and arrow[end] not in present]
    first, last = route[:1] if "from" in lost else [], route[-1:] if "to" in lost else []
    return arrow | dict.fromkeys(lost) | {"waypoints": [*first, *arrow.get("waypoints", ()), *last]}


def new_canvas(call: Call, arguments: WriteArguments) -> str:
    """Choose the new canvas's id, and aim the call at it. A repeated request id leads to the same canvas."""
    if call.caller.canvas is not None:
        raise forbidden(f"This token is for canvas {call.caller.canvas} alone, and cannot make another.")
    if arguments.request_id is None:
        arguments.canvas_id = call.engine.world.new_id(_ID_LENGTH)
    else:
        seed = hashlib.sha256(f"{call.engine.log.identity} {call.caller.user} {arguments.request_id}".encode())
        arguments.canvas_id = base64.b32encode(seed.digest()).decode().lower()[:_ID_LENGTH]
    return arguments.canvas_id
