"""Files in and out of a canvas: uploads, pictures and exports. Tools and HTTP routes share these."""

import asyncio
from typing import Literal, NamedTuple, get_args

import msgspec

from impasto.canvas.geometry import Box
from impasto.canvas.scene import Scene
from impasto.formats.images import ImageFile
from impasto.render.framing import Frame, frame
from impasto.tools.call import Services

Format = Literal["png", "jpeg", "svg", "pdf", "excalidraw", "json"]
MEDIA_TYPES = dict(
    zip(
        get_args(Format),
        ("image/png", "image/jpeg", "image/svg+xml", "application/pdf", "application/json", "application/json"),
        strict=True,
    )
)

MAX_PIXELS_A_SIDE = 4096
_MAX_PDF_POINTS = 14_400


class Picture(NamedTuple):
    content: bytes
    region: Box
    size: tuple[int, int]


async def store_image(services: Services, canvas: str, image: ImageFile) -> str:
    return await services.engine.log.blobs.put(canvas, image.content, image.media_type)


async def load_image(services: Services, canvas: str, content_hash: str) -> tuple[bytes, str] | None:
    """Only images. A canvas's other blobs are history, which a viewer may not read."""
    blobs = services.engine.log.blobs
    is_image = (await blobs.media_type(canvas, content_hash) or "").startswith("image/")
    return await blobs.get(canvas, content_hash) if is_image else None


async def _images(services: Services, canvas: str, shown: Frame) -> dict[str, tuple[bytes, str]]:
    return {key: image for key in shown.image_hashes() if (image := await load_image(services, canvas, key))}


async def picture(services: Services, canvas: str, shown: Frame, file_format: str, max_size: int) -> Picture:
    """One pixel a unit, or fewer if the longer side would pass `max_size`."""
    region = shown.region
    scale = min(1, max_size / max(region.width, region.height))
    size = max(1, round(region.width * scale)), max(1, round(region.height * scale))
    images = await _images(services, canvas, shown)
    return Picture(
        await services.workers.run("impasto.render.pictures:render", shown, images, file_format, size), region, size
    )


async def export(services: Services, canvas: str, scene: Scene, file_format: str, page: str | None) -> bytes:
    if file_format == "json":
        return await asyncio.to_thread(lambda: msgspec.json.encode({"canvasId": canvas, **scene.public()}))
    shown = await asyncio.to_thread(frame, scene, page)
    if file_format == "excalidraw":
        images = await _images(services, canvas, shown)
        return bytes(
            await services.workers.run("impasto.formats.excalidraw_export:export", scene, scene.page_id(page), images)
        )
    limit = _MAX_PDF_POINTS if file_format == "pdf" else MAX_PIXELS_A_SIDE
    return (await picture(services, canvas, shown, file_format, limit)).content
