"""Files in and out of a canvas: uploads, pictures and exports. Tools and HTTP routes share these."""

import asyncio
import base64
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec

from impasto.canvas.catalogue import by_page
from impasto.canvas.geometry import Box
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Id, Record
from impasto.formats.images import ImageFile
from impasto.pacing import compute
from impasto.render.framing import MAX_SIDE, Frame, every_page, frame, page_of, picture_size, window_of
from impasto.render.templates import as_shown
from impasto.tools.call import Call, Services
from impasto.tools.fonts import absent_families, fetch_hints
from impasto.tools.html_pictures import with_shots
from impasto.tools.lookups import near, under
from impasto.tools.origins import origin_of

Format = Literal["png", "jpeg", "svg", "pdf", "excalidraw", "json"]
MEDIA_TYPES = dict(
    zip(
        get_args(Format),
        ("image/png", "image/jpeg", "image/svg+xml", "application/pdf", "application/json", "application/json"),
        strict=True,
    )
)

MAX_PIXELS_A_SIDE = 4096
"""Of a snapshot."""
_FEW = 300
_MAX_IMAGE_BYTES = 256 * 2**20
_VECTOR_SHARPNESS = 2
"""HTML blocks are pixels in an SVG or a PDF too, and people zoom into those."""

Scale = Annotated[float, msgspec.Meta(ge=0.01, le=16)]
Side = Annotated[int, msgspec.Meta(ge=16, le=MAX_SIDE)]


class ExportOptions(msgspec.Struct, rename="camel", omit_defaults=True):
    """The query of an export's URL."""

    page: Id | None = None
    board: Id | None = None
    scale: Scale | None = None
    transparent: bool = False
    max_size: Side | None = None


class Picture(NamedTuple):
    content: bytes
    region: Box
    size: tuple[int, int]
    warnings: list[str]
    """What it does not show as it should, such as an HTML block that is only a placeholder."""

    def reply(self) -> Record:
        """How a tool's answer holds a PNG."""
        return {
            "width": self.size[0],
            "height": self.size[1],
            "region": self.region.fields(),
            **({"warnings": self.warnings} if self.warnings else {}),
            "mimeType": "image/png",
            "image": base64.b64encode(self.content).decode(),
        }


async def store_image(services: Services, canvas: str, image: ImageFile) -> str:
    return await services.engine.log.blobs.put(canvas, image.content, image.media_type)


async def load_image(services: Services, canvas: str, content_hash: str) -> tuple[bytes, str] | None:
    """Only images. A canvas's other blobs are history, which a viewer may not read."""
    blobs = services.engine.log.blobs
    is_image = (await blobs.media_type(canvas, content_hash) or "").startswith("image/")
    return await blobs.get(canvas, content_hash) if is_image else None


def _needs(frames: list[Frame]) -> tuple[set[str], list[Record], bool]:
    """The images' hashes, the elements that may need a font, and whether any is an HTML block."""
    lettered = [e for shown in frames for e in shown.elements if "fontFamily" in e or e["kind"] == "html"]
    hashes = {src for shown in frames for src in shown.image_hashes()}
    return hashes, lettered, any(element["kind"] == "html" for element in lettered)


async def _images(services: Services, canvas: str, hashes: set[str]) -> dict[str, tuple[bytes, str]]:
    images, total = {}, 0
    for key in hashes:
        if image := await load_image(services, canvas, key):
            images[key], total = image, total + len(image[0])
        if total > _MAX_IMAGE_BYTES:
            raise invalid("TOO_LARGE", "One picture can hold at most 256 MiB of images.", "Ask for a board or a page.")
    return images


async def drawable(
    services: Services, canvas: str, frames: list[Frame], scale: float, *, fetches: bool = True
) -> tuple[list[Frame], dict[str, tuple[bytes, str]], list[str]]:
    """The frames as a worker can draw them, all of their images, and warnings. `scale` is that of HTML blocks."""
    hashes, lettered, has_blocks = await compute(sum(len(f.elements) for f in frames) > 10 * _FEW, _needs, frames)
    images = await _images(services, canvas, hashes)
    hints = await fetch_hints(services, await absent_families(lettered)) if fetches else []
    if not has_blocks:
        return frames, images, hints
    frames, shots, warnings = await with_shots(canvas, frames, scale)
    return frames, images | shots, warnings + hints


