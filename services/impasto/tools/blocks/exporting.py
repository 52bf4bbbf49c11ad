"""Exporting a design as a picture: to the export folder, to the caller, or to a person."""

import asyncio
import base64
import re
import shutil
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.refusal import failed
from impasto.canvas.scene import Scene
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.values import Record
from impasto.engine.writer import Writer
from impasto.tools.blocks import errands
from impasto.tools.call import Call
from impasto.tools.files import MEDIA_TYPES, ExportOptions, Picture, check_export, framed, picture
from impasto.tools.registry import Arguments, tool

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]+')
_ENDING = re.compile(r"\.(png|jpe?g|svg)$", re.IGNORECASE)
_NAME_BYTES = 200
_SPARE_BYTES = 512 * 2**20
"""The log may be on the same disk, and must never be left without room."""


class ExportImage(Arguments):
    format: Literal["png", "jpeg", "svg"] = "png"
    scale: Annotated[float, Meta(ge=0.5, le=4)] = 1
    transparent: bool = False
    file_name: Annotated[str, Meta(max_length=120, description="By default the design's name. It is no path.")] = ""
    destination: Literal["folder", "return", "ask"] = "folder"
    return_image: Annotated[bool, Meta(description="Gives the picture back as well.")] = False


@tool("blocks")
async def export_image(call: Call, arguments: ExportImage) -> Record:
    """Export the design as PNG, JPEG or SVG.

    destination: folder saves it under a free name in the server's export folder, return gives it to you, and ask
    offers the download to the people on the canvas and returns at once.
    """
    if arguments.destination != "return":
        call.caller.check_editor("save or offer an export. Its destination must be return")
        call.caller.check_maturity(2, "saving or offering an export")
    scene, made = await drawn(call, arguments.format, arguments.scale, transparent=arguments.transparent)
    stem, media_type = _stem(arguments.file_name or scene.settings["name"]), MEDIA_TYPES[arguments.format]
    name = f"{stem}.{arguments.format}"
    answer: Record = {
        "revision": scene.revision,
        "width": made.size[0],
        "height": made.size[1],
        "bytes": len(made.content),
        **({"warnings": made.warnings} if made.warnings else {}),
    }
    if arguments.destination == "folder":
        path = await asyncio.to_thread(_saved, call.services.exports, stem, arguments.format, made.content)
        name, answer["path"] = path.name, str(path)
    elif arguments.destination == "ask":
        answer |= await offered(call, "download", name, made, media_type)
    if arguments.destination == "return" or arguments.return_image:
        encoded = await asyncio.to_thread(base64.b64encode, made.content)
        answer |= {"mimeType": media_type, "image": encoded.decode()}
    return answer | {"fileName": name}


async def drawn(call: Call, file_format: str, scale: float, *, transparent: bool = False) -> tuple[Scene, Picture]:
    """The main board of the caller's page or, on an endless canvas, all of the page."""
    scene, view = await call.look(Writer.scene)
    check_export(scene, file_format, ExportOptions(transparent=transparent))
    shown = await framed(call, scene, view.page, None, PRIMARY_BOARD if scene.primary_box() else None)
    return scene, await picture(
        call.services, call.canvas, shown._replace(transparent=transparent), file_format, None, scale
    )


async def offered(call: Call, use: Literal["download", "copy"], name: str, made: Picture, media_type: str) -> Record:
    src = await call.engine.log.blobs.put(call.canvas, made.content, media_type)
    offer, is_seen = await errands.leave(call, use, name, src)
    when = "now" if is_seen else "when they next open the canvas"
    return {
        "pending": True,
        "offerId": offer,
        "url": call.link(call.canvas),
        "message": f"People are offered it {when}.",
    }


def _stem(name: str) -> str:
    """One plain file name, with no folder, no ending and no leading dot."""
    stem = _UNSAFE.sub("-", _ENDING.sub("", name.strip())).strip(" .-")
    return stem.encode()[:_NAME_BYTES].decode(errors="ignore") or "design"


def _saved(folder: Path, stem: str, ending: str, content: bytes) -> Path:
    """Opening with x makes a new file or fails, so it neither overwrites one nor follows a link."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free < len(content) + _SPARE_BYTES:
            raise failed("DISK_FULL", "The export folder's disk is nearly full.", 'Use destination "return".')
        taken = {path.name for path in folder.iterdir()}
        for number in count(1):
            path = folder / f"{stem}{f'-{number}' if number > 1 else ''}.{ending}"
            if path.name not in taken and _created(path, content):
                break
    except OSError as error:
        reason = f"The export folder {folder} cannot be written to: {error.strerror}."
        raise failed("EXPORT_FAILED", reason, 'Set IMPASTO_EXPORTS to another, or use destination "return".') from None
    return path.absolute()


def _created(path: Path, content: bytes) -> bool:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
