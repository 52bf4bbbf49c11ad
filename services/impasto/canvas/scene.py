"""The records of a canvas, for reading."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from impasto.canvas.frozen import Frozen
from impasto.canvas.geometry import Box, absolute_points, box_of
from impasto.canvas.kinds import KINDS
from impasto.canvas.lookup import unknown_id
from impasto.canvas.schema import (
    ANIMATIONS,
    BOARDS,
    ELEMENTS,
    PAGES,
    PLAIN_SCHEMAS,
    PRIMARY_BOARD,
    SETTINGS,
    SETTINGS_ID,
    VARIABLES,
)
from impasto.canvas.values import Record

_GONE = {"removed": True}


@dataclass(frozen=True, slots=True)
class Scene:
    revision: int
    records: Mapping[str, Mapping[str, Record]]

    def replacing(self, records: Mapping[str, Mapping[str, Record]]) -> "Scene":
        """With these for some of its roots."""
        return Scene(self.revision, {**self.records, **records})

    def keeping(self, ids: Iterable[str]) -> "Scene":
        """With only some of its elements."""
        elements = self.records[ELEMENTS]
        return self.replacing({ELEMENTS: {key: elements[key] for key in ids}})

    def copied(self) -> dict[str, dict[str, Record]]:
        """Its records in maps of their own, to change or to encode."""
        return {root: held.copy() if isinstance(held, Frozen) else dict(held) for root, held in self.records.items()}

    @property
    def settings(self) -> Record:
        return PLAIN_SCHEMAS[SETTINGS].filled(self.records[SETTINGS][SETTINGS_ID])

    def live(self, root: str) -> Iterator[tuple[str, Record]]:
        return ((record_id, record) for record_id, record in self.records[root].items() if not record.get("removed"))

    def ids_from(self, start: int) -> Iterator[str]:
        """Of the elements, removed ones too, from a place in the order of their making."""
        elements = self.records[ELEMENTS]
        return elements.ids_from(start) if isinstance(elements, Frozen) else islice(elements, start, None)

    def require(self, root: str, record_id: str) -> Record:
        record = self.records[root].get(record_id)
        if record is None or record.get("removed"):
            raise unknown_id(root, record_id, self.records[root])
        return record

    def pages(self) -> list[tuple[str, Record]]:
        return in_order(self.live(PAGES))

    def page_id(self, page: str | None) -> str:
        """The page that a caller named, or the first."""
        if page is None:
            return next((page_id for page_id, _ in self.pages()), next(iter(self.records[PAGES])))
        self.require(PAGES, page)
        return page

    def boards(self, page: str) -> list[tuple[str, Record]]:
        return [(board_id, board) for board_id, board in self._boards() if board["page"] == page]

    def _boards(self) -> list[tuple[str, Record]]:
        return sorted(self.live(BOARDS), key=lambda pair: pair[1].get("z", "a0"))

    def primary_box(self) -> Box | None:
        """None on a canvas with no fixed size."""
        settings = self.settings
        return Box(0, 0, settings["width"], settings["height"]) if settings["width"] and settings["height"] else None

    def board_box(self, board: str) -> Box | None:
        """None for the primary board of an endless canvas."""
        return self.primary_box() if board == PRIMARY_BOARD else box_of(self.require(BOARDS, board))

    def drawn(self, page: str) -> list[tuple[str, Record]]:
        """The elements that show on a page, back to front."""
        return in_order(pair for pair in self.live(ELEMENTS) if pair[1]["page"] == page and not pair[1].get("hidden"))

    def animations(self) -> Iterator[tuple[str, Record]]:
        """Those whose element is there."""
        elements = self.records[ELEMENTS]
        return (pair for pair in self.live(ANIMATIONS) if not elements.get(pair[1]["element"], _GONE).get("removed"))

    def public(self) -> Record:
        """The whole canvas as users read it."""
        return {
            "revision": self.revision,
            "settings": self.settings,
            "pages": [{"id": page_id, **page} for page_id, page in self.pages()],
            "boards": [{"id": board_id, **board} for board_id, board in self._boards()],
            **({"variables": variables} if (variables := [{"id": k, **v} for k, v in self.live(VARIABLES)]) else {}),
            "elements": [public(element_id, element) for element_id, element in in_order(self.live(ELEMENTS))],
            "animations": [{"id": key, **animation} for key, animation in sorted(self.animations())],
        }


def in_order(records: Iterator[tuple[str, Record]]) -> list[tuple[str, Record]]:
    return sorted(records, key=lambda pair: (pair[1]["z"], pair[0]))


def board_of(element: Record, boards: list[tuple[str, Record]]) -> str:
    """A board owns the elements whose centre it holds. The primary board has the rest."""
    centre = box_of(element).centre
    owners = (key for key, board in boards if board["page"] == element["page"] and box_of(board).holds(centre))
    return next(owners, PRIMARY_BOARD)


def public(element_id: str, element: Record) -> Record:
    """An element as users read it: with its id, its bindings, and absolute points."""
    kind = KINDS[element["kind"]]
    shown = {"id": element_id, **kind.public_form(element)} | {name: element.get(name) for name in kind.bindings}
    shown.pop("removed", None)
    if "points" in kind.schema.defaults:
        shown["points"] = absolute_points(element)
    return shown
