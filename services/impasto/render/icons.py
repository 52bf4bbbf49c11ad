"""The SVG of an icon from a pack. It came from a user, so it is rebuilt from plain shapes whenever it is drawn."""

import re
from xml.etree import ElementTree

from impasto.canvas.kinds.design.icon import MAX_ART
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.render.inert_svg import inert
from impasto.render.svg_root import svg_document, svg_size

_SHAPES = re.compile("<(path|rect|line|circle|ellipse|polygon|polyline) ")
_LOST = re.compile(r"<(?:\w+:)?(linearGradient|radialGradient|pattern|mask|clipPath|filter|use|image|text|script)\b")


def _rebuilt(art: str) -> ElementTree.Element:
    if "<!ENTITY" in art:
        raise _unreadable("it declares entities")
    try:
        root = ElementTree.fromstring(art.strip("\ufeff \t\r\n"))
        if root.tag.rpartition("}")[2] != "svg":
            raise _unreadable("it is not SVG")
        view = root.get("viewBox") or "0 0 {:g} {:g}".format(*svg_size(root))
        root.attrib = {"viewBox": view, "fill": "currentColor"} | root.attrib
        svg = inert(root)
    except (ElementTree.ParseError, ValueError, IndexError, RecursionError) as error:
        raise _unreadable(f"it is not well-formed, or is nested too deeply ({error})") from None
    for parent in svg.iter():
        parent[:] = [child for child in parent if child.tag != "text"]
    svg.attrib = {name: value for name, value in svg.items() if name not in ("x", "y", "width", "height")}
    return svg


def _unreadable(cause: str) -> Refusal:
    return invalid("INVALID_ICON", f"The icon cannot be read: {cause}.", "An icon is an <svg> of shapes and paths.")


def cleaned(icons: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """A pack's icons as they are stored, and what was left out of them."""
    kept, lost = dict[str, str](), dict[str, str]()
    for name, art in icons.items():
        try:
            kept[name] = ElementTree.tostring(_rebuilt(art), encoding="unicode")
            if not _SHAPES.search(kept[name]):
                raise _unreadable("it has no shapes")
            if max(len(art.encode()), len(kept[name])) > MAX_ART:
                raise invalid("TOO_LARGE", "An icon can be at most 16 KiB.", "Simplify it.")
        except Refusal as refusal:
            raise refusal.at(f"Icon {quoted(name)}") from None
        lost |= {tag: name for tag in _LOST.findall(art) if tag not in lost}
    return kept, [f"Icons keep only their shapes, so <{tag}> was left out, as in {name}." for tag, name in lost.items()]


def tinted(art: str, color: str, width: float, height: float) -> str:
    """Centred in a box, in its own proportions."""
    svg = _rebuilt(art)
    for node in svg.iter():
        node.attrib |= {name: color for name, value in node.items() if value.lower() == "currentcolor"}
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    return svg_document(ElementTree.tostring(svg, encoding="unicode"), width, height)
