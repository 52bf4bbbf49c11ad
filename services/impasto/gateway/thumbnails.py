"""Small pictures for the list of canvases.

They are drawn from the read models, one at a time, so that a long list neither opens its canvases nor holds up a write.
"""

import asyncio

from cachetools import LRUCache
from litestar import Response, get

from impasto.canvas.scene import Scene
from impasto.cluster.cluster import Cluster
from impasto.engine.rights import Caller, unknown_canvas
from impasto.eventlog.log import CANVAS_ID
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.render.framing import frame
from impasto.tools import files
from impasto.tools.call import Services

_PIXELS = 560
_KEPT = 500
_ERASED = "erased"


class Thumbnails:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        cluster.offer(_ERASED, self._forget_here)
        self._drawn: LRUCache[str, tuple[int, bytes]] = LRUCache(_KEPT)
        """The latest of each canvas, with its revision."""
        self._drawing = asyncio.Lock()

    async def get(self, services: Services, canvas: str, caller: Caller) -> tuple[int, bytes]:
        if not CANVAS_ID.fullmatch(canvas):
            raise unknown_canvas(canvas)
        async with services.engine.latest() as view:
            owner, revision = await view.owner_and_revision(canvas)
        caller.check_reaches(canvas, owner)
        if not self._holds(canvas, revision):
            async with self._drawing:
                if not self._holds(canvas, revision):
                    self._drawn[canvas] = await _draw(services, canvas)
        return self._drawn[canvas]

    async def forget(self, canvas: str) -> None:
        await self._cluster.ask_all(_ERASED, canvas.encode())

    async def _forget_here(self, canvas: bytes) -> bytes:
        self._drawn.pop(canvas.decode(), None)
        return b""

    def _holds(self, canvas: str, revision: int) -> bool:
        return canvas in self._drawn and self._drawn[canvas][0] >= revision


async def _draw(services: Services, canvas: str) -> tuple[int, bytes]:
    async with services.engine.latest() as view:
        scene = Scene((await view.owner_and_revision(canvas))[1], await view.live_records(canvas))
    shown = await asyncio.to_thread(frame, scene, None)
    return scene.revision, (await files.picture(services, canvas, shown, "png", _PIXELS, background=True)).content


@get("/api/canvases/{canvas:str}/thumbnail.png", summary="Get a small picture of the first page", gives=["image/png"])
async def thumbnail(request: AnyRequest, canvas: str, revision: int | None = None) -> Response[bytes]:
    """`revision` picks nothing. Where it is the canvas's own, the browser may keep the picture."""
    thumbnails: Thumbnails = request.app.state["thumbnails"]
    services = gateway_of(request.scope).toolbox.services
    drawn, content = await thumbnails.get(services, canvas, connection_of(request.scope).caller)
    caching = "private, max-age=604800, immutable" if drawn == revision else "no-store"
    return Response(content, media_type="image/png", headers={"cache-control": caching})


ROUTES = [thumbnail]
