"""A frame as SVG. It refers to nothing outside itself, and users' text stays text."""

import base64
import io
import itertools
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageOps

from impasto.canvas.drawing import Label, Path
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.design.parts import contour
from impasto.canvas.values import rgba
from impasto.render import lettering
from impasto.render.backdrops import compose
from impasto.render.effects import has_effects
from impasto.render.framing import Frame, Size
from impasto.render.layers import File, Inset, Layer, layers, rectangle
from impasto.render.svg_effects import clipped, with_effects
from impasto.render.svg_glyphs import Outlines, words
from impasto.render.svg_root import NAMESPACE

_URL = r"""url\(["']?#"""


def draw_svg(frame: Frame, images: Mapping[str, File], size: Size, *, has_fonts: bool = False) -> str:
    """`has_fonts` says that the reader has the bundled fonts, so that text can be left to it."""
    painter = _Painter(has_fonts)
    backdrop = rectangle(frame.region.grown(max(frame.region[2:]) / 100), frame.background)
    ground = path(backdrop)
    if frame.backdrop and not frame.transparent:
        look, board = frame.backdrop
        ground += f'<g transform="translate({board.x} {board.y})">{compose.as_svg(look, *board[2:])}</g>'
    body = ("" if frame.transparent else ground) + "".join(map(painter.layer, layers(frame, images)))
    view = " ".join(f"{value:.2f}" for value in frame.region)
    return document(painter.definitions() + body, size, f' viewBox="{view}" preserveAspectRatio="none"')


def marks_svg(marks: Iterable[Path | Label | Inset], box: Box) -> str:
    """Some of an element's marks on their own, in that box of its coordinates."""
    painter = _Painter(has_fonts=False)
    body, view = painter.marks(marks), " ".join(f"{value:.2f}" for value in box)
    size = max(1, round(box.width)), max(1, round(box.height))
    return document(painter.definitions() + body, size, f' viewBox="{view}" preserveAspectRatio="none"')


def document(content: str, size: Size, attributes: str = "") -> str:
    return f'<svg xmlns="{NAMESPACE}" width="{size[0]}" height="{size[1]}"{attributes}>{content}</svg>'


def path(mark: Path) -> str:
    style = _paint("fill", mark.fill)
    if mark.width:
        style += (
            f";{_paint('stroke', mark.stroke)};stroke-width:{mark.width};stroke-linecap:round;stroke-linejoin:round"
        )
    if mark.dashes:
        style += f";stroke-dasharray:{' '.join(map(str, mark.dashes))}"
    return f'<path d="{mark.data}" style="{style}"/>'


def image(file: File, size: Size, name: str = "image") -> str:
    """Held in an <image>, a user's SVG can neither run script nor load anything."""
    content, media_type = file
    if media_type == "image/jpeg":
        # Browsers turn a photo by its EXIF orientation, and other readers do not.
        photo = Image.open(io.BytesIO(content))
        if photo.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            ImageOps.exif_transpose(photo).save(turned := io.BytesIO(), "JPEG", quality=92)
            content = turned.getvalue()
    url = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
    return f'<image id="{name}" width="{size[0]}" height="{size[1]}" preserveAspectRatio="none" href="{url}"/>'


def _inlined(inset: Inset, prefix: str) -> str:
    """In the document itself its words can be searched. The prefix keeps its ids apart from the others."""
    root = ElementTree.fromstring(inset.file[0])
    root.attrib |= {name: f"{value:.2f}" for name, value in inset.box._asdict().items()}
    root.set("preserveAspectRatio", "none")
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        for name, value in node.items():
            before_id = "^" if name == "id" else "^#" if name.endswith("href") else _URL
            node.set(name, re.sub(before_id, rf"\g<0>{prefix}", value))
    return ElementTree.tostring(root, encoding="unicode")


@lru_cache(maxsize=1024)
def _paint(name: str, color: str) -> str:
    red, green, blue, alpha = rgba(color)
    opacity = f";{name}-opacity:{alpha / 255:.3f}" if alpha < 255 else ""
    return f"{name}:#{red:02x}{green:02x}{blue:02x}{opacity}" if alpha else f"{name}:none"


class _Painter:
    def __init__(self, has_fonts: bool) -> None:
        self._outlines = Outlines()
        self._line = words if has_fonts else self._outlines.draw
        self._figures = itertools.count()
        self._files: dict[tuple[File, Size], str] = {}

    def definitions(self) -> str:
        images = "".join(image(file, size, name) for (file, size), name in self._files.items())
        return f"{self._outlines.definitions()}<defs>{images}</defs>"

    def layer(self, layer: Layer) -> str:
        record = layer.record
        transform = f"translate({record['x']} {record['y']})"
        if record.get("rotation"):
            transform += f" rotate({record['rotation']} {record['width'] / 2} {record['height'] / 2})"
        if (scale := record.get("scale", 1)) != 1:
            shift = f"{record['width'] * (1 - scale) / 2:.2f} {record['height'] * (1 - scale) / 2:.2f}"
            transform += f" matrix({scale} 0 0 {scale} {shift})"
        opacity = f' opacity="{record["opacity"]}"' if record.get("opacity", 1) != 1 else ""
        content = self.marks(layer.marks)
        if has_effects(record):
            content = with_effects(content, layer, f"effects{next(self._figures)}")
        return f'<g transform="{transform}"{opacity}>{content}</g>'

    def marks(self, marks: Iterable[Path | Label | Inset]) -> str:
        return "".join(map(self._mark, marks))

    def _mark(self, mark: Path | Label | Inset) -> str:
        if isinstance(mark, Path):
            return path(mark)
        if isinstance(mark, Label):
            paint = _paint("fill", mark.color)
            return "".join(self._line(line, mark.font.size, paint) for line in lettering.lines(mark))
        if mark.is_ours:
            return _inlined(mark, f"figure{next(self._figures)}-")
        box, whole = mark.box, mark.whole
        size = max(1, round(whole.width)), max(1, round(whole.height))
        name = self._files.setdefault((mark.file, size), f"image{len(self._files)}")
        place = (
            f"{whole.width / size[0]:.6g} 0 0 {whole.height / size[1]:.6g} {whole.x - box.x:.2f} {whole.y - box.y:.2f}"
        )
        shown = (
            f'<svg x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}">'
            f'<use href="#{name}" transform="matrix({place})"/></svg>'
        )
        return clipped(shown, contour(box, mark.corners), f"cut{next(self._figures)}") if any(mark.corners) else shown
