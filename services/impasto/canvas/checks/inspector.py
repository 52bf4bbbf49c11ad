"""Finding the issues that one element has. It looks only at what is near, so a write can afford it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import Literal, NamedTuple

from impasto.canvas.checks.contrast import contrast, is_opaque, least_contrast
from impasto.canvas.checks.text import LETTERED, ink_of, lacking_width
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, Vector, along, bounds, box_of, centred, convex_overlap, entry, route_of
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.kinds.shape import label_box
from impasto.canvas.nearby import SKETCHES, is_obstacle
from impasto.canvas.routing.trip import outline_of
from impasto.canvas.schema import BOARDS, PRIMARY_BOARD, SETTINGS, SETTINGS_ID
from impasto.canvas.values import Record

Code = Literal[
    "OVERLAP",
    "TEXT_CLIPPED",
    "TEXT_COVERED",
    "ARROW_THROUGH",
    "CROSSES_BOARD",
    "OFF_BOARD",
    "LOW_CONTRAST",
    "TIGHT_SPACING",
    "NEAR_EDGE",
    "NARROW_TEXT",
    "NEAR_MISS",
]

_SLACK = 1
_TIGHT = 8
_NEAR_MISS = 4
_NEIGHBOURHOOD = 100
_MAX_NEIGHBOURS = 300
_SEARCHES_PER_ARROW = 400
_ARTWORK = ("image", "icon", "drawing", "window", "phone")
_SIDES = (("left edges", "centres", "right edges"), ("tops", "middles", "bottoms"))


class Issue(NamedTuple):
    code: Code
    ids: tuple[str, ...]
    """The first is the one to change."""
    message: str
    """It has ids and figures, and never an element's text, which is untrusted (rule A6)."""
    offset: Vector = (0, 0)
    """The move or the growth that would mend it, where that is known."""

    @property
    def identity(self) -> tuple[str, frozenset[str]]:
        return self.code, frozenset(self.ids)


