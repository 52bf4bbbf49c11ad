"""Choosing what a picture shows."""

from typing import NamedTuple

from impasto.canvas.geometry import Box, bounds, box_of, midpoint, union
from impasto.canvas.kinds import KINDS
from impasto.canvas.metrics import ARROW
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record

_MARGIN = 32
_EMPTY = Box(0, 0, 800, 600)


class Frame(NamedTuple):
    """A region of one page, with all that is needed to draw it."""

    region: Box
    background: str
    boards: list[Record]
    elements: list[Record]

    def image_hashes(self) -> set[str]:
        return {element["src"] for element in self.elements if element.get("src")}


def frame(scene: Scene, page: str | None, region: Box | None = None) -> Frame:
    """With no region: everything on the page, and the whole of its boards."""
    page_id = scene.page_id(page)
    boards = [board for _, board in scene.boards(page_id)]
    elements = [element for _, element in scene.drawn(page_id)]
    if region is None:
        region = _everything(scene.primary_box(), boards, elements)
    else:
        elements = [element for element in elements if _reach(element).grown(_MARGIN).touches(region)]
    return Frame(region, scene.settings["background"], boards, elements)


def _everything(primary: Box | None, boards: list[Record], elements: list[Record]) -> Box:
    boxes = [*map(box_of, boards), *map(_reach, elements)]
    if primary is not None and not boards and all(primary.encloses(bounds(element)) for element in elements):
        return primary
    return union([*boxes, *filter(None, [primary])]).grown(_MARGIN) if boxes else _EMPTY


def _reach(element: Record) -> Box:
    """Its box, with the label that an arrow may carry outside it."""
    box = bounds(element)
    if not (KINDS[element["kind"]].bindings and element["text"] and element.get("points")):
        return box
    x, y = midpoint(element["points"])
    half_width = min(ARROW["labelWidth"] / 2, len(element["text"]) * element.get("fontSize", 14) / 3)
    return union([box, Box(box.x + x - half_width, box.y + y, 2 * half_width, 0)])
