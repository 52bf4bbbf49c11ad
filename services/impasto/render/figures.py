"""Math and Mermaid as self-contained SVG: the one drawing that the client, snapshots and exports all show."""

from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, tostring

from impasto.canvas.drawing import Font
from impasto.canvas.kinds.base import INK
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import is_clear
from impasto.render.svg_root import svg_document, view_sides
from impasto.render.svg_text import outlined
from impasto.render.typesetting import typeset

_NOTE = Font("sans", 13, False)


Drawn = tuple[str, float, float]
"""An SVG with its width and height."""


@lru_cache(maxsize=256)
def draw(kind: str, source: str, color: str) -> Drawn:
    """At its natural size. Refuses broken source."""
    svg = _drawn(kind, source, "none" if is_clear(color) else color or INK)
    width, height = (round(side, 2) for side in view_sides(svg))
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    text = tostring(svg, encoding="unicode")
    return outlined(text) if "<text" in text else text, width, height


def _drawn(kind: str, source: str, color: str) -> Element:
    # Each library is loaded only by a worker that needs it.
    if kind == "math":
        from impasto.render import latex

        return latex.drawn(source, color)
    from impasto.render.mermaid import picture
    from impasto.render.mermaid.source import read_source

    return picture.drawn(read_source(source))


def fitted(kind: str, source: str, color: str, width: float, height: float) -> str:
    """Centred in a box, in its own proportions. Broken source shows as a note with the line and the cause."""
    try:
        svg, natural_width, natural_height = draw(kind, source, color)
    except Refusal as refusal:
        svg, natural_width, natural_height = _note(refusal.reason, max(width, 240))
    scale = min(width / natural_width, height / natural_height)
    left, top = (width - natural_width * scale) / 2, (height - natural_height * scale) / 2
    place = f'transform="translate({left:.2f} {top:.2f}) scale({scale:.5g})"'
    return svg_document(f"<g {place}>{svg}</g>", width, height)


def _note(reason: str, width: float) -> Drawn:
    block = typeset(reason, _NOTE, width - 20)
    height = block.height + 20
    lines = (
        f'<text x="10" y="{23 + n * 16.25}" font-size="13">{escape(line)}</text>' for n, line in enumerate(block.lines)
    )
    content = f'<rect width="100%" height="100%" rx="6" fill="#fdecec"/><g fill="#9b1c1c">{"".join(lines)}</g>'
    return outlined(svg_document(content, width, height)), width, height
