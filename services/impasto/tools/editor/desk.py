"""The caller's active page, as this toolset sees it."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import filterfalse

from impasto.canvas.catalogue import Level, by_group
from impasto.canvas.geometry import Box, box_of
from impasto.canvas.lookup import near_matches, unknown_id
from impasto.canvas.paper import PRESETS
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, PRIMARY_BOARD
from impasto.canvas.slots import contents_of
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.tools.call import Call
from impasto.tools.lookups import joined, near, under

USUAL_BOARD = Box(0, 0, *PRESETS["A4"][:2])
"""It stands in for the main board of an endless canvas, where a tool needs an area to fill."""
_SMALL = 200


class Desk:
    """A slot and its content count as one object, which has the slot's id and bounds."""

    def __init__(self, scene: Scene, view: View, part: Scene | None = None) -> None:
        """With a `part` of the scene, `shown` and all that follows from it have only that part's elements."""
        self.scene, self.view, self.page = scene, view, view.page
        self.elements, self._part = scene.records[ELEMENTS], (part or scene).records[ELEMENTS]
        self.is_whole, self.is_large = self._part is self.elements, len(self._part) > _SMALL

    async def narrowed(self, call: Call, *parts: Scene) -> "Desk":
        """To the elements of some narrowed scenes, and those that they may be paired with."""
        part = joined(self.scene, *parts)
        elements = () if part is self.scene else part.records[ELEMENTS].values()
        if groups := {group for element in elements for group in element.get("groups", ())[:1]}:
            part = joined(self.scene, part, await under(call, self.scene, by_group, groups))
        return Desk(self.scene, self.view, part)

    async def with_only(self, call: Call, key: str) -> "Desk":
        """A wrong id needs them all, for its near matches."""
        element = self.elements.get(key)
        is_shown = element is not None and element["page"] == self.page and not element.get("removed")
        return await self.narrowed(call, self.scene.keeping([key])) if is_shown else self

    async def within(self, call: Call, region: Box | None) -> "Desk":
        return await self.narrowed(call, await near(call, self.scene, self.page, region)) if region else self

    @cached_property
    def boards(self) -> dict[str, Record]:
        """The secondary ones."""
        return dict(self.scene.boards(self.page))

    @cached_property
    def shown(self) -> dict[str, Record]:
        page = self.page
        return {key: e for key, e in self._part.items() if e["page"] == page and not e.get("removed")}

    @cached_property
    def contents(self) -> dict[str, str]:
        """The id of each filled slot's content."""
        return contents_of(self.shown)

    @cached_property
    def slots(self) -> dict[str, str]:
        """The reverse of `contents`."""
        return {content: slot for slot, content in self.contents.items()}

    @cached_property
    def objects(self) -> list[str]:
        """From back to front."""
        return [key for _, key in sorted(self.levels(filterfalse(self.slots.__contains__, self.shown)))]

    def levels(self, keys: Iterable[str]) -> list[Level]:
        shown = self.shown
        return [(shown[key]["z"], key) for key in keys]

    @cached_property
    def by_board(self) -> dict[str, list[str]]:
        """A board owns the objects whose centre it holds, secondary boards first. Some may be on none."""
        if not self.boards and self.scene.primary_box() is None:
            return {PRIMARY_BOARD: self.objects}
        frames = [(key, box_of(board)) for key, board in self.boards.items()]
        frames.append((PRIMARY_BOARD, self.scene.primary_box() or Box(-1e18, -1e18, 2e18, 2e18)))
        owned: dict[str, list[str]] = {key: [] for key, _ in frames}
        # The boards' edges cut the page into cells. Each has one owner, so the boards are searched once a cell.
        xs = sorted(edge for _, box in frames for edge in (math.nextafter(box.x, -math.inf), box.right))
        ys = sorted(edge for _, box in frames for edge in (math.nextafter(box.y, -math.inf), box.bottom))
        cells: dict[tuple[int, int], list[str]] = {}
        shown = self.shown
        for key in self.objects:
            element = shown[key]
            x, y = element["x"] + element["width"] / 2, element["y"] + element["height"] / 2
            if (cell := (bisect_left(xs, x), bisect_left(ys, y))) not in cells:
                cells[cell] = next((owned[board] for board, box in frames if box.holds((x, y))), [])
            cells[cell].append(key)
        return owned

    def content(self, key: str) -> Record:
        """What an object shows."""
        return self.elements[self.contents.get(key, key)]

    def board_box(self, board: str) -> Box | None:
        """None for the main board of an endless canvas."""
        if board == PRIMARY_BOARD:
            return self.scene.primary_box()
        if board not in self.boards:
            like = near_matches(board, [PRIMARY_BOARD, *self.boards])
            hint = f"Did you mean {like[0]!r}?" if like else "list_boards gives the ids."
            raise invalid("BOARD_NOT_FOUND", f"The active page has no board {quoted(board)}.", hint)
        return box_of(self.boards[board])

    def area(self) -> Box:
        """Of the active board."""
        return self.board_box(self.view.board) or USUAL_BOARD

    def object_id(self, key: str) -> str:
        if key not in self.shown:
            like = unknown_id(ELEMENTS, key, self.shown).details["near"]
            hint = f"Did you mean {like[0]!r}?" if like else "capture_canvas gives the ids."
            raise invalid("ELEMENT_NOT_FOUND", f"The active page has no element {quoted(key)}.", hint)
        return self.slots.get(key, key)

    def position(self) -> Record:
        pages = [key for key, _ in self.scene.pages()] or [self.page]
        return {"id": self.page, "index": pages.index(self.page), "count": len(pages)}
