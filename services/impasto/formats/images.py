"""Checking image files."""

import base64
import binascii
import io
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from PIL import ExifTags, Image, UnidentifiedImageError

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import Refusal, invalid
from impasto.render.svg_root import svg_size

_MAX_PIXELS = 64_000_000
_FORMATS = ["PNG", "JPEG", "GIF", "WEBP"]


class ImageFile(NamedTuple):
    content: bytes
    media_type: str
    width: float
    height: float


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise invalid(
            "TOO_LARGE", f"A file can be at most 32 MiB, and this one is {size / 2**20:.1f} MiB.", "Send less."
        )


def from_data_url(url: str) -> ImageFile:
    return read_image(content_of(url))


def content_of(url: str) -> bytes:
    header, _, payload = url.partition(",")
    try:
        return base64.b64decode(payload) if header.endswith(";base64") else unquote_to_bytes(payload)
    except (binascii.Error, ValueError):
        raise _unreadable("its data: URL is not valid base64") from None


def read_image(content: bytes) -> ImageFile:
    """The type comes from the content. What the sender calls it counts for nothing."""
    check_file_size(len(content))
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return _read_svg(content)
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        width, height = image.size
        if width * height > _MAX_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError:
        raise invalid("TOO_LARGE", "An image can have at most 64 million pixels.", "Scale it down.") from None
    except UnidentifiedImageError:
        raise _unreadable("it is in no known format") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise _unreadable(f"it is damaged ({error})") from None
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
        width, height = height, width
    return ImageFile(content, "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)], width, height)


def _read_svg(content: bytes) -> ImageFile:
    """An SVG is only ever shown as an image, where it can neither run script nor fetch."""
    try:
        root = ElementTree.fromstring(content.strip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise _unreadable(f"it is not well-formed XML ({error})") from None
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise _unreadable("it is XML, but not SVG")
    return ImageFile(content, "image/svg+xml", *svg_size(root))


def _unreadable(cause: str) -> Refusal:
    return invalid("INVALID_IMAGE", f"The image cannot be read: {cause}.", "Use PNG, JPEG, GIF, WebP or SVG.")
