"""The things on a board that move as one, and the operations that fit one into a place."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from impasto.canvas.checks.text import lacking_width
from impasto.canvas.drawing import Typesetter, font_of
from impasto.canvas.geometry import Box, bounds, box_of, centred, union
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.kinds.shape import label_room
from impasto.canvas.kinds.table import Table
from impasto.canvas.refusal import Refusal
from impasto.canvas.slots import SLOT, contents_of
from impasto.canvas.templates import stretched
from impasto.canvas.values import Record, rounded

_SMALLEST_TEXT = 8
_SHRINK = 0.92


class Piece(NamedTuple):
    """An element with all that lies on it or is grouped with it, from back to front."""

    elements: dict[str, Record]
    box: Box

    @property
    def words(self) -> str:
        found = (element["name"] or KINDS[element["kind"]].words(filled(element)) for element in self.elements.values())
        return " ".join(" ".join(found).split())[:80]


def pieces_of(elements: Mapping[str, Record], area: Box) -> list[Piece]:
    """In reading order. `elements` go from back to front. Bound arrows follow by themselves, and a backdrop stays."""
    found: list[dict[str, Record]] = []
    for key, element in elements.items():
        box, group = bounds(element), element.get("groups", [])[-1:]
        if bound_ids(element) or element.get("hidden") or element.get("locked") or box.grown(2).encloses(area):
            continue
        grouped = (piece for piece in found if group and any(e.get("groups", [])[-1:] == group for e in piece.values()))
        under = (piece for piece in reversed(found) if _carries(next(iter(piece.values())), box))
        if (piece := next(grouped, None) or next(under, None)) is None:
            found.append(piece := {})
        piece[key] = element
    pieces = [Piece(piece, union(map(bounds, piece.values()))) for piece in found]
    return sorted(pieces, key=lambda piece: (piece.box.y // 40, piece.box.x))


def _carries(base: Record, box: Box) -> bool:
    return base["kind"] in ("shape", "image", SLOT) and bounds(base).grown(1).encloses(box)


def fit(piece: Piece, place: Box, typeset: Typesetter) -> list[Record]:
    """What can reflow fills the place. Anything else keeps its proportions, in the middle of it."""
    (first, base), *others = piece.elements.items()
    if not others and _reflows(base):
        return [_update(first, place, **_lettering(filled(base), place, typeset))]
    held = contents_of(piece.elements).get(first)
    if not (_is_panel(base) and (held or box_of(base).grown(1).encloses(piece.box))):
        return _scaled(piece, place)
    pairs = combinations((element for _, element in others), 2)
    if any(bounds(a).overlaps(bounds(b)) and not (_reflows(a) and _reflows(b)) for a, b in pairs):
        # A badge and its label would come apart if only one of them stretched.
        return [_update(first, place), *_scaled(Piece(dict(others), piece.box), place)]
    operations = [_update(first, place)]
    for key, element in others:
        box = bounds(element)
        room = place if key == held else stretched(_share(box, piece.box), place)
        operations += fit(Piece({key: element}, box), room, typeset)
    return operations


def _is_panel(element: Record) -> bool:
    is_rectangle = element["kind"] == "shape" and element.get("shape", "rectangle") == "rectangle"
    return not element["rotation"] and (is_rectangle or element["kind"] == SLOT)


def _reflows(element: Record) -> bool:
    is_elastic = element["kind"] in ("text", "table") or element.get("fit", "fill") != "fill"
    return _is_panel(element) or (is_elastic and not element["rotation"])


def _share(box: Box, whole: Box) -> Box:
    width, height = max(whole.width, 1), max(whole.height, 1)
    return Box((box.x - whole.x) / width, (box.y - whole.y) / height, box.width / width, box.height / height)


def _scaled(piece: Piece, place: Box) -> list[Record]:
    scale = min(place.width / max(piece.box.width, 1), place.height / max(piece.box.height, 1))
    operations = []
    for key, element in piece.elements.items():
        centre = [
            to + (at - old) * scale
            for to, at, old in zip(place.centre, box_of(element).centre, piece.box.centre, strict=True)
        ]
        scaled = _scaled_sizes(filled(element), scale)
        operations.append(_update(key, centred(centre, element["width"] * scale, element["height"] * scale), **scaled))
    return operations


def _scaled_sizes(element: Record, scale: float) -> dict[str, float]:
    """Each kind has its own range for these, and keeps a size that would leave it."""
    sizes: dict[str, float] = {}
    for name in filter(element.get, ("fontSize", "leastHeight", "padding")):
        # Rounding down, since a label that only just fits would otherwise wrap.
        size = {name: math.floor(element[name] * scale * 10) / 10}
        with suppress(Refusal):
            KINDS[element["kind"]].schema.check(size)
            sizes |= size
    return sizes


def _lettering(element: Record, place: Box, typeset: Typesetter) -> dict[str, float]:
    """The largest font, up to its own, at which it fits and no word is cut in two."""
    is_label = element["kind"] == "shape"
    if element["kind"] not in ("text", "table") and not (is_label and element["text"]):
        return {}
    tried = element | {"width": place.width, "height": place.height, "autoSize": False, "leastHeight": 0}
    while tried["fontSize"] > _SMALLEST_TEXT and _overflows(tried, typeset):
        tried["fontSize"] = max(_SMALLEST_TEXT, int(tried["fontSize"] * _SHRINK))
    return {"fontSize": tried["fontSize"]} | ({} if is_label else {"leastHeight": rounded(place.height)})


def _overflows(element: Record, typeset: Typesetter) -> bool:
    if isinstance(kind := KINDS[element["kind"]], Table):
        return any(row[0].bottom > element["height"] for row in kind.cells(element, typeset)[-1:] if row)
    room = label_room(element) if element["kind"] == "shape" else box_of(element)
    is_tall = typeset(element["text"], font_of(element), room.width).height > room.height
    return is_tall or lacking_width(element, typeset) > 0


def _update(key: str, box: Box, **fields: float) -> Record:
    return {"op": "update", "id": key, **box.fields(), **fields}
