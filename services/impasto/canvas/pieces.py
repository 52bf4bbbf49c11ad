"""The things on a board that move as one, and the operations that fit one into a place."""

from collections.abc import Mapping
from typing import NamedTuple

from impasto.canvas.drawing import Typesetter, font_of
from impasto.canvas.geometry import Box, bounds, box_of, centred, union
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.slots import SLOT, contents_of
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
    if contents := contents_of(piece.elements) if len(others) == 1 else None:
        [(slot, content)] = contents.items()
        element = piece.elements[content]
        return [_update(slot, place), *fit(Piece({content: element}, bounds(element)), place, typeset)]
    is_panel = base["kind"] == SLOT or (base["kind"] == "shape" and base.get("shape", "rectangle") == "rectangle")
    if base["rotation"] or not (is_panel or not others):
        return _scaled(piece, place)
    if base["kind"] == "text":
        return [_update(first, place, leastHeight=rounded(place.height), fontSize=_fitting_size(base, place, typeset))]
    if base["kind"] == "table" or base.get("fit", "fill") != "fill":
        return [_update(first, place, **({"leastHeight": rounded(place.height)} if base["kind"] == "table" else {}))]
    if is_panel and box_of(base).grown(1).encloses(piece.box):
        rest = Piece(dict(others), piece.box)
        return [_update(first, place), *_scaled(rest, place)]
    return _scaled(piece, place)


def _scaled(piece: Piece, place: Box) -> list[Record]:
    scale = min(place.width / max(piece.box.width, 1), place.height / max(piece.box.height, 1))
    operations = []
    for key, element in piece.elements.items():
        centre = [
            to + (at - old) * scale
            for to, at, old in zip(place.centre, box_of(element).centre, piece.box.centre, strict=True)
        ]
        sizes = {name: filled(element).get(name) for name in ("fontSize", "leastHeight")}
        scaled = {
            name: rounded(min(max(size * scale, 1), 2000 if name == "fontSize" else 1e9))
            for name, size in sizes.items()
            if size
        }
        operations.append(_update(key, centred(centre, element["width"] * scale, element["height"] * scale), **scaled))
    return operations


def _fitting_size(text: Record, place: Box, typeset: Typesetter) -> float:
    font = font_of(filled(text))
    while font.size > _SMALLEST_TEXT and typeset(text["text"], font, place.width).height > place.height:
        font = font._replace(size=max(_SMALLEST_TEXT, int(font.size * _SHRINK)))
    return font.size


def _update(key: str, box: Box, **fields: float) -> Record:
    return {"op": "update", "id": key, **{name: rounded(value) for name, value in box._asdict().items()}, **fields}
