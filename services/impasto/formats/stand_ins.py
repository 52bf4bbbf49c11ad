"""Any element as rectangles, ellipses, diamonds, lines, text and images, for formats that have only those."""

import hashlib
from collections.abc import Iterator

from impasto.canvas.drawing import Embedded
from impasto.canvas.effects import EFFECT_FIELDS, spill_of
from impasto.canvas.geometry import Box, box_of, on_page, path_fields, rotated
from impasto.canvas.grid import rows_of
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.figure import Figure
from impasto.canvas.kinds.table import Table
from impasto.canvas.outlines import HOLES
from impasto.canvas.values import Record, is_clear
from impasto.formats.excalidraw_file import SHAPES
from impasto.render.figures import fitted
from impasto.render.framing import Frame
from impasto.render.layers import SVG_TYPE
from impasto.render.svg import draw_svg
from impasto.render.typesetting import typeset

Images = dict[str, tuple[bytes, str]]

_KEPT = ("page", "rotation", "z", "opacity", "locked", "fill", "stroke", "strokeWidth", "strokeStyle")
_LETTERING = ("color", "fontSize", "fontFamily")
_RETOUCHING = (EFFECT_FIELDS - {"flipX", "flipY", "radius"}) | {"fit", "zoom"}
_BLANK = {"fill": "none", "stroke": "none"}


def parts_of(key: str, element: Record, images: Images) -> dict[str, Record]:
    """Back to front. The part named "" stands for the element, so that arrows stay bound. `images` gains pictures."""
    kind, whole = KINDS[element["kind"]], Box(0, 0, element["width"], element["height"])
    if isinstance(kind, Table | Figure):
        frame = _part(key, element, whole, kind="shape", radius=element["radius"], link=element["link"])
        inside = _cells(key, element, kind) if isinstance(kind, Table) else _figure(key, element, kind, images)
        return {"": frame, **dict(inside)}
    if kind.name == "shape" and element["shape"] not in SHAPES:
        # Excalidraw binds neither a label nor an arrow to a polygon, so an unseen rectangle holds them.
        corners = [on_page(element | {"rotation": 0}, corner) for corner in kind.outline(element)]
        hand = {name: element[name] for name in ("roughness", "fillStyle", "seed", "flipX", "flipY")}
        outline = _part(key, element, whole, kind="line", **hand) | path_fields([*corners, corners[0]])
        if element["shape"] in HOLES:
            outline = _picture(element | {"text": "", "groups": outline["groups"]}, images)
        return {"outline": outline, "": element | _BLANK | {"groups": outline["groups"]}}
    if kind.name == "text" and not is_clear(element["fill"]):
        plate = _part(key, element, whole, kind="shape", radius=0)
        return {"plate": plate, "": element | {"groups": plate["groups"]}}
    is_plain_image = kind.name == "image" and all(element[name] == kind.schema.defaults[name] for name in _RETOUCHING)
    if is_plain_image or kind.name in ("shape", "text", "arrow", "line", "freehand"):
        return {"": element}
    return {"": _picture(element, images)}


def _picture(element: Record, images: Images) -> Record:
    region = box_of(element).grown(spill_of(element) + (element["strokeWidth"] if element["kind"] == "shape" else 0))
    region = region._replace(width=max(1, region.width), height=max(1, region.height))
    alone = Frame(region, "none", [], [element | {"rotation": 0, "opacity": 1}], transparent=True)
    src = _kept(draw_svg(alone, images, (round(region.width), round(region.height))), images)
    kept = {name: element[name] for name in ("page", "rotation", "z", "opacity", "locked", "groups", "link")}
    return filled({"kind": "image", "src": src, **kept, **region._asdict()})


def _kept(svg: str, images: Images) -> str:
    src = hashlib.sha256(content := svg.encode()).hexdigest()
    images[src] = content, SVG_TYPE
    return src


def _figure(key: str, element: Record, kind: Figure, images: Images) -> Iterator[tuple[str, Record]]:
    for mark in kind.draw(element, typeset):
        if isinstance(mark, Embedded):
            src = _kept(fitted(kind.name, element["text"], element.get("color", ""), *mark.box[2:]), images)
            yield "picture", _part(key, element, mark.box, kind="image", src=src, **_BLANK)


def _cells(key: str, table: Record, kind: Table) -> Iterator[tuple[str, Record]]:
    looks = {name: table[name] for name in _LETTERING} | {"kind": "shape", "radius": 0, "align": "left"}
    for row, (texts, boxes) in enumerate(zip(rows_of(table), kind.cells(table, typeset), strict=True)):
        fill = table["headerFill"] if table["header"] and not row else "none"
        for column, (text, box) in enumerate(zip(texts, boxes, strict=True)):
            yield (
                f"{row}:{column}",
                _part(key, table, box, **looks, text=text, fill=fill, padding=table["fontSize"] / 2),
            )


def _part(key: str, element: Record, box: Box, **fields: object) -> Record:
    """`box` is in the element's own coordinates."""
    middle = (element["x"] + box.centre[0], element["y"] + box.centre[1])
    x, y = rotated(middle, box_of(element).centre, element["rotation"])
    place = box._replace(x=x - box.width / 2, y=y - box.height / 2)._asdict()
    groups = [f"{key}:parts", *element["groups"]]
    return filled({name: element[name] for name in _KEPT if name in element} | place | {"groups": groups} | fields)
