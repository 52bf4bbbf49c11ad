"""Fitting the library's labels to our font. It lays them out by estimates of a narrower one."""

import re
from collections.abc import Iterator
from unicodedata import normalize
from xml.etree.ElementTree import Element, SubElement

from impasto.canvas.drawing import Font
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.render.typesetting import typeset

_TEXT_SCALE = 0.86
_TITLES = {"label-group", "annotation-group", "name"}


def fit_labels(svg: Element) -> None:
    for text in svg.iter("text"):
        _shrink(text)
    for group in list(svg.iter("g")):
        if "edgeLabel" in _classes(group) and group.get("transform"):
            _redraw_edge_label(group)
        elif "node" in _classes(group):
            texts = list(_placed_texts(group, 0, is_title=False))
            for text, left, is_title in texts:
                if is_title or len(texts) == 1:
                    _centre(text, -left)
        elif _classes(group) & {"members-group", "methods-group"}:
            for word in group.iter("tspan"):  # It would write List<int> as List <int>.
                word.text = re.sub(r"^ (?=[<>])", "", word.text or "")


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _shrink(text: Element) -> None:
    for part in text.iter():
        # Our font has no glyphs for ligatures such as ﬁ.
        part.text = part.text and re.sub("[\ufb00-\ufb06]", lambda found: normalize("NFKC", found[0]), part.text)
        size = float(part.attrib["font-size"])
        for name in ("y", "dy"):
            if (shift := part.get(name, "")).endswith("em"):
                part.set(name, f"{float(shift[:-2]) * size:.2f}")
        part.set("font-size", f"{size * _TEXT_SCALE:.2f}")


def _placed_texts(group: Element, left: float, *, is_title: bool) -> Iterator[tuple[Element, float, bool]]:
    """Each text of a node, how far from the node's middle its origin lies, and whether it is a title."""
    for child in group:
        shift = re.match(r"translate\(([-+.\de]+)", child.get("transform", ""))
        at, titles = left + (float(shift[1]) if shift else 0), is_title or bool(_classes(child) & _TITLES)
        yield from [(child, at, titles)] if child.tag == "text" else _placed_texts(child, at, is_title=titles)


def _centre(text: Element, x: float) -> None:
    for part in text.iter():
        part.set("text-anchor", "middle")
        if part is text or "x" in part.attrib:
            part.set("x", f"{x:.2f}")


def _redraw_edge_label(group: Element) -> None:
    """Centred on its line, on a plate that fits it."""
    text, plate = group.find(".//text"), group.find(".//rect")
    if text is None or not "".join(text.itertext()).strip():
        return
    rows = list(text) or [text]
    font = Font("sans", float(rows[0].attrib["font-size"]), False)
    block = typeset("\n".join("".join(row.itertext()).strip() for row in rows), font, None)
    for number, row in enumerate(rows):
        middle = (number + 0.5) * font.size * LINE_HEIGHT - block.height / 2
        row.attrib |= {"x": "0", "y": f"{middle:.2f}", "dy": "0", "dominant-baseline": "central"}
    _centre(text, 0)
    del group[:]
    box = {"x": -block.width / 2 - 3, "y": -block.height / 2, "width": block.width + 6, "height": block.height}
    fill = "#ffffff" if plate is None else plate.get("fill", "#ffffff")[:7]
    SubElement(group, "rect", {name: f"{value:.2f}" for name, value in box.items()}, rx="3", fill=fill, stroke="none")
    group.append(text)
