"""Choosing what a picture shows, and at what size."""

import math
from collections import defaultdict
from typing import NamedTuple

from impasto.canvas.effects import reach_of
from impasto.canvas.geometry import Box, bounds, box_of, union
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.arrow import placed_label
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.scene import Scene, board_of
from impasto.canvas.schema import BOARDS, ELEMENTS, PRIMARY_BOARD
from impasto.canvas.values import Record, is_clear
from impasto.render.templates import as_shown
from impasto.render.typesetting import typeset

MAX_SIDE = 16_384
MAX_PIXELS = 64_000_000
MAX_PDF_POINTS = 14_400

_DEFAULT_SIDE = 8_000
_MARGIN = 32
_EMPTY = Box(0, 0, 800, 600)

Size = tuple[int, int]


class Frame(NamedTuple):
    """A region of one page, with all that is needed to draw it."""

    region: Box
    background: str
    boards: list[Record]
    elements: list[Record]
    transparent: bool = False
    backdrop: tuple[Record, Box] | None = None
    """A design's, with its main board and the bleed round it."""
    radius: float = 0
    """Of the picture's corners."""

    def image_hashes(self) -> set[str]:
        return {element["src"] for element in self.elements if element.get("src")}


def frame(scene: Scene, page: str | None, region: Box | None = None, board: str | None = None) -> Frame:
    """A region, or a board up to its edges, or else everything on the page and the whole of its boards."""
    scene = as_shown(scene)
    page_id, background = page_of(scene, page, board), scene.settings["background"]
    boards, primary, bleed = scene.boards(page_id), scene.primary_box(), scene.settings["bleed"]
    primary = primary and primary.grown(bleed)
    elements = [element for _, element in scene.drawn(page_id)]
    if board == PRIMARY_BOARD:
        elements = [element for element in elements if board_of(element, boards) == PRIMARY_BOARD]
        boards, region = [], region or primary
    elif board is not None:
        chosen = scene.require(BOARDS, board)
        boards, region = [], region or box_of(chosen)
        background = background if is_clear(chosen["fill"]) else chosen["fill"]
    shown = [record for _, record in boards]
    backdrop = None
    if primary and scene.settings["backdrop"] is not None and board in (None, PRIMARY_BOARD):
        backdrop = scene.settings["backdrop"], primary
    if region is None and (backdrop or bleed) and not shown:
        region = primary  # What runs off a design is meant to be cut.
    if region is None:
        region = _everything(primary, shown, elements)
    else:
        near = region.grown(_MARGIN)
        elements = [element for element in elements if _reach(element).touches(near)]
    # With a bleed, the corners are cut when the print is trimmed.
    radius = scene.settings["radius"] if region == primary and not bleed and board in (None, PRIMARY_BOARD) else 0
    return Frame(region, background, shown, elements, backdrop=backdrop, radius=radius)


def window_of(scene: Scene, region: Box | None, board: str | None) -> Box | None:
    """An element that does not reach into this is not in the frame. None if the frame may have any."""
    if region is None and board is not None:
        region = scene.board_box(board)
        region = region and region.grown(scene.settings["bleed"])
    return region and region.grown(_MARGIN)


def every_page(scene: Scene) -> list[Frame]:
    """The elements are dealt out first, so that the time does not grow with pages times elements."""
    elements: dict[str, dict[str, Record]] = defaultdict(dict)
    for element_id, element in scene.live(ELEMENTS):
        elements[element["page"]][element_id] = element
    pages = [page for page, _ in scene.pages()]
    return [frame(scene.replacing({ELEMENTS: elements[page]}), page) for page in pages]


def page_of(scene: Scene, page: str | None, board: str | None) -> str:
    if board is None or board == PRIMARY_BOARD:
        return scene.page_id(page)
    holder: str = scene.require(BOARDS, board)["page"]
    if page is not None and scene.page_id(page) != holder:
        reason = f"Board {quoted(board)} is on page {quoted(holder)}, not on {quoted(page)}."
        raise invalid("INVALID_ARGUMENTS", reason, "Leave out the page.")
    return scene.page_id(holder)


def picture_size(region: Box, file_format: str, scale: float | None, max_size: int | None) -> Size:
    """`max_size` shrinks a picture to fit. A scale that was asked for is never changed for any other reason."""
    longer = max(region.width, region.height)
    most = {"svg": math.inf, "pdf": MAX_PDF_POINTS / longer}.get(file_format)
    if most is None:
        most = min(MAX_SIDE / longer, math.sqrt(MAX_PIXELS / (region.width * region.height)))
        max_size = max_size or (None if scale else _DEFAULT_SIDE)
    chosen = min(scale or min(1, most), (max_size or math.inf) / longer)
    if chosen > most:
        reason = (
            f"At scale {chosen:g} the picture would be {region.width * chosen:.0f} by {region.height * chosen:.0f}."
        )
        raise invalid(
            "TOO_LARGE", reason, f"The largest scale for it is {most * 0.995:.3g}. Or export SVG, or a board."
        )
    return max(1, round(region.width * chosen)), max(1, round(region.height * chosen))


def _everything(primary: Box | None, boards: list[Record], elements: list[Record]) -> Box:
    if primary is not None and not boards and all(primary.encloses(bounds(element)) for element in elements):
        return primary
    boxes = [*map(box_of, boards), *map(_reach, elements), *filter(None, [primary])]
    return union(boxes).grown(_MARGIN) if boxes else _EMPTY


def _reach(element: Record) -> Box:
    """With the label that an arrow may carry outside it."""
    box, kind = reach_of(element), KINDS[element["kind"]]
    if not (kind.bindings and element["text"]):
        return box
    x, y, width, height = placed_label(filled(element), typeset).box
    return union([box, Box(element["x"] + x, element["y"] + y, width, height)])
