"""A picture of a composition at one time."""

import asyncio
from collections.abc import Iterable
from typing import Annotated
from urllib.parse import urlencode

from msgspec import Meta

from impasto.canvas.kinds import bound_ids
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, ELEMENTS, PRIMARY_BOARD
from impasto.canvas.values import Id, Record, whole
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.render.composition import Composition
from impasto.render.framing import page_of, window_of
from impasto.tools.call import Call, Services
from impasto.tools.files import MAX_PIXELS_A_SIDE, Picture, picture
from impasto.tools.lookups import joined, near, under
from impasto.tools.registry import Arguments, tool

USUAL_SIDE = 1920
MaxSize = Annotated[int, Meta(ge=16, le=MAX_PIXELS_A_SIDE, description="Pixels on the longer side.")]

_FEW_RECORDS = 200


def _is_large(scene: Scene) -> bool:
    return sum(map(len, scene.records.values())) > _FEW_RECORDS


async def composition_of(scene: Scene, page: str | None, board: str | None = None) -> Composition:
    return await compute(_is_large(scene), Composition, scene, page, board)


def _by_timed_page(element: Record) -> Iterable[str]:
    return [element["page"]] if element.get("start") or element.get("duration") else ()


async def timing_of(call: Call, scene: Scene, page: str) -> Composition:
    """A page with just the elements that its duration depends on."""
    return await composition_of(await _timed(call, scene, page), page)


async def in_picture(call: Call, scene: Scene, page: str | None, board: str | None) -> Scene:
    """Narrowed to what a composition may show at any time, and what its duration depends on."""
    page = page_of(scene, page, board)
    if (window := window_of(scene, None, board or PRIMARY_BOARD)) is None:
        return scene
    timed = await _timed(call, scene, page)
    if timed is scene:
        return scene
    arrows = await under(call, scene, bound_ids, list(timed.records[ELEMENTS]))
    return joined(scene, timed, arrows, await near(call, scene, page, window))


async def _timed(call: Call, scene: Scene, page: str) -> Scene:
    animated = (animation["element"] for animation in scene.records[ANIMATIONS].values())
    moving = await compute(len(scene.records[ANIMATIONS]) > _FEW_RECORDS, scene.keeping, animated)
    return joined(scene, moving, await under(call, scene, _by_timed_page, [page]))


async def frame_at(services: Services, canvas: str, composition: Composition, time: float, max_size: int) -> Picture:
    time = min(max(0, time), composition.duration)
    shown = await asyncio.to_thread(lambda: composition.frame(composition.at(time)))
    return await picture(services, canvas, shown, "png", max_size)


class StudioFrame(Arguments):
    time: Annotated[float, Meta(description="In seconds. By default, your playhead.")] | None = None
    page: Id | None = None
    board: Id | None = None
    max_size: MaxSize = USUAL_SIDE
    settle_ms: Annotated[int, Meta(ge=0, le=5000, description="Has no effect: a frame shows every stored edit.")] = 0


@tool("studio")
async def studio_frame(call: Call, arguments: StudioFrame) -> Record:
    """Look at the page at one time, as a PNG that the server draws. It leaves the playhead where it is."""
    scene, view = await call.look(Writer.scene)
    page = arguments.page or (None if arguments.board else view.page)
    composition = await composition_of(await in_picture(call, scene, page, arguments.board), page, arguments.board)
    time = whole(min(max(0, view.playhead if arguments.time is None else arguments.time), composition.duration))
    made = await frame_at(call.services, call.canvas, composition, time, arguments.max_size)
    # With the revision, the URL goes on showing this very picture. Viewers cannot read past ones.
    at = None if call.caller.role == "viewer" else scene.revision
    query = {"page": composition.page, "board": arguments.board, "time": time, "maxSize": arguments.max_size, "at": at}
    asked = urlencode({name: value for name, value in query.items() if value is not None})
    return {
        "revision": scene.revision,
        "url": f"{call.services.url}/api/canvases/{call.canvas}/frame.png?{asked}",
        "time": time,
        "compositionPath": composition.page,
        "settledMs": 0,
        **made.reply(),
    }
