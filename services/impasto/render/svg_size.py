"""How large an SVG file says it is."""

from xml.etree.ElementTree import Element

_UNSTATED = 300


def svg_size(root: Element) -> tuple[float, float]:
    stated = [root.get(name, "").removesuffix("px") for name in ("width", "height")]
    for size in (stated, root.get("viewBox", "").replace(",", " ").split()[2:]):
        if len(size) == 2 and all(part.replace(".", "", 1).isdecimal() and 0 < float(part) < 1e6 for part in size):
            return float(size[0]), float(size[1])
    return _UNSTATED, _UNSTATED
