"""A frame as SVG. It refers to nothing outside itself, and users' text stays text."""

import base64
import re
from collections.abc import Iterator, Mapping
from html import escape
from pkgutil import resolve_name

from impasto.canvas.drawing import Embedded, Font, Label, Mark, Path, rounded_rectangle
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.metrics import ARROW, LINE_HEIGHT
from impasto.canvas.values import Record, is_clear
from impasto.render import fonts
from impasto.render.framing import Frame
from impasto.render.typesetting import typeset

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_BOARD_EDGE, _BOARD_NAME, _MISSING_IMAGE = "#c9ced8", "#6b7280", "#e5e7eb"


def draw_svg(frame: Frame, images: Mapping[str, str]) -> str:
    """`images` has a data: URL for each hash."""
    x, y, width, height = frame.region
    painter = _Painter(frame.background, images)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="{x:.2f} {y:.2f} {width:.2f} {height:.2f}" '
        'stroke-linecap="round" stroke-linejoin="round" xml:space="preserve">',
        _rectangle(frame.region.grown(max(width, height) / 100), frame.background),
        *(painter.group(board, _board_marks(board)) for board in frame.boards),
        *(painter.group(element, KINDS[element["kind"]].draw(filled(element), typeset)) for element in frame.elements),
        "</svg>",
    ]
    return "".join(parts)


def _board_marks(board: Record) -> list[Mark]:
    font = Font("sans", 13, False)
    name = Label(typeset(board["name"], font, None), font, _BOARD_NAME, Box(0, -22, board["width"], 0), "left")
    return [Path(rounded_rectangle(board["width"], board["height"], 0), board["fill"], _BOARD_EDGE, 1), name]


class _Painter:
    def __init__(self, background: str, images: Mapping[str, str]) -> None:
        self._background, self._images = background, images

    def group(self, record: Record, marks: list[Mark]) -> str:
        transform = f"translate({record['x']} {record['y']})"
        if record.get("rotation"):
            transform += f" rotate({record['rotation']} {record['width'] / 2} {record['height'] / 2})"
        opacity = f' opacity="{record["opacity"]}"' if record.get("opacity", 1) != 1 else ""
        return f'<g transform="{transform}"{opacity}>{"".join(map(self._mark, marks))}</g>'

    def _mark(self, mark: Mark) -> str:
        if isinstance(mark, Path):
            dashes = f' stroke-dasharray="{" ".join(map(str, mark.dashes))}"' if mark.dashes else ""
            paint = f'fill="{_color(mark.fill)}" stroke="{_color(mark.stroke)}" stroke-width="{mark.width}"'
            return f'<path d="{mark.data}" {paint}{dashes}/>'
        if isinstance(mark, Label):
            plate = _rectangle(mark.box.grown(ARROW["labelPadding"]), self._background) if mark.on_background else ""
            return plate + "".join(_text(mark))
        if isinstance(mark, Embedded):
            svg = base64.b64encode(resolve_name(mark.function)(*mark.arguments).encode()).decode()
            return f'<image {_place(mark.box)} preserveAspectRatio="none" href="data:image/svg+xml;base64,{svg}"/>'
        if mark.src not in self._images:
            return _rectangle(mark.box, _MISSING_IMAGE)
        return f'<image {_place(mark.box)} preserveAspectRatio="none" href="{self._images[mark.src]}"/>'


def _text(label: Label) -> Iterator[str]:
    """One positioned <text> for each run of one font. The rasteriser's own fallback fails on mixed lines."""
    font = label.font
    style = f'font-size="{font.size}" fill="{_color(label.color)}"' + (' font-weight="700"' if font.bold else "")
    generic = "monospace" if font.family == "mono" else "sans-serif"
    for number, line in enumerate(label.block.lines):
        runs = fonts.runs(_NOT_XML.sub("", line), font.family, font.bold)
        spare = label.box.width - sum(run.width for run in runs) * font.size
        x = label.box.x + spare * {"left": 0, "center": 0.5, "right": 1}[label.align]
        y = label.box.y + ((number + 0.5) * LINE_HEIGHT + fonts.baseline_offset(font.family)) * font.size
        for run in runs:
            if run.text.strip():
                place = f'x="{x:.2f}" y="{y:.2f}"'
                yield f'<text {place} font-family="{run.family}, {generic}" {style}>{escape(run.text)}</text>'
            x += run.width * font.size


def _color(color: str) -> str:
    return "none" if is_clear(color) else escape(color.lower())


def _place(box: Box) -> str:
    return f'x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}"'


def _rectangle(box: Box, fill: str) -> str:
    return f'<rect {_place(box)} fill="{_color(fill)}"/>'
