"""Measuring a component, and making room under one that an update makes taller."""

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds import filled
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.present.components import COMPONENTS, by_being_open

_GAP, _MOST_MOVED, _LONG_TEXT, _MOST_COMPONENTS = 30, 200, 1_500, 5_000


def movable_below(writer: Writer, key: str, actor: str) -> dict[str, Box]:
    """The open components further down, apart from any that someone else has put where it is."""
    canvas = writer.state.canvas
    element, found = canvas.elements[key], {}
    others = canvas.catalogue.listing(by_being_open).under(True)
    if "height" not in COMPONENTS[element["kind"]].computed or len(others) > _MOST_COMPONENTS:
        return {}
    for _, other_id in others:
        other = canvas.elements[other_id]
        if other["y"] >= element["y"] + element["height"] and other["page"] == element["page"]:
            origin = canvas.origin((ELEMENTS, other_id))
            is_placed = {origin.stamp(side).actor for side in "xy"} - {origin.created.actor, actor}
            if not (is_placed or other.get("locked")):
                found[other_id] = bounds(other)
    return found


async def _box_with(call: Call, element: Record, fields: Record) -> Box:
    kind = COMPONENTS[element["kind"]]

    def grown() -> Box:
        after = filled(element | kind.stored_form(element, fields))
        return bounds(after | {"height": kind.height_of(after, call.engine.world.typeset)})

    return await compute(kind.name == "form" or len(element["text"]) + len(call.body) > _LONG_TEXT, grown)


async def measure_if_long(call: Call, element: Record, fields: Record) -> None:
    """A long document may take a second to measure. Done first, that holds up no other call (rule A1)."""
    text = fields.get("text", element["text"])
    is_long = element["kind"] == "markdown" and isinstance(text, str) and len(text) > _LONG_TEXT
    if is_long and COMPONENTS["markdown"].depends_on(fields):
        await _box_with(call, element, fields)


async def moves_for(call: Call, element: Record, fields: Record, below: dict[str, Box]) -> list[Record]:
    pushing, moves = [await _box_with(call, element, fields)], []
    if pushing[0].bottom <= bounds(element).bottom:
        return []
    for key, box in sorted(below.items(), key=lambda pair: pair[1].y)[:_MOST_MOVED]:
        floors = [above.bottom + _GAP for above in pushing if above.x < box.right and box.x < above.right]
        if floors and max(floors) > box.y:
            pushing.append(box._replace(y=max(floors)))
            moves.append({"op": "update", "id": key, "y": max(floors)})
    return moves
