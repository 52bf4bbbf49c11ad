"""A frame as a file. This runs in a worker process."""

import base64
import io
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import typst
from PIL import ExifTags, Image, ImageOps

from impasto.render.fonts import FONT_FOLDER
from impasto.render.framing import Frame
from impasto.render.svg import draw_svg


def render(frame: Frame, images: Mapping[str, tuple[bytes, str]], file_format: str, size: tuple[int, int]) -> bytes:
    """`size` is in pixels, or points for a PDF."""
    svg = draw_svg(frame, {content_hash: _data_url(*image) for content_hash, image in images.items()})
    if file_format == "svg":
        return svg.encode()
    page = f"width:{size[0]}pt,height:{size[1]}pt"
    source = f'#set page({page},margin:0pt,fill:none)\n#image(bytes(sys.inputs.svg),format:"svg",{page},fit:"stretch")'
    # typst can read files under its root, so that holds nothing else.
    with tempfile.TemporaryDirectory(prefix="impasto-render-") as root:
        output: Literal["pdf", "png"] = "pdf" if file_format == "pdf" else "png"
        (main := Path(root, "page.typ")).write_text(source)
        made = typst.compile(
            main, root=main.parent, font_paths=_fonts(), sys_inputs={"svg": svg}, format=output, ppi=72
        )
    if file_format != "jpeg":
        return made
    picture = Image.open(io.BytesIO(made)).convert("RGBA")
    return _saved(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"), "JPEG")


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[str(FONT_FOLDER)])


def _data_url(content: bytes, media_type: str) -> str:
    if media_type == "image/jpeg":
        # Browsers turn a photo by its EXIF orientation, and the rasteriser does not.
        photo = Image.open(io.BytesIO(content))
        if photo.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            content = _saved(ImageOps.exif_transpose(photo), "JPEG")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _saved(picture: Image.Image, file_format: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, file_format, quality=92)
    return buffer.getvalue()
