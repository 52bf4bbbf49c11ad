"""The layout operation."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.geometry import Box, bounds, union
from impasto.canvas.kinds import KINDS
from impasto.canvas.layout.graph import Direction
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.nearby import SKETCHES
from impasto.canvas.operations.base import Editor, Ids, Operation
from impasto.canvas.operations.blocks import Block, Mode
from impasto.canvas.operations.placing import Arrows, Placing
from impasto.canvas.placement import Beside, Placer
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Coordinate, Id, Record, rounded


class Layout(Operation, tag="layout", kw_only=True):
    """Arrange elements and what they hold. With no ids: those that this call added with no position, or the page."""

    ids: Ids | None = None
    mode: Mode = "layered"
    direction: Direction = "down"
    gap: Annotated[float, Meta(ge=0, le=2_000)] = 40
    columns: Annotated[int, Meta(ge=1, le=MAX_OPERATIONS)] | None = None
    page: Id | None = None
    near: Id | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None

    def run(self, editor: Editor) -> None:
        if self.direction == "outward" and self.mode != "tree":
            raise invalid("INVALID_OPERATION", 'Only a tree can grow "outward".', 'Add mode "tree".')
        if self.near is not None:
            editor.require(ELEMENTS, self.near)
        placing, nearby = Placing(editor), editor.draft.nearby
        parents = _with_contents(editor, self._chosen(editor, placing.arrows))
        riders = _take_riders(editor, parents, placing.arrows)
        block = Block(editor, parents, placing.arrows)
        was = {key: bounds(nearby.element(key)) for key in parents if key not in editor.waiting}
        box = block.arrange(self.mode, self.direction, self.gap, self.columns)
        hidden_arrows = {*block.arrows, *block.ties} - nearby.absent
        nearby.absent.update(parents, riders, hidden_arrows)
        place = self._place(editor, placing, block, box, union(was.values()) if was else None)
        block.put(place.x - box.x, place.y - box.y, elbows=self.mode in ("layered", "tree"))
        for key, carrier in riders.items():
            rider, now = nearby.element(key), bounds(nearby.element(carrier))
            editor.place(key, {name: rounded(rider[name] + now[i] - was[carrier][i]) for i, name in enumerate("xy")})
        nearby.absent -= hidden_arrows - editor.draft.edited[ELEMENTS].keys()

    def _chosen(self, editor: Editor, arrows: Arrows) -> dict[str, Record]:
        if self.ids is not None or (editor.waiting and self.page is None):
            chosen = editor.elements(self.ids or list(editor.waiting))
        else:
            page = self.page or editor.draft.first_page()
            editor.require(PAGES, page)
            chosen = {
                key: element
                for key, element in editor.draft.live(ELEMENTS).items()
                if element["page"] == page
                and not (element.get("hidden") or element.get("locked") or element["kind"] in SKETCHES)
            }
            # A heading or a note is no part of the diagram.
            if self.mode in ("layered", "tree") and any(arrows[key] for key in chosen):
                chosen = {key: e for key, e in chosen.items() if e["kind"] == "shape" or arrows[key]}
        chosen = {key: element for key, element in chosen.items() if not KINDS[element["kind"]].bindings}
        if not chosen:
            raise invalid("INVALID_OPERATION", "There is nothing to lay out.", "Give ids other than arrows'.")
        if len(chosen) > MAX_OPERATIONS:
            raise invalid("TOO_LARGE", f"A layout takes at most {MAX_OPERATIONS:,} elements.", "Give ids.")
        if len({element["page"] for element in chosen.values()}) > 1:
            raise invalid("INVALID_OPERATION", "These elements are on several pages.", "Lay out one page at a time.")
        return chosen

    def _place(self, editor: Editor, placing: Placing, block: Block, box: Box, was: Box | None) -> Box:
        if self.x is not None and self.y is not None:
            return box._replace(x=self.x, y=self.y)
        if was is None or self.near is not None:
            wish = editor.waiting.get(block.ids[0])
            near, _ = placing.neighbours(block, self.near or (wish.near if wish else None))
            place = placing.find(block, box, near, wish.parent if wish else None)
        else:
            placer = Placer(editor.draft, editor.draft.nearby.element(block.ids[0])["page"])
            place = box._replace(x=was.x, y=was.y)
            if (obstacle := placer.obstacle(place, was, clearance=0)) is not None:
                place = placer.beside(box, Beside([obstacle]))
        return place._replace(x=place.x if self.x is None else self.x, y=place.y if self.y is None else self.y)


def _with_contents(editor: Editor, chosen: dict[str, Record]) -> dict[str, str | None]:
    """The chosen elements and all that they hold, each with its container among them."""
    nearby = editor.draft.nearby
    parents: dict[str, str | None] = dict.fromkeys(chosen)
    queue = [key for key in chosen if key not in editor.waiting]
    areas: dict[str, float] = {}
    for key in queue:
        holder = nearby.element(key)
        frame = bounds(holder)
        area = frame.width * frame.height
        for inner, box in nearby.boxes(holder["page"], frame) if holder["kind"] == "shape" else ():
            if frame.encloses(box) and box.width * box.height < area < areas.get(inner, float("inf")):
                queue += [] if inner in parents else [inner]
                parents[inner], areas[inner] = key, area
    for key, wish in editor.waiting.items():
        if wish.parent in parents:
            parents[key] = wish.parent
    return parents


def _take_riders(editor: Editor, parents: dict[str, str | None], arrows: Arrows) -> dict[str, str]:
    """Text, icons and strokes on a shape that holds nothing else are part of that shape, and just go along."""
    riders = {
        key: parent
        for key, parent in parents.items()
        if parent
        and key not in editor.waiting
        and not arrows[key]
        and editor.draft.nearby.element(key)["kind"] != "shape"
    }
    containers = {parent for key, parent in parents.items() if key not in riders}
    riders = {key: parent for key, parent in riders.items() if parent not in containers}
    for key in riders:
        del parents[key]
    return riders