class Inspector:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._nearby, self._typeset = draft, draft.nearby, draft.typeset
        self._settings = draft.get(SETTINGS, SETTINGS_ID) or {}
        self._boards = draft.live(BOARDS) if draft.canvas.records[BOARDS] or draft.edited[BOARDS] else {}

    def issues(self, key: str, *, only_moved: bool = False) -> Iterator[Issue]:
        """An issue between two elements comes up for both of them, and may come twice."""
        element = self._draft.element(key)
        if element is None or element.get("removed") or element.get("hidden") or element["kind"] in SKETCHES:
            return
        if KINDS[element["kind"]].bindings:
            yield from self._of_arrow(key, element)
            return
        box = bounds(element)
        yield from self._of_neighbours(key, element, box)
        if element["text"] and element["kind"] in LETTERED and not (only_moved and is_opaque(element["fill"])):
            yield from self._of_text(key, filled(self._nearby.shown(element)), box)
        if (self._boards or self._settings["width"]) and not self._is_artwork(element):
            yield from self._of_boards(key, element["page"], box)
        if self._nearby.has_arrows() and is_obstacle(element):
            yield from self._of_passing_arrows(key, element["page"], box)

    def _is_artwork(self, element: Record) -> bool:
        """In a design, what has no words is layered and run off the edge on purpose."""
        is_wordless = element["kind"] in _ARTWORK or (element["kind"] == "shape" and not element["text"])
        return is_wordless and self._settings.get("backdrop") is not None

    def _of_neighbours(self, key: str, element: Record, box: Box) -> Iterator[Issue]:
        x, y, width, height = box
        right, bottom = x + width, y + height
        near = self._nearby.around(key, element["page"], box.grown(_NEIGHBOURHOOD))
        for other_id, other_box in islice(near, _MAX_NEIGHBOURS):
            left, top, across, down = other_box
            gap_x = left - right if left + across - x > right - left else x - left - across
            gap_y = top - bottom if top + down - y > bottom - top else y - top - down
            gap, shared, axis = (gap_x, gap_y, 0) if gap_x > gap_y else (gap_y, gap_x, 1)
            # Most neighbours lie off a corner, or well apart and in line.
            if shared > -_SLACK or (gap >= _TIGHT and (left == x or top == y)) or other_id == key:
                continue
            other = self._nearby.element(other_id)
            if other["kind"] in SKETCHES or ("groups" in element and {*element["groups"]} & {*other.get("groups", ())}):
                continue
            if gap <= -_SLACK:
                is_upper = (element["z"], key) > (other["z"], other_id)
                if issue := self._overlap(key, other_id) if is_upper else self._overlap(other_id, key):
                    yield issue
            elif "text" not in (element["kind"], other["kind"]) and not (element["rotation"] or other["rotation"]):
                if _SLACK / 2 < gap < _TIGHT:
                    step = (2 * _TIGHT - gap) * (1 if box[axis] > other_box[axis] else -1)
                    message = f"{key} and {other_id} are only {gap:.0f} px apart."
                    yield Issue("TIGHT_SPACING", (key, other_id), message, (0, step) if axis else (step, 0))
                if issue := _near_miss((key, other_id), box, other_box, 1 - axis):
                    yield issue

    def _overlap(self, upper_id: str, lower_id: str) -> Issue | None:
        nearby = self._nearby
        upper, lower = nearby.shown(nearby.element(upper_id)), nearby.shown(nearby.element(lower_id))
        above, below = ink_of(upper, self._typeset), ink_of(lower, self._typeset)
        if above != below:
            if lower["kind"] in ("shape", "image") and below.grown(_SLACK).encloses(above):
                label = label_box(lower, self._typeset)
                if label is None or not label.grown(-2).overlaps(above):
                    return None
                return Issue("TEXT_COVERED", (lower_id, upper_id), f"{upper_id} covers the label of {lower_id}.")
            if upper["kind"] == "shape" and above.grown(_SLACK).encloses(below):
                if not is_opaque(upper["fill"]) or upper.get("opacity", 1) < 0.9:
                    return None
                return Issue("OVERLAP", (lower_id, upper_id), f"{lower_id} is hidden behind {upper_id}.")
            # Text that hangs over the edge of a card is a mistake even there.
            is_spilling = upper["kind"] == "text" and lower["kind"] == "shape" and _is_box(lower)
            if not above.grown(-_SLACK).overlaps(below) or (self._is_artwork(lower) and not is_spilling):
                return None
            is_plain = _is_box(upper) and _is_box(lower)
            if not is_plain and not convex_overlap(outline_of(upper), outline_of(lower)):
                return None
        elif upper["kind"] == "text" and lower["kind"] == "shape" and not lower["text"]:
            return None
        return Issue("OVERLAP", (upper_id, lower_id), f"{upper_id} overlaps {lower_id}.")

    def _of_text(self, key: str, element: Record, box: Box) -> Iterator[Issue]:
        if lacking := lacking_width(element, self._typeset):
            yield Issue("TEXT_CLIPPED", (key,), f"{key} is too narrow for a word of its text.", (lacking, 0))
        layers = self.layers(element, box)
        ratio = contrast(element["color"], layers) if layers else 21
        if ratio < (least := least_contrast(element["fontSize"], bold=element["bold"])):
            yield Issue("LOW_CONTRAST", (key,), f"The text of {key} has a contrast of {ratio:.1f}, below {least:g}.")

    def layers(self, element: Record, box: Box) -> tuple[str, ...]:
        """The fills behind an element's text, from the back. None at all on a picture, whose colours are unknown."""
        if element["kind"] == "arrow":
            return (self._settings["background"],)
        if is_opaque(element["fill"]):
            return (element["fill"],)
        page, centre = element["page"], box.centre
        found = dict(islice(self._nearby.solids(page, centred(centre, 0, 0)), 16))
        under = [other for other in map(self._nearby.element, found) if other["z"] < element["z"]]
        if any(other["kind"] not in LETTERED for other in under):
            return ()
        boards = [
            board["fill"] for board in self._boards.values() if board["page"] == page and box_of(board).holds(centre)
        ]
        fills = [other["fill"] for other in sorted(under, key=lambda other: other["z"])]
        return self._settings["background"], *boards, *fills, element["fill"]

    def _of_boards(self, key: str, page: str, box: Box) -> Iterator[Issue]:
        frames = [(board_id, box_of(board)) for board_id, board in self._boards.items() if board["page"] == page]
        if self._settings["width"] and self._settings["height"]:
            frames.append((PRIMARY_BOARD, Box(0, 0, self._settings["width"], self._settings["height"])))
        for board_id, frame in frames:
            if frame.grown(-_SLACK).overlaps(box) and not (frame.grown(_SLACK).encloses(box) or box.encloses(frame)):
                offset = [
                    max(0, frame[i] - box[i]) + min(0, frame[i] + frame[i + 2] - box[i] - box[i + 2]) for i in (0, 1)
                ]
                yield Issue("CROSSES_BOARD", (key,), f"{key} crosses the edge of board {board_id}.", offset)

    def _of_passing_arrows(self, key: str, page: str, box: Box) -> Iterator[Issue]:
        for arrow_id, segment in islice(self._nearby.segments(page, box), _MAX_NEIGHBOURS):
            if entry(*segment, box, -2) is not None:
                arrow = self._nearby.element(arrow_id)
                if key not in bound_ids(arrow) and not any(map(box.overlaps, self._ends(arrow))):
                    yield from self._through(arrow_id, segment, key)
        for arrow_id, label in islice(self._nearby.labels(page, box), _MAX_NEIGHBOURS):
            yield from self._label_on(arrow_id, label, key, box)

    def _of_arrow(self, key: str, arrow: Record) -> Iterator[Issue]:
        nearby, page, route, ends = self._nearby, arrow["page"], route_of(arrow), self._ends(arrow)
        limit = nearby.searches + _SEARCHES_PER_ARROW
        segments = takewhile(lambda _: nearby.searches < limit, pairwise(route))
        crossed = ((segment, hit) for segment in segments for hit, _ in nearby.crossed(page, *segment, 0, ends))
        for segment, other_id in islice(crossed, _MAX_NEIGHBOURS):
            yield from self._through(key, segment, other_id)
        if arrow["text"]:
            label = centred(along(route, arrow.get("labelAt")), *nearby.label_size(key))
            for other_id, box in islice(chain(nearby.solids(page, label), nearby.labels(page, label)), _MAX_NEIGHBOURS):
                yield from self._label_on(key, label, other_id, box) if other_id != key else ()
            yield from self._of_text(key, filled(arrow), label)

    def _ends(self, arrow: Record) -> list[Box]:
        route, ends = route_of(arrow), []
        for name, tip in (("from", route[0]), ("to", route[-1])):
            element = self._draft.element(arrow[name]) if arrow.get(name) else None
            ends.append(bounds(element) if element and not element.get("removed") else centred(tip, 0, 0))
        return ends

    def _through(self, arrow_id: str, segment: Sequence[Vector], key: str) -> Iterator[Issue]:
        element = self._nearby.element(key)
        inside = entry(segment[0], segment[1], ink_of(element, self._typeset), -2) is not None
        if inside and (_is_box(element) or convex_overlap(segment, outline_of(element))):
            yield Issue("ARROW_THROUGH", (arrow_id, key), f"Arrow {arrow_id} runs through {key}.")

    def _label_on(self, arrow_id: str, label: Box, key: str, box: Box) -> Iterator[Issue]:
        other, label = self._nearby.element(key), label.grown(-3)
        if KINDS[other["kind"]].bindings:
            if label.overlaps(box.grown(-3)):
                yield Issue("OVERLAP", (arrow_id, key), f"The labels of {arrow_id} and {key} overlap.")
        elif label.overlaps(ink_of(other, self._typeset)):
            ends = self._ends(self._nearby.element(arrow_id))
            corners = [(label.x, label.y), (label.right, label.y), (label.right, label.bottom), (label.x, label.bottom)]
            is_container = box.encloses(label) or any(box != end and box.encloses(end) for end in ends)
            if (
                is_obstacle(other)
                and not is_container
                and (_is_box(other) or convex_overlap(corners, outline_of(other)))
            ):
                yield Issue("OVERLAP", (arrow_id, key), f"The label of {arrow_id} overlaps {key}.")


def _is_box(element: Record) -> bool:
    return not element["rotation"] and element.get("shape", "rectangle") == "rectangle"


def _near_miss(ids: tuple[str, str], box: Box, other: Box, axis: int) -> Issue | None:
    start, size, other_size = other[axis] - box[axis], box[axis + 2], other[axis + 2]
    offsets = start, start + (other_size - size) / 2, start + other_size - size
    offset = min(offsets, key=abs)
    # No one expects a box to line up with one many times its size.
    if not _SLACK <= abs(offset) <= _NEAR_MISS or size > 2 * other_size or other_size > 2 * size:
        return None
    message = (
        f"The {_SIDES[axis][offsets.index(offset)]} of {ids[0]} and {ids[1]} are {abs(offset):.0f} px out of line."
    )
    return Issue("NEAR_MISS", ids, message, (0, offset) if axis else (offset, 0))
