"""Having Chromium draw the HTML blocks of a picture. A block that it cannot draw becomes a placeholder."""

import asyncio
import hashlib
import math
import time
from contextlib import suppress
from functools import cache

import msgspec
from cachetools import LRUCache

from impasto.canvas.kinds import filled
from impasto.canvas.kinds.design.icon import font_awesome
from impasto.canvas.values import Record
from impasto.pacing import compute
from impasto.render.families import Cut
from impasto.render.framing import Frame
from impasto.render.html.chromium import Chromium, Shot, UndrawnError
from impasto.render.html.controls import Control, controls_of
from impasto.render.html.page import page_of, reuse_key

_SIDE, _PIXELS = 8192, 24_000_000
_KEPT_BYTES = 32 * 2**20
_PICTURE_SECONDS = 40
_FAILURE_SECONDS = 20
"""A block that hangs is not tried again at once, since all pictures wait for one Chromium."""
_WARNINGS, _LARGE = 10, 10_000

_chromium = cache(Chromium)
_drawing: dict[str, asyncio.Task[Shot]] = {}
_shots: LRUCache[str, Shot] = LRUCache(_KEPT_BYTES, lambda shot: len(shot.png) + 4096)


def prepared(block: Record) -> tuple[Record, dict[str, Cut], list[Control]]:
    """The page of a filled element, its fonts and its controls. It takes time on large sources."""
    controls = controls_of(block["css"], block["js"])
    names = {control.value for control in controls if control.type == "icon"} - block["icons"].keys()
    icons = {name: font_awesome()[name].svg for name in names if name in font_awesome()}
    return *page_of(block, controls, icons | block["icons"]), controls


async def with_shots(
    canvas: str, frames: list[Frame], scale: float
) -> tuple[list[Frame], dict[str, tuple[bytes, str]], list[str]]:
    """The frames with their HTML blocks ready to draw, the images of those, and warnings."""
    images: dict[str, tuple[bytes, str]] = {}
    warnings: dict[str, None] = {}
    deadline = time.monotonic() + _PICTURE_SECONDS

    async def drawn(element: Record) -> Record:
        block = filled(element)
        size = max(1, math.ceil(min(block["width"], _SIDE))), max(1, math.ceil(min(block["height"], _SIDE)))
        title = f"The HTML block {repr(block['name'][:40]) if block['name'] else 'at {x}, {y}'.format(**block)}"
        try:
            if time.monotonic() > deadline:
                raise UndrawnError("the blocks before it used up the time")
            sharpness = min(scale, _SIDE / max(size), math.sqrt(_PIXELS / math.prod(size)))
            key, shot = await _shot(canvas, block, size, sharpness)
        except UndrawnError as error:
            warnings[f"{title} is shown as a placeholder, because {error}."] = None
            return element | {"undrawn": f"Not drawn: {error}"}
        if shot.problem:
            warnings[f"{title} has a script that failed with {shot.problem!r}."] = None
        if shot.needs[0] > size[0] + 2 or shot.needs[1] > size[1] + 2:
            warnings[f"{title} cuts off its content, which needs {shot.needs[0]} by {shot.needs[1]}."] = None
        images[key] = shot.png, "image/png"
        return element | {"shot": key}

    ready = []
    for frame in frames:
        elements = [await drawn(element) if element["kind"] == "html" else element for element in frame.elements]
        ready.append(frame._replace(elements=elements))
    return ready, images, list(warnings)[:_WARNINGS]


async def _shot(canvas: str, block: Record, size: tuple[int, int], scale: float) -> tuple[str, Shot]:
    page, fonts, _ = await asyncio.to_thread(prepared, block)
    page["reuse"] = await compute(len(block["js"]) > _LARGE, reuse_key, block["js"], page)
    key = hashlib.sha256(msgspec.json.encode((page, size, scale))).hexdigest()
    if key in _shots:
        return key, _shots[key]
    if key not in _drawing:
        _drawing[key] = asyncio.create_task(_chromium().draw(canvas, page, fonts, size, scale))
        _drawing[key].add_done_callback(lambda task: _finished(key, task))
    return key, await asyncio.shield(_drawing[key])


def _finished(key: str, task: asyncio.Task[Shot]) -> None:
    if task.cancelled() or task.exception():
        task.get_loop().call_later(_FAILURE_SECONDS, _drawing.pop, key)
        return
    with suppress(ValueError):  # It is larger than the whole cache.
        _shots[key] = _drawing.pop(key).result()
