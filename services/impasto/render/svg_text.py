"""Redrawing the text of an SVG in the bundled fonts. Its styles must be attributes, not CSS."""

import re
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from impasto.render import fonts
from impasto.render.lettering import Line, runs_of
from impasto.render.svg_glyphs import Outlines
from impasto.render.svg_root import NAMESPACE
from impasto.render.typesetting import printable

_INHERITED = {
    "fill": "black",
    "font-size": "16",
    "font-weight": "400",
    "font-style": "normal",
    "text-decoration": "none",
    "text-anchor": "start",
    "dominant-baseline": "auto",
}
_ANCHORS = {"middle": 0.5, "end": 1}
_BASELINES = {"central": 0.36, "middle": 0.27, "hanging": 0.78, "text-before-edge": 0.97, "text-after-edge": -0.24}
"""How far above Inter's baseline each lies, in ems."""

_Style = dict[str, str]


class _Chunk(NamedTuple):
    """Spans that are anchored together."""

    x: float
    y: float
    spans: list[tuple[str, _Style]]


def outlined(svg: str) -> str:
    root, outlines = ElementTree.fromstring(svg), Outlines()
    _redraw(root, _INHERITED, outlines)
    root.extend(_parsed(outlines.definitions()))
    ElementTree.register_namespace("", NAMESPACE)
    return ElementTree.tostring(root, encoding="unicode")


def _parsed(fragment: str) -> Element:
    return ElementTree.fromstring(f'<g xmlns="{NAMESPACE}">{fragment}</g>')


def _style(node: Element, inherited: _Style) -> _Style:
    return {name: node.get(name, value) for name, value in inherited.items()}


def _redraw(parent: Element, inherited: _Style, outlines: Outlines) -> None:
    style = _style(parent, inherited)
    for index, node in enumerate(parent):
        if node.tag != f"{{{NAMESPACE}}}text":
            _redraw(node, style, outlines)
            continue
        _gather(node, style, chunks := [_Chunk(0, 0, [])])
        parent[index] = _parsed("".join(_draw(chunk, outlines) for chunk in chunks))
        parent[index].attrib = {name: node.attrib[name] for name in ("transform", "opacity") if name in node.attrib}


def _length(value: str, em: float = 0) -> float:
    found = re.match(r"\s*(-?\d*\.?\d+(?:e-?\d+)?)(em)?", value)
    return float(found[1]) * (em if found[2] else 1) if found else 0


def _gather(node: Element, inherited: _Style, chunks: list[_Chunk]) -> None:
    style = _style(node, inherited)
    if not {"x", "y", "dx", "dy"}.isdisjoint(node.attrib):
        em = _length(style["font-size"])
        x = _length(node.get("x", str(chunks[-1].x)), em) + _length(node.get("dx", ""), em)
        y = _length(node.get("y", str(chunks[-1].y)), em) + _length(node.get("dy", ""), em)
        chunks.append(_Chunk(x, y, []))
    chunks[-1].spans.append((node.text or "", style))
    for child in node:
        if child.tag != f"{{{NAMESPACE}}}title":
            _gather(child, style, chunks)
        chunks[-1].spans.append((child.tail or "", style))


def _draw(chunk: _Chunk, outlines: Outlines) -> str:
    spans = [(re.sub(r"[ \t\n]+", " ", printable(text)), style) for text, style in chunk.spans if text]
    if not (whole := "".join(text for text, _ in spans).strip()):
        return ""
    shaped = []
    for number, (text, style) in enumerate(spans):
        text = text.lstrip(" ") if number == 0 else text
        text = text.rstrip(" ") if number == len(spans) - 1 else text
        bold = style["font-weight"].startswith("bold") or _length(style["font-weight"]) >= 600
        runs, ems = runs_of(text, fonts.stack_for(whole, "sans", bold))
        size = _length(style["font-size"])
        shaped.append((runs, ems * size, size, style))
    x = chunk.x - sum(width for _, width, _, _ in shaped) * _ANCHORS.get(spans[0][1]["text-anchor"], 0)
    parts = []
    for runs, width, size, style in shaped:
        y = chunk.y + _BASELINES.get(style["dominant-baseline"], 0) * size
        underline = f"M{x:.2f} {y + size / 8:.2f}h{width:.2f}v{size / 14:.2f}H{x:.2f}Z"
        drawn = outlines.draw(Line(runs, x, y), size, f"fill:{style['fill']}")
        if "underline" in style["text-decoration"]:
            drawn = drawn.removesuffix("</g>") + f'<path d="{underline}"/></g>'
        slanted = f'<g transform="matrix(1 0 -.2 1 {y / 5:.2f} 0)">{drawn}</g>'
        parts.append(drawn if style["font-style"] == "normal" else slanted)
        x += width
    return "".join(parts)
