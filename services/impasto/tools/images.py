"""Taking in the image that a `src` names."""

import asyncio
import re
from typing import NamedTuple

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record, rounded
from impasto.engine.tape import recorded
from impasto.tools.call import Call, Services
from impasto.tools.files import load_image, store_image

_HASH = re.compile(r"[0-9a-f]{64}")
_URL = re.compile(r"https?://", re.IGNORECASE)
_READ = "impasto.formats.images:read_image"
_LARGEST_NATURAL_SIDE = 800

_in_hand = asyncio.Semaphore(8)
"""A call of a few bytes can name an image of 32 MiB, so the bound on requests' bodies does not cover these."""


class StoredImage(NamedTuple):
    src: str
    width: float
    height: float

    def sized(self, given: Record) -> Record:
        """A side that is left out keeps the image's proportions."""
        natural = {"width": self.width, "height": self.height}
        scales = (side / natural[name] for name, side in given.items())
        scale = next(scales, min(1, _LARGEST_NATURAL_SIDE / max(natural.values())))
        return {name: rounded(side * scale) for name, side in natural.items()} | given


async def take_image(call: Call, src: str) -> StoredImage:
    """A data: URL or an https: URL is stored with the canvas. A hash must be one of its images already."""
    services = call.services
    await call.engine.writer(call.canvas, call.caller)  # Nothing is fetched or stored for a canvas out of reach.
    if _URL.match(src):
        return await recorded("image", lambda: fetch_image(services, call.canvas, src), StoredImage)
    if src.startswith("data:"):
        image = await services.workers.run("impasto.formats.images:from_data_url", src)
        src = await store_image(services, call.canvas, image)
    elif _HASH.fullmatch(src) and (stored := await _read_stored(services, call.canvas, src)):
        return stored
    else:
        hint = f"Give an https: or data: URL, or the src from POSTing the file to /api/canvases/{call.canvas}/files."
        raise invalid("UNKNOWN_FILE", f"This canvas has no image {quoted(src)}.", hint)
    return StoredImage(src, image.width, image.height)


async def _read_stored(services: Services, canvas: str, src: str) -> StoredImage | None:
    async with _in_hand:
        if not (found := await load_image(services, canvas, src)):
            return None
        image = await services.workers.run(_READ, found[0])
    return StoredImage(src, image.width, image.height)


async def fetch_image(services: Services, canvas: str, url: str) -> StoredImage:
    from impasto.outside.fetch import fetch_public

    async with _in_hand:
        image = await services.workers.run(_READ, (await fetch_public(url)).content)
        return StoredImage(await store_image(services, canvas, image), image.width, image.height)