async def framed(call: Call, scene: Scene, page: str | None, region: Box | None, board: str | None) -> Frame:
    """`frame`, with no look at the elements that cannot be in it."""
    page = page_of(scene, page, board)
    if window := window_of(scene, region, board):
        scene = await near(call, scene, page, window)
    elif len(scene.records[PAGES]) > 1:
        scene = await under(call, scene, by_page, [page])
    return await compute(len(scene.records[ELEMENTS]) > _FEW, frame, scene, page, region, board)


async def picture(
    services: Services,
    canvas: str,
    shown: Frame,
    file_format: str,
    max_size: int | None,
    scale: float | None = None,
    *,
    background: bool = False,
) -> Picture:
    """A PNG, JPEG or SVG. Nobody waits on a `background` one, so it gives way to other work."""
    size = picture_size(shown.region, file_format, scale, max_size)
    sharpness = max(size) / max(shown.region[2:]) * (_VECTOR_SHARPNESS if file_format == "svg" else 1)
    (shown,), images, warnings = await drawable(services, canvas, [shown], sharpness, fetches=not background)
    render = "impasto.render.pictures:render"
    content = await services.workers.run(render, shown, images, file_format, size, background=background)
    return Picture(content, shown.region, size, warnings)


def check_export(scene: Scene, file_format: str, options: ExportOptions) -> None:
    page_of(scene, options.page, options.board)
    if file_format == "jpeg" and options.transparent:
        raise invalid("INVALID_ARGUMENTS", "A JPEG cannot be transparent.", "Export PNG or SVG.")
    if file_format in ("json", "excalidraw") and options.board is not None:
        raise invalid("INVALID_ARGUMENTS", f"One board cannot be exported as {file_format}.", "Leave out the board.")


async def export_with_warnings(
    services: Services, canvas: str, scene: Scene, file_format: str, options: ExportOptions, *, for_viewer: bool = False
) -> tuple[bytes, list[str]]:
    check_export(scene, file_format, options)
    if file_format == "json":
        return await asyncio.to_thread(lambda: msgspec.json.encode({"canvasId": canvas, **scene.public()})), []
    frames, run = await asyncio.to_thread(_frames, scene, file_format, options), services.workers.run
    if file_format == "excalidraw":
        page, origin = scene.page_id(options.page), await origin_of(services.engine.log, canvas)
        if origin is not None:
            origin.keeps_deleted = not for_viewer
        (shown,), images, warnings = await drawable(services, canvas, frames, _VECTOR_SHARPNESS)
        scene = await asyncio.to_thread(_with_blocks_drawn, scene, page, shown)
        return await run("impasto.formats.excalidraw_export:export", scene, page, images, origin), warnings
    if file_format != "pdf":
        made = await picture(services, canvas, frames[0], file_format, options.max_size, options.scale)
        return made.content, made.warnings
    frames, images, warnings = await drawable(services, canvas, frames, _VECTOR_SHARPNESS)
    pages = [(shown, picture_size(shown.region, "pdf", options.scale, options.max_size)) for shown in frames]
    return await run("impasto.render.pictures:render_pdf", pages, images, scene.settings["name"]), warnings


def _with_blocks_drawn(scene: Scene, page: str, shown: Frame) -> Scene:
    scene = as_shown(scene)
    drawn = {key: element for (key, _), element in zip(scene.drawn(page), shown.elements, strict=True)}
    blocks = {key: element for key, element in drawn.items() if element["kind"] == "html"}
    return scene.replacing({ELEMENTS: scene.copied()[ELEMENTS] | blocks})


def _frames(scene: Scene, file_format: str, options: ExportOptions) -> list[Frame]:
    if file_format == "pdf" and options.page is None and options.board is None:
        frames = every_page(scene)
    else:
        frames = [frame(scene, options.page, board=options.board)]
    if file_format == "excalidraw":  # It keeps what runs off a design, which a picture cuts.
        frames = [frames[0]._replace(elements=[e for _, e in as_shown(scene).drawn(scene.page_id(options.page))])]
    return [shown._replace(transparent=options.transparent) for shown in frames]
