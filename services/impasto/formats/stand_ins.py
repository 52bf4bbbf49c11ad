"""Tables, math and diagrams as shapes and images, for formats that have only those."""

import hashlib
from collections.abc import Iterator, Mapping

from impasto.canvas.drawing import Embedded
from impasto.canvas.geometry import Box, box_of, rotated
from impasto.canvas.grid import rows_of
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.figure import Figure
from impasto.canvas.kinds.table import Table
from impasto.canvas.values import Record
from impasto.render.figures import fitted
from impasto.render.typesetting import typeset

Images = Mapping[str, tuple[bytes, str]]

_KEPT = ("page", "rotation", "z", "opacity", "fill", "stroke", "strokeWidth", "strokeStyle")
_LETTERING = ("color", "fontSize", "fontFamily")


def replaced(elements: dict[str, Record], images: Images) -> tuple[dict[str, Record], Images]:
    """Each becomes a group. Its frame keeps the element's id, so that arrows stay bound."""
    plain: dict[str, Record] = {}
    files = dict(images)
    for key, element in elements.items():
        kind = KINDS[element["kind"]]
        if not isinstance(kind, Table | Figure):
            plain[key] = element
            continue
        whole = Box(0, 0, element["width"], element["height"])
        plain[key] = _part(key, element, whole, kind="shape", radius=element.get("radius", 0))
        if isinstance(kind, Table):
            plain.update(_cells(key, element, kind))
        for mark in kind.draw(element, typeset) if isinstance(kind, Figure) else ():
            if isinstance(mark, Embedded):
                svg = fitted(kind.name, element["text"], element.get("color", ""), *mark.box[2:]).encode()
                src = hashlib.sha256(svg).hexdigest()
                files[src] = svg, "image/svg+xml"
                looks = {"kind": "image", "src": src, "fill": "none", "stroke": "none"}
                plain[f"{key}:picture"] = _part(key, element, mark.box, **looks)
    return plain, files


def _cells(key: str, table: Record, kind: Table) -> Iterator[tuple[str, Record]]:
    looks = {name: table[name] for name in _LETTERING} | {"kind": "shape", "radius": 0, "align": "left"}
    for row, (texts, boxes) in enumerate(zip(rows_of(table), kind.cells(table, typeset), strict=True)):
        fill = table["headerFill"] if table["header"] and not row else "none"
        for column, (text, box) in enumerate(zip(texts, boxes, strict=True)):
            cell = _part(key, table, box, **looks, text=text, fill=fill, padding=table["fontSize"] / 2)
            yield f"{key}:{row}:{column}", cell


def _part(key: str, element: Record, box: Box, **fields: object) -> Record:
    """`box` is in the element's own coordinates."""
    middle = (element["x"] + box.centre[0], element["y"] + box.centre[1])
    x, y = rotated(middle, box_of(element).centre, element["rotation"])
    place = box._replace(x=x - box.width / 2, y=y - box.height / 2)._asdict()
    groups = [f"{key}:parts", *element["groups"]]
    return filled({name: element[name] for name in _KEPT} | place | {"groups": groups} | fields)
