"""The outermost element of an SVG file: making one, and reading its size."""

from xml.etree.ElementTree import Element

NAMESPACE = "http://www.w3.org/2000/svg"
_UNSTATED = 300


def svg_document(content: str, width: float, height: float, attributes: str = "") -> str:
    size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
    return f'<svg xmlns="{NAMESPACE}" {size}{attributes}>{content}</svg>'


def view_sides(root: Element) -> list[float]:
    """The width and height of a drawing of our own, which always has a view box."""
    return [float(side) for side in root.attrib["viewBox"].split()[2:]]


def svg_size(root: Element) -> tuple[float, float]:
    stated = [root.get(name, "").removesuffix("px") for name in ("width", "height")]
    for size in (stated, root.get("viewBox", "").replace(",", " ").split()[2:]):
        if len(size) == 2 and all(part.replace(".", "", 1).isdecimal() and 0 < float(part) < 1e6 for part in size):
            return float(size[0]), float(size[1])
    return _UNSTATED, _UNSTATED
