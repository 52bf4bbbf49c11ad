"""What a flowchart or a mindmap says, in the canvas's own fields, and the operations that draw it."""

import math
import re
from dataclasses import dataclass, field

from impasto.canvas.checks.contrast import contrast
from impasto.canvas.drawing import Font
from impasto.canvas.kinds.base import INK
from impasto.canvas.metrics import LABEL_ROOMS
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record, is_color
from impasto.render.mermaid.source import MATH, Source, plain
from impasto.render.svg_root import view_sides
from impasto.render.typesetting import typeset

MAX_NODES, MAX_EDGES, MAX_DEPTH = 500, 1_000, 20

_MATH_SIZE, _MATH_PADDING = 18, 14
_CIRCLE_LABEL, _CIRCLE_PADDING = 9, 3
"""The widest label, in ems, and the room around it."""
_NUMBER = re.compile(r"([0-9]*\.?[0-9]+)(px|pt|r?em|%)?")
_DECLARATION = re.compile(r"([a-z-]+)\s*:\s*((?:[^,;(]|\([^)]*\))+)", re.IGNORECASE)


@dataclass(slots=True)
class Node:
    label: str
    """As written."""
    line: int
    fields: Record = field(default_factory=dict)
    parent: str | None = None
    is_container: bool = False
    markdown: bool = False


@dataclass(slots=True)
class Edge:
    source: str
    target: str
    label: str
    line: int
    fields: Record


@dataclass(slots=True)
class Graph:
    source: Source
    layout: Record
    """The layout operation's mode and direction."""
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def check_size(self, line: int) -> None:
        if len(self.nodes) > MAX_NODES or len(self.edges) > MAX_EDGES:
            cause = f"a diagram has at most {MAX_NODES} nodes and {MAX_EDGES:,} edges"
            raise self.source.broken(line, cause, "Split it into several.")

    def depth(self, name: str) -> int:
        parent = self.nodes[name].parent
        return 0 if parent is None else 1 + self.depth(parent)

    def operations(self) -> list[Record]:
        """With no coordinates, and with Mermaid's names as ids. Containers come first, so they lie behind."""
        order = sorted(self.nodes, key=lambda name: (not self.nodes[name].is_container, self.depth(name)))
        adds = [{"op": "add", "id": name, **self._node(self.nodes[name])} for name in order]
        return adds + [
            {"op": "connect", "from": edge.source, "to": edge.target, "text": self._text(edge), **edge.fields}
            for edge in self.edges
        ]

    def _node(self, node: Node) -> Record:
        parent = {"parent": node.parent} if node.parent is not None else {}
        formula = MATH.fullmatch(node.label.strip().strip('"').strip())
        if not formula or "$$" in formula[1] or node.is_container:
            shape = {"kind": "shape", "text": self._text(node, markdown=node.markdown), **node.fields, **parent}
            return _readable(_circle(shape) if shape.get("shape") == "circle" else shape)
        from impasto.render import latex  # Slow to import, and seldom needed here.

        try:
            sides = view_sides(latex.drawn(formula[1], INK))
        except Refusal as refusal:
            raise self.source.broken(node.line, refusal.details.get("cause", refusal.reason)) from None
        width, height = (math.ceil(side * _MATH_SIZE / latex.SIZE) + 2 * _MATH_PADDING for side in sides)
        looks = {"fill": "#ffffff", "stroke": INK, "color": INK, "strokeWidth": 2, "strokeStyle": "solid"}
        size = {"width": width, "height": height, "fontSize": _MATH_SIZE, "padding": _MATH_PADDING}
        looks = {name: node.fields.get(name, value) for name, value in looks.items()}
        return {"kind": "math", "text": formula[1].strip(), **looks, **size, **parent}

    def _text(self, owner: Node | Edge, *, markdown: bool = False) -> str:
        label = owner.label
        if "$$" in label:
            from impasto.render import latex

            try:
                label = MATH.sub(lambda found: latex.as_text(found[1]), label)
            except Refusal as refusal:
                raise self.source.broken(owner.line, refusal.details.get("cause", refusal.reason)) from None
        return plain(label, markdown=markdown)


def _circle(shape: Record) -> Record:
    """An ellipse that is as high as it is wide."""
    font = Font(shape.get("fontFamily", "sans"), shape.get("fontSize", 16), shape.get("bold", False))
    block = typeset(shape["text"], font, _CIRCLE_LABEL * font.size)
    side = max(60, math.ceil((max(block.width, block.height) + 2 * _CIRCLE_PADDING) / LABEL_ROOMS["ellipse"][2]) + 1)
    return shape | {"shape": "ellipse", "width": side, "height": side, "padding": _CIRCLE_PADDING}


def _readable(shape: Record) -> Record:
    """A style that sets a dark fill and no colour gets white text."""
    fill = (shape.get("fill", "none"),)
    return ({"color": "#ffffff"} if contrast("#ffffff", fill) > contrast(INK, fill) else {}) | shape


def styled(css: str) -> Record:
    """The fields for a style, classDef or linkStyle. What a canvas cannot show is passed over, as CSS does."""
    fields: Record = {}
    for name, given in _DECLARATION.findall(css.lower()):
        value = given.replace("!important", "").strip()
        number = _NUMBER.fullmatch(value)
        length = number and float(number[1]) * {"pt": 4 / 3, "em": 16, "rem": 16, "%": 0.16}.get(number[2], 1)
        if name in ("fill", "stroke", "color") and len(value) <= 64 and is_color(value):
            fields[name] = value
        elif name == "stroke-width" and length is not None:
            fields["strokeWidth"] = min(length, 200)
        elif name == "font-size" and length:
            fields["fontSize"] = min(max(length, 1), 2000)
        elif name == "opacity" and length is not None:
            fields["opacity"] = min(length, 1)
        elif name == "stroke-dasharray":
            fields["strokeStyle"] = "dashed" if re.search("[1-9]", value) else "solid"
        elif name == "font-weight":
            fields["bold"] = value.startswith(("bold", "6", "7", "8", "9"))
        elif name == "font-family" and re.search("mono|courier", value):
            fields["fontFamily"] = "mono"
    return fields
